"""The examples in docs/rules.md do what they say."""

import re
from pathlib import Path

import pytest

from sqljury.core.compare.judge import judge
from sqljury.core.compare.settings import Settings
from sqljury.core.domain.names import DEFAULT_RULES, RULE_NAMES

ROOT = Path(__file__).parents[3]


@pytest.mark.parametrize("rule", RULE_NAMES)
def test_rule_example(rule, query):
    section = (ROOT / "docs/rules.md").read_text("utf-8").split(f"### {rule}\n")[1].split("\n#")[0]
    sql = {role: text for text, role in re.findall(r"^(.+); +-- (\w+)$", section, re.MULTILINE)}
    golds, settings = [query(sql["gold"])], Settings(DEFAULT_RULES | {rule})
    assert judge(golds, query(sql["passes"]), settings).rules == (rule,)
    assert not judge(golds, query(sql["fails"]), settings).custom_ex
