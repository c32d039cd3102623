"""A batch's queries are run ahead of their judging."""

import sqlite3
from contextlib import closing

import pytest

from sqljury.core.domain.answer import Answer
from sqljury.core.domain.database import Source
from sqljury.core.domain.names import DEFAULT_RULES
from sqljury.core.domain.outcome import Outcome
from sqljury.core.domain.suite import Case
from sqljury.core.engines.connect import connect, describe
from sqljury.core.engines.sqlite_engine import SQLiteEngine
from sqljury.core.tasks.sql import judging
from sqljury.core.tasks.task import Batch, CaseAnswers


@pytest.mark.parametrize(("seconds_ahead", "judged"), [(3600, 3), (-1, 1)])
def test_a_batch_out_of_time_judges_what_it_began_and_runs_no_query_twice(tmp_path, monkeypatch, seconds_ahead, judged):
    with closing(sqlite3.connect(tmp_path / "numbers.db")) as connection:
        connection.execute("CREATE TABLE numbers AS SELECT 1 AS n")
    source, ran, run = Source(str(tmp_path / "numbers.db")), [], SQLiteEngine.run
    monkeypatch.setattr(SQLiteEngine, "run", lambda engine, sql: ran.append(sql) or run(engine, sql))
    monkeypatch.setattr(judging, "_SECONDS_FOR_A_BATCH", -1)
    monkeypatch.setattr(judging, "_SECONDS_TO_RUN_AHEAD", seconds_ahead)
    cases = [
        CaseAnswers(
            Case(id=f"q{n}", question="How many?", golds=(f"SELECT n + {n} FROM numbers",), database="numbers"),
            DEFAULT_RULES,
            {"right": Answer(f"SELECT {n} + n FROM numbers"), "cut": Answer("SELECT 0", truncated=True)},
        )
        for n in range(3)
    ]

    databases = {"numbers": describe(source)}
    with closing(connect(source)):
        rulings = judging.judge_batch(Batch(tuple(cases), databases, {}, ())).rulings

    outcomes = [[verdict.outcome for verdict in ruling.verdicts.values()] for ruling in rulings]
    assert outcomes == [[Outcome.PASS, Outcome.TRUNCATED]] * judged
    assert ran == [sql for one in cases[:judged] for sql in (*one.case.golds, one.answers["right"].sql)]
