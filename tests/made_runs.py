"""Sessions for the tests of scores and reports: really judged, or folded from given verdicts."""

import asyncio
import json
import shutil

import pytest
from click.testing import CliRunner

from sqljury.core.domain.answer import Answer
from sqljury.core.domain.context import Prompt
from sqljury.core.domain.database import Database, Schema, Source
from sqljury.core.domain.events import JUDGE_VERSION, Answered, Judged, Plan, Ruling
from sqljury.core.domain.model import Column, Profile
from sqljury.core.domain.outcome import Outcome
from sqljury.core.domain.suite import Case, Suite
from sqljury.core.domain.verdict import Verdict
from sqljury.core.workers.pool import Pool
from sqljury.sessions.run.runner import AskFor
from sqljury.sessions.run.start import RunOptions, prepare
from sqljury.sessions.session import Session
from sqljury.sessions.state import State
from sqljury.tui.cli import main

VERDICTS = {
    "+": Verdict(Outcome.PASS, "equal", ex=True),
    "~": Verdict(Outcome.PASS, "rounded", rules=("rounding",)),
    "-": Verdict(Outcome.WRONG_RESULT, "wrong"),
    "△": Verdict(Outcome.NEEDS_REVIEW, "own words"),
    "!": Verdict(Outcome.SQL_ERROR, "error"),
    "?": Verdict(Outcome.UNREACHABLE, "down"),
}


def plan_of(models, size, kind="sql"):
    labels = ("hard", "easy")
    cases = tuple(Case(f"q{n}", f"question {n}", ("SELECT 1",), "db", difficulty=labels[n % 2]) for n in range(size))
    source = Source("/data/shop.duckdb")
    suite = Suite("shop", 1, "/suite.yaml", "hash", cases, {"db": source}, Prompt("system", "user"), kind=kind)
    parts = (name.partition(" #") for name in models)
    columns = tuple(Column(name + mark + n, Profile(name, "m"), repeat=int(n or 1)) for name, mark, n in parts)
    return Plan(suite, columns, {"db": Database(source, Schema("duckdb"), "abc")}, "2024-01-01T00:00:00+00:00")


def folded(signs, plan=None, judge=JUDGE_VERSION):
    """`signs` has a sign of VERDICTS for each question, by model."""
    state = State(plan or plan_of(signs, len(next(iter(signs.values())))))
    for model in signs:
        state.fold(2, Answered(model, dict.fromkeys(state.rows, Answer("SELECT 1"))))
    rulings = (Ruling(case, {m: VERDICTS[signs[m][n]] for m in signs}, (None,)) for n, case in enumerate(state.rows))
    state.fold(3, Judged(2, tuple(rulings), judge))
    return state


def stored(path, signs, plan=None):
    """Writes the session that `folded` would hold, and returns its path."""
    state = folded(signs, plan)
    answers = [Answered(model, {case: row.answers[model] for case, row in state.rows.items()}) for model in signs]
    verdicts = Judged(1 + len(answers), tuple(row.ruling for row in state.rows.values()), JUDGE_VERSION)
    with Session.create(path, state.plan, [*answers, verdicts]):
        return path


def judged(folder, database, cases, answers, then=None):
    """Scores each model's answers, and returns the session's path. `then` is awaited with the runner."""
    folder.mkdir(exist_ok=True)
    suite = folder / "suite.json"
    suite.write_text(json.dumps({"id": "library", "version": 1, "database": str(database), "cases": cases}))
    files = [folder / f"{model}.jsonl" for model in answers]
    for file, queries in zip(files, answers.values(), strict=True):
        lines = (json.dumps({"case": case["id"], "sql": sql}) for case, sql in zip(cases, queries, strict=True))
        file.write_text("\n".join(lines))

    async def work():
        await runner.run(AskFor())
        if then:
            await then(runner)

    with Pool(1) as pool:
        runner = prepare(RunOptions(str(suite), predictions=files), pool).start(folder / "run.sqljury")
        asyncio.run(work())
        runner.close()
    return runner.session.path


def sqljury(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


CASES = [
    {
        "id": "q1",
        "question": "札幌の会員 a[/x]b",
        "gold": "SELECT name FROM members WHERE city = '札幌'",
        "difficulty": "easy",
    },
    {
        "id": "q2",
        "question": "Mean fee",
        "gold": "SELECT AVG(fee) AS fee FROM loans",
        "difficulty": "easy",
        "tags": ["a[/x] b"],
    },
    {
        "id": "q3",
        "question": "Late loans \x1b[31m",
        "gold": "SELECT id FROM loans WHERE state = 'Late'",
        "difficulty": "hard",
    },
    {
        "id": "q4",
        "question": "Loans by state",
        "gold": "SELECT state, COUNT(*) FROM loans GROUP BY 1",
        "difficulty": "hard",
    },
]
GOLDS = [case["gold"] for case in CASES]
ANSWERS = {
    "good": ["SELECT nam FROM members", "SELECT ROUND(AVG(fee), 1) AS fee FROM loans", GOLDS[2], GOLDS[3]],
    "[b]poor one": [GOLDS[0], "SELECT MAX(fee) FROM loans", "SELECT id FROM loans WHERE state = 'Lost'", GOLDS[3]],
}


@pytest.fixture(scope="session")
def library_run(tmp_path_factory, library):
    folder = tmp_path_factory.mktemp("scores")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SQLJURY_HOME", str(folder / "home"))
        return judged(folder, library, CASES, ANSWERS)


@pytest.fixture
def run(library_run, tmp_path):
    return shutil.copy(library_run, tmp_path)
