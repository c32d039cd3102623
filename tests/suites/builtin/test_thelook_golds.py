import re
from collections import Counter
from pathlib import Path

import pytest
import sqlglot
import yaml

from mistakes import mutants
from sqljury.core.compare.judge import judge, passes
from sqljury.core.compare.settings import Settings
from sqljury.suites.format.load import load_suite

HERE = Path(__file__).parent
IDS = [f"q{number:02}" for number in range(1, 61)]
SECOND = dict(re.findall(r"^-- (q\d\d)\n(.*?);$", (HERE / "second_queries.sql").read_text("utf-8"), re.S | re.M))
HARMLESS = [
    mutant
    for group in yaml.safe_load((HERE / "harmless_mutants.yaml").read_text("utf-8"))
    for mutant in group["mutants"]
]


@pytest.fixture(params=IDS)
def case(request, thelook):
    return thelook.cases[IDS.index(request.param)]


def test_the_questions_are_balanced_and_in_both_languages(thelook):
    assert [case.id for case in thelook.cases] == IDS
    assert Counter(case.difficulty for case in thelook.cases) == {"easy": 20, "medium": 20, "hard": 20}
    types = Counter(case.type for case in thelook.cases)
    assert set(types) == {"time_series", "segmentation", "aggregation", "ranking", "cohort", "funnel"}
    assert min(types.values()) >= 8
    assert not any(re.search("[ぁ-ん]", case.question) for case in thelook.cases)
    assert all(re.search("[ぁ-ん]", case.question) for case in load_suite("thelook", language="ja").cases)


def test_a_second_query_agrees(case, shop_result):
    gold = shop_result(case.golds[0])
    verdict = judge([gold], shop_result(SECOND[case.id]), Settings(rules=frozenset({"float_noise"})))
    assert verdict.custom_ex, verdict.reason
    assert not verdict.flags


def test_an_order_leaves_no_ties(thelook, shop_result):
    """With a tie, even at the LIMIT, EX would fail answers that are right."""
    ordered = 0
    for case in thelook.cases:
        tree = sqlglot.parse_one(case.golds[0], "duckdb")
        assert tree.args.get("order") or not tree.args.get("limit"), case.id
        if order := tree.args.get("order"):
            ordered += 1
            keys = [tree.named_selects.index(key.this.name) for key in order.expressions]
            if limit := tree.args.get("limit"):
                tree = tree.limit(limit.expression.to_py() + 1)
            rows = shop_result(tree.sql("duckdb")).rows
            assert len({tuple(row[key] for key in keys) for row in rows}) == len(rows), case.id
    assert ordered


def test_the_usual_mistakes_fail_even_custom_ex(case, shop_result):
    golds = [shop_result(case.golds[0])]
    passed = {
        f"{case.id} {label}": passes(golds, shop_result(sql), Settings()) for label, sql in mutants(case.golds[0])
    }
    assert not all(passed.values())
    assert {label for label in passed if passed[label]} == {m for m in HARMLESS if m.startswith(case.id)}
