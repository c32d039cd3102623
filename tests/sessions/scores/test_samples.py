"""pass@k and the majority vote, from repeats, from a function's samples and from predictions."""

import json
from decimal import Decimal
from itertools import combinations
from statistics import fmean

import pytest

import sqljury
from sqljury import SqlJuryError
from sqljury.core.compare.result import Result
from sqljury.core.domain.database import Schema
from sqljury.core.domain.table import Table
from sqljury.core.tasks.sql.ballots import ballot_of
from sqljury.sessions.run.prediction_columns import prediction_columns
from sqljury.sessions.scores.samples import pass_at

UP, DOWN = (f"SELECT * FROM (VALUES (1), (2)) t(n) ORDER BY n {way}" for way in ("ASC", "DESC"))
ERROR = "SELECT missing"
# The gold and the samples. The vote passes the first three, and the last is a tie.
QUESTIONS = {
    "spellings": ("SELECT 1", ["SELECT 2", "SELECT 1 AS a", "SELECT 1.0", None]),
    "errors": ("SELECT 1", [ERROR, ERROR, ERROR, "SELECT 1"]),
    "order": (UP, [DOWN, UP, UP, "SELECT 5"]),
    "outvoted": ("SELECT 1", ["SELECT 1", "SELECT 2", "SELECT 4 / 2", ERROR]),
    "none": ("SELECT 1", [ERROR] * 4),
    "tie": ("SELECT 1", ["SELECT 1", "SELECT 1", "SELECT 2", "SELECT 2"]),
}


def write_suite(folder, library, cases):
    (path := folder / "suite.json").write_text(json.dumps({"id": "s", "database": str(library), "cases": cases}))
    return path


def write_lines(path, pairs):
    path.write_text("".join(json.dumps({"case": case, "sql": sql}) + "\n" for case, sql in pairs))
    return path


@pytest.fixture
def suite(tmp_path, library):
    cases = [{"id": name, "question": name, "gold": gold, "ordered": True} for name, (gold, _) in QUESTIONS.items()]
    return write_suite(tmp_path, library, cases)


def test_pass_at_k_is_the_share_of_all_draws_that_hold_a_pass():
    for passes in range(7):
        answers = [n < passes for n in range(6)]
        for k in range(1, 7):
            assert pass_at(k, 6, passes) == pytest.approx(fmean(map(any, combinations(answers, k))))


def test_results_agree_by_their_values_alone():
    def ballot(*rows):
        return ballot_of(Result("", Table(("a", "b"), list(rows)), Schema("duckdb", ())))

    assert ballot((0.1 + 0.2, "あ"), (2, None)) == ballot(("あ", Decimal("0.30")), (None, 2.0))
    different = [(10**12, "x"), (10**12 + 1, "x"), (1, "x"), ("1", "x"), (None, "x"), ("", "x"), (float("inf"), "x")]
    assert len({ballot(row)[0] for row in different}) == len(different)
    assert ballot((1, "a"), (2, "b"))[0] != ballot((1, "b"), (2, "a"))[0]


def test_a_list_of_sql_lines_and_files_give_the_same_figures(suite, tmp_path):
    every = [(name, sql) for name, (_, samples) in QUESTIONS.items() for sql in samples]
    files = [write_lines(tmp_path / f"files-0{n}.jsonl", every[n::4]) for n in range(4)]
    given = sqljury.run(suite, predictions=[write_lines(tmp_path / "lines.jsonl", every), *files], repeats=4)
    asked = sqljury.run(suite, {"listed": lambda case: QUESTIONS[case][1]})
    found = given.samples() | asked.samples()
    assert list(found) == ["lines", "files", "listed"]
    for one in found.values():
        assert (one["majority_vote"], one["ties"]) == (50, 1)
        assert (one["pass_at"][1], one["pass_at"][4]) == pytest.approx((100 * 8 / 24, 100 * 5 / 6))
    assert asked.scores()["listed"]["custom_ex"] == pytest.approx(100 * 2 / 6)
    assert [one["outcome"] for one in asked.rows()[0]["samples"]] == ["pass", "pass", "no_sql"]
    for name in ("report.md", "report.html"):
        asked.export(tmp_path / name)
        assert all(text in (tmp_path / name).read_text("utf-8") for text in ("pass@4", "83.3%", "50.0% (3/6"))
    asked.set_gold("outvoted", "SELECT 2")
    assert asked.samples()["listed"]["majority_vote"] == pytest.approx(100 * 4 / 6)


def test_declining_votes_and_a_conversation_votes_whole(tmp_path, library):
    cases = [
        {"id": "weather", "question": "weather", "unanswerable": True},
        {"id": "talk", "question": "first", "gold": "SELECT 1", "then": [{"question": "next", "gold": "SELECT 2"}]},
    ]
    no = "I cannot answer this from the database."
    replies = {"weather": ["SELECT 1", no, no], "first": ["SELECT 1"] * 3, "next": ["SELECT 2", "SELECT 3", "SELECT 3"]}
    run = sqljury.run(write_suite(tmp_path, library, cases), lambda question: replies[question].pop(), repeats=3)
    found = run.samples()["lambda"]
    assert (found["pass_at"][3], found["majority_vote"], found["ties"]) == (100, 50, 0)


def test_numbered_files_are_one_model_only_when_that_is_asked_for(tmp_path):
    def names(stems, repeats):
        return [
            one.name for one, _ in prediction_columns([tmp_path / stem for stem in stems], repeats, [], lambda *_: [{}])
        ]

    assert names(["llama-2", "llama-3"], 1) == ["llama-2", "llama-3"]
    assert names(["m-10", "gpt-5", "m-9"], 2) == ["m", "m #2", "gpt-5"]
    for stems in (["m-1", "m-2"], ["m-1", "m-01", "m-2"]):
        with pytest.raises(SqlJuryError):
            names(stems, 3)
