"""Which candidate is offered first, which agree, and whom `drafted_by` names."""

from itertools import permutations

import pytest
from msgspec.structs import replace

from sqljury.core.domain.database import Source
from sqljury.core.domain.names import DEFAULT_RULES
from sqljury.core.engines.connect import describe
from sqljury.sessions.run import edits
from sqljury.sessions.state import GridRow
from sqljury.suites.building.assessment import assess
from sqljury.suites.building.drafts import Agreement, Draft, DraftFile, SqlReply
from sqljury.suites.building.review import ReviewQueue
from sqljury.suites.editing.write_back import plan_write_back
from sqljury.suites.format.load import load_suite

IDS = "SELECT id FROM members"


def draft_of(*replies):
    return Draft("k", "Who?", "library.sql", attempts=tuple(SqlReply(model, sql, sql) for model, sql in replies))


@pytest.fixture
def assessed(library):
    database = describe(Source(str(library)))
    return lambda *replies: assess(draft_of(*replies).candidates, database, DEFAULT_RULES, {})


@pytest.mark.parametrize(
    ("queries", "first"),
    [
        (("SELECT max(age) FROM members", "SELECT min(age) FROM members"), ("a",)),
        (("SELECT m.id FROM members AS m", IDS), ("b",)),
        ((IDS, IDS), ("a", "b")),
        (("SELECT 1", "SELECT id, age FROM members", IDS), ("c",)),
        ((IDS, f"{IDS} ORDER BY id DESC", f"{IDS} ORDER BY 1 DESC"), ("c",)),
    ],
)
def test_the_first_candidate_does_not_depend_on_who_replied_first(assessed, queries, first):
    for replies in permutations(zip("abc", queries, strict=False)):
        assert assessed(*replies).checked[0].candidate.models == first


@pytest.mark.parametrize(
    ("other", "agreement"),
    [
        ("SELECT m.id AS member FROM members AS m", Agreement.AGREED),
        ("SELECT id, age FROM members", Agreement.DISPUTED),
        (f"{IDS} ORDER BY id DESC", Agreement.DISPUTED),
    ],
)
def test_results_agree_only_if_either_as_gold_passes_the_other(assessed, other, agreement):
    assert assessed(("a", IDS), ("b", other)).agreement is agreement


def test_an_edit_into_another_models_query_is_that_models(starter):
    suite = load_suite(starter)
    DraftFile(suite).save(draft_of(("a", "SELECT 1"), ("b", IDS)))
    review = ReviewQueue(suite, DraftFile(suite))
    review.edit(review.queue[0], "SELECT id\nFROM members", review.queue[0].candidates[0])
    review.accept(review.queue[0], review.queue[0].candidates[0])
    assert [case.drafted_by for case in review.finish()] == ["b"]


@pytest.fixture
def drafted(starter):
    case = "  - id: q\n    question: Who?\n    gold: [SELECT 1, SELECT 2]\n    drafted_by: a\n"
    starter.write_text(f"database: library.sql\ncases:\n{case}")
    return load_suite(starter)


def written_back(suite, edit):
    plan = plan_write_back(suite, [change.case for change in edit(GridRow(suite.cases[0])).changes])
    plan.write()
    return load_suite(suite.path).cases[0], plan.conflicts


@pytest.mark.parametrize(
    ("edit", "drafter"),
    [
        (lambda row: edits.adopt(row, "b", IDS), "b"),
        (lambda row: edits.set_golds(row, ["SELECT 1", "SELECT 2", IDS]), "a"),
        (lambda row: edits.set_golds(row, ["SELECT 1 + 0", "SELECT 2"]), "a"),
        (lambda row: edits.set_golds(row, ["SELECT 1"]), "a"),
        (lambda row: edits.set_golds(row, ["SELECT 2"]), None),
    ],
)
def test_drafted_by_follows_the_first_gold_into_the_file(drafted, edit, drafter):
    case, conflicts = written_back(drafted, edit)
    assert (case.drafted_by, conflicts) == (drafter, ())


def test_a_gold_that_is_not_written_back_leaves_drafted_by_alone(drafted, starter):
    starter.write_text(starter.read_text().replace("SELECT 2", "SELECT 3"))
    case, conflicts = written_back(drafted, lambda row: edits.adopt(row, "b", IDS))
    assert case == replace(drafted.cases[0], golds=("SELECT 1", "SELECT 3")) and len(conflicts) == 1


def test_a_drafts_file_keeps_its_released_field_names(load):
    file = DraftFile(suite := load())
    file.path.write_text('{"is":"draft","key":"k","question":"q","database":"d","standing":"one opinion"}\n')
    assert DraftFile(suite).drafts["k"].agreement is Agreement.ALONE
