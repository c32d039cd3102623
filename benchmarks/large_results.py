"""Results of a million rows, of several kinds: a whole run that judges one, and opening one on the screen."""

import json
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

import duckdb
from measure import SQLJURY, Figure, Terminal, command, peak_memory, timed
from workloads import scoring

from sqljury.sessions.session import Session

_ROWS = 1_000_000
_TABLE = f"""
CREATE TABLE t AS SELECT n AS id, 'shop ' || n % 4000 AS shop, DATE '2021-01-01' + (n % 700)::INT AS day,
  n % 89 AS units, n / 13 AS amount FROM range({_ROWS}) r(n)
"""
_ALL = "id, shop, day, units, amount"
_NULLS = "id, nullif(shop, 'shop 5') AS shop, nullif(units, 3) AS units, {}(if(id % 9 = 0, NULL, amount){}) AS amount"
_TEXT = "md5(id::TEXT) AS code, shop, day::TEXT AS day, 'x' || ({}) AS units"
_ONE_OFF = "(id = 654321)::INT"
# The gold's columns, the answer's, the end of the answer, and the outcome.
_KINDS = {
    "rounded": (_ALL, "shop, id, day, units, round(amount, 2)", "ORDER BY shop", "pass"),
    "one cell wrong": (_ALL, f"id, shop, day, units + {_ONE_OFF} AS units, amount", "", "wrong_result"),
    "every row wrong": (_ALL, "id, shop, day, units + 1 AS units, amount", "ORDER BY shop", "wrong_result"),
    "rows missing": (_ALL, _ALL, "WHERE id % 10 <> 3", "wrong_result"),
    "extra columns": ("id, units, amount", _ALL, "ORDER BY shop", "pass"),
    "no key": ("units, amount", "units, round(amount, 2) AS amount", "ORDER BY hash(id)", "pass"),
    "NULLs": (_NULLS.format("", ""), _NULLS.format("round", ", 2"), "ORDER BY shop", "pass"),
    "all text": (_TEXT.format("units"), _TEXT.format(f"units + {_ONE_OFF}"), "ORDER BY code", "wrong_result"),
    "decimals": (
        "id, shop, amount::DECIMAL(18, 2) AS amount",
        f"id, shop, (amount + {_ONE_OFF})::DECIMAL(18, 2) AS amount",
        "",
        "wrong_result",
    ),
}


def _database(folder: Path) -> Path:
    with duckdb.connect(folder / "large.duckdb") as connection:
        connection.execute(_TABLE)
    return folder / "large.duckdb"


def _as_sqlite(database: Path) -> Path:
    path = database.with_suffix(".sqlite")
    with duckdb.connect(database, read_only=True) as source, closing(sqlite3.connect(path)) as copy, copy:
        copy.execute("CREATE TABLE t (id INTEGER, shop TEXT, day TEXT, units INTEGER, amount REAL)")
        rows = source.execute("SELECT * REPLACE (day::TEXT AS day) FROM t").fetchall()
        copy.executemany("INSERT INTO t VALUES (?, ?, ?, ?, ?)", rows)
    return path


def _queries(kind: str) -> tuple[str, str]:
    gold, answer, end, _ = _KINDS[kind]
    return f"SELECT {gold} FROM t", f"SELECT {answer} FROM t {end}"


def _fetching(database: Path, *queries: str) -> float:
    is_sqlite = database.suffix == ".sqlite"
    connect = sqlite3.connect if is_sqlite else partial(duckdb.connect, read_only=True, config={"threads": 1})
    with closing(connect(database)) as connection:
        return timed(lambda: [len(connection.execute(query).fetchall()) for query in queries])


def _run(work: str, database: Path, gold: str, answer: str, outcome: str) -> Figure:
    suite, answers, session = (database.with_name(name) for name in ("suite.yaml", "model.jsonl", "session"))
    cases = [{"id": "q", "question": "List the sales.", "gold": gold}]
    suite.write_text(json.dumps({"id": "large", "database": database.name, "cases": cases}))
    answers.write_text(json.dumps({"case": "q", "sql": answer}))
    with peak_memory() as peak:
        seconds = timed(lambda: command(*scoring(suite, [answers], session)))
    with Session.open(session) as opened:
        (verdict,) = opened.state.rows["q"].verdicts.values()
        assert verdict.outcome.value == outcome, (work, verdict.reason)
    floor = _fetching(database, gold, answer)
    return Figure(f"A million rows: {work}", seconds, "fetching both results", floor, f"{peak[0]} MB")


def judging(folder: Path, spider: Path | None) -> Iterator[Figure]:
    database = _database(folder)
    for kind, (*_, outcome) in _KINDS.items():
        yield _run(kind, database, *_queries(kind), outcome)
    ordered = f"SELECT {_ALL} FROM t ORDER BY day"
    yield _run("ties in another order", database, ordered, f"{ordered}, id DESC", "pass")
    yield _run("rounded, on SQLite", _as_sqlite(database), *_queries("rounded"), "pass")


def opening(folder: Path, spider: Path | None) -> Iterator[Figure]:
    """Memory is watched for some seconds more, since opening a question also starts its diagnosis."""
    database = _database(folder)
    for kind, cell in (("rounded", "2021-01-02"), ("one cell wrong", "2022-06-06"), ("every row wrong", "2021-01-02")):
        floor = _run(kind, database, *_queries(kind), _KINDS[kind][-1]).floor_seconds
        with peak_memory() as peak, Terminal(SQLJURY, "open", folder / "session") as terminal:
            terminal.wait_for("custom EX")
            terminal.settle(1.5, 2)
            seconds = terminal.press("\r", cell)
            keys, until = [], time.monotonic() + 12
            while time.monotonic() < until:
                keys += [terminal.press("?", "Keys"), terminal.press("q", cell)]
        note = f"{peak[0]} MB; slowest key {max(keys) * 1000:.0f} ms"
        yield Figure(f"Open a million rows: {kind}", seconds, "fetching both results", floor, note)
