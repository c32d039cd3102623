import asyncio

import pytest

from sqljury.core.compare.judge import judge
from sqljury.core.compare.result import Result
from sqljury.core.compare.settings import Settings
from sqljury.core.domain.model import Request
from sqljury.core.domain.names import DEFAULT_RULES, RULE_NAMES
from sqljury.core.domain.outcome import Outcome
from sqljury.core.domain.table import QueryFailure
from sqljury.core.domain.verdict import Verdict
from sqljury.core.models.providers.scripted import NO_ANSWER, ScriptedModel
from sqljury.core.models.replies.extract import extract_sql
from sqljury.core.sql.column_names import Synonyms
from sqljury.suites.demo import demo_profiles, demo_suite

MODELS = ("heron", "otter", "lynx", "moth")
FIRST_SCREEN = [f"q{number:02}" for number in range(1, 16)]


@pytest.fixture(scope="module")
def replies():
    async def play():
        cases = demo_suite().cases
        return {
            (case.id, model.profile.name.removeprefix("scripted-")): await model.ask(Request((), case=case.id))
            for model in map(ScriptedModel, demo_profiles(0))
            for case in cases
        }

    return asyncio.run(play())


@pytest.fixture(scope="module")
def verdicts(replies, shop, shop_result):
    suite, schema = demo_suite(), shop.schema()

    def verdict(case, gold, reply):
        if reply.truncated:
            return Verdict(Outcome.TRUNCATED, "")
        if not (sql := extract_sql(reply.text)):
            return Verdict(Outcome.NO_SQL, "")
        if isinstance(table := shop.run(sql), QueryFailure):
            return Verdict(table.outcome, table.message)
        settings = Settings(
            DEFAULT_RULES | set(case.rules_on), synonyms=Synonyms(suite.synonyms), question=case.question
        )
        return judge([gold], Result(sql, table, schema, shop.run), settings)

    golds = [shop_result(case.golds[0]) for case in suite.cases]
    return {
        (case.id, model): verdict(case, gold, replies[case.id, model])
        for case, gold in zip(suite.cases, golds, strict=True)
        for model in MODELS
    }


def test_every_model_answers_every_question(replies):
    assert len(replies) == 4 * 60
    assert NO_ANSWER not in {reply.text for reply in replies.values()}


def test_the_ranking_changes_between_ex_and_custom_ex(verdicts):
    """docs/reference/thelook.md shows these figures."""
    scores = {}
    for model in MODELS:
        own = [verdict for (_, name), verdict in verdicts.items() if name == model]
        scores[model] = (sum(v.ex for v in own), sum(v.custom_ex for v in own))
    assert scores == {"heron": (12, 54), "otter": (43, 43), "lynx": (30, 38), "moth": (19, 21)}


def test_the_first_screen_shows_every_kind_of_outcome(verdicts):
    shown = [verdicts[case, model] for case in FIRST_SCREEN for model in MODELS]
    assert {v.outcome for v in shown} == {"pass", "needs_review", "wrong_result", "sql_error", "no_sql", "truncated"}
    assert verdicts["q03", "lynx"].refusals


def test_the_rules_that_are_at_work(verdicts):
    unused = set(RULE_NAMES) - {rule for verdict in verdicts.values() for rule in verdict.rules}
    assert unused == {"respelling", "empty_rows", "ranking", "missing_figure"}


def test_the_answers_that_the_docs_point_to(verdicts):
    forms = {
        "q01": "total_rows",
        "q16": "pivot",
        "q58": "pivot",
        "q38": "labels",
        "q43": "units",
        "q56": "split_columns",
    }
    for case, rule in forms.items():
        assert verdicts[case, "heron"].custom_ex and rule in verdicts[case, "heron"].rules, case
    waiting = {answer for answer, verdict in verdicts.items() if verdict.outcome is Outcome.NEEDS_REVIEW}
    assert waiting == {
        ("q01", "lynx"),
        ("q29", "heron"),
        ("q37", "otter"),
        ("q37", "lynx"),
        ("q47", "lynx"),
        ("q54", "heron"),
    }
    assert verdicts["q37", "otter"].order_only
    for answer in (("q23", "lynx"), ("q36", "otter"), ("q48", "otter"), ("q57", "lynx")):
        assert verdicts[answer].outcome is Outcome.WRONG_RESULT


def test_only_the_planted_flaws_defeat_every_model(verdicts, replies, thelook, shop_result):
    passed = {case for (case, _), verdict in verdicts.items() if verdict.custom_ex}
    assert {case.id for case in thelook.cases} - passed == {"q06", "q11"}

    def results(case):
        return {tuple(shop_result(extract_sql(replies[case, model].text)).rows) for model in MODELS}

    assert results("q06") == {tuple(shop_result(thelook.cases[5].golds[0]).rows)}
    assert len(results("q11")) == 4
    assert (demo_suite().cases[10].difficulty, thelook.cases[10].difficulty) == ("easy", "hard")


def test_the_demo_is_a_suite_of_its_own_in_either_language(thelook):
    demo = demo_suite("ja")
    assert (demo.id, demo.language) == ("thelook-demo", "ja")
    assert demo.content_hash != thelook.content_hash
    assert "上位5人" in demo.cases[12].question
    assert "Our 5" in demo_suite().cases[12].question
