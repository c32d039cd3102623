"""The examples in docs/reference/rules.md do what they say."""

import re
from pathlib import Path

import pytest

from sqljury.core.compare.judge import judge
from sqljury.core.compare.settings import Settings
from sqljury.core.domain.names import DEFAULT_RULES, RULE_NAMES

ROOT = Path(__file__).parents[3]


@pytest.mark.parametrize("rule", RULE_NAMES)
def test_rule_example(rule, query):
    section = (ROOT / "docs/reference/rules.md").read_text("utf-8").split(f"### {rule}\n")[1].split("\n#")[0]
    sql = {role: text for text, role in re.findall(r"^(.+); +-- (\w+)$", section, re.MULTILINE)}
    golds, settings = [query(sql["gold"])], Settings(DEFAULT_RULES | {rule})
    settings = settings._replace(question="What are the figures?") if "waits" in sql else settings
    forgiven = judge(golds, query(sql.get("passes") or sql["waits"]), settings)
    assert (forgiven.rules, forgiven.outcome) == ((rule,), "needs_review" if "waits" in sql else "pass")
    assert judge(golds, query(sql["fails"]), settings).outcome not in ("pass", forgiven.outcome)
