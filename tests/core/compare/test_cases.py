"""Runs the cases in cases/, which has a file for each rule. They are queries on data/library.sql.

gold, answer   SQL; the gold may be a list
verdict        "ex", "custom_ex" (which fails EX), "review" or "fail"
rules          the rules that a custom EX pass or a review must list
reason         some words of the reason
refused_by     the rule that a near miss must name
flags          a word from each flag that a pass carries, in order; any other flag fails the case
database       "bakery" for data/bakery.sql
engines        DuckDB, unless it says otherwise
question, ordered, rules_off, rules_on, synonyms   as in a suite
"""

import tomllib
from pathlib import Path

import pytest

from sqljury.core.compare.judge import judge, passes
from sqljury.core.compare.result import Result
from sqljury.core.compare.result_layout import line_up
from sqljury.core.compare.settings import Settings
from sqljury.core.domain.names import DEFAULT_RULES, RULE_NAMES, switched
from sqljury.core.domain.outcome import Outcome
from sqljury.core.domain.packing import pack, unpack
from sqljury.core.domain.table import Table
from sqljury.core.sql.column_names import Synonyms

FILES = {path.stem: tomllib.loads(path.read_text("utf-8")) for path in sorted(Path(__file__).parent.glob("cases/*"))}
CASES = [
    pytest.param(case, engine, id=f"{rule}/{name}/{engine}")
    for rule, cases in FILES.items()
    for name, case in cases.items()
    for engine in case.get("engines", ["duckdb"])
]


def as_stored(result):
    """What the screens have: rows that were packed, and no database."""
    return Result(result.sql, Table(result.table.columns, unpack(pack(result.table.rows))), result.schema)


@pytest.mark.parametrize(("case", "engine"), CASES)
def test_case(case, engine, query):
    engine = case.get("database", engine)
    golds = [query(sql, engine) for sql in ([case["gold"]] if isinstance(case["gold"], str) else case["gold"])]
    answer = query(case["answer"], engine)
    rules = switched(DEFAULT_RULES, case.get("rules_off", ()), case.get("rules_on", ()))
    settings = Settings(
        rules, case.get("ordered"), Synonyms(case.get("synonyms", {})), question=case.get("question", "")
    )

    verdict = judge(golds, answer, settings)

    found = "ex" if verdict.ex else "custom_ex" if verdict.custom_ex else "fail"
    found = "review" if verdict.outcome is Outcome.NEEDS_REVIEW else found
    assert (found, list(verdict.rules)) == (case["verdict"], case.get("rules", [])), verdict.reason
    assert passes(golds, answer, settings) == verdict.custom_ex
    if guard := case.get("refused_by"):
        assert guard in verdict.refused_by or guard in str(verdict.reason), verdict.reason
    assert case.get("reason", "") in str(verdict.reason)
    assert verdict.order_only == case.get("order_only", False)
    words = case.get("flags", [])
    assert len(verdict.flags) == len(words), verdict.flags
    assert all(word in str(flag) for word, flag in zip(words, verdict.flags, strict=True)), verdict.flags
    assert {step.rule for step in verdict.steps} == set(verdict.rules if verdict.custom_ex else ())
    for rule in verdict.rules if verdict.custom_ex else ():
        assert not passes(golds, answer, settings._replace(rules=frozenset(verdict.rules) - {rule}))
    layout = line_up(as_stored(golds[verdict.gold]), as_stored(answer), settings, verdict.pairings, verdict.view)
    if found != "fail" and not {"tie_at_limit", "duplicate_rows"} & set(verdict.rules):
        assert not layout.differences


@pytest.mark.parametrize("rule", RULE_NAMES)
def test_each_rule_has_cases_on_both_sides(rule):
    cases = FILES[rule].values()
    assert any(rule in case.get("rules", ()) for case in cases)
    assert any(case["verdict"] == "fail" for case in cases)
