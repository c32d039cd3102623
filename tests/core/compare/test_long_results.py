"""A long result is held in NumPy arrays. With the threshold lowered, it must give just what plain Python gives."""

import os
import pickle
import random
import subprocess
import sys
import tomllib
from datetime import date
from decimal import Decimal
from pathlib import Path

import pytest

from sqljury.core.compare.judge import judge
from sqljury.core.compare.result import as_number
from sqljury.core.compare.result_layout import line_up
from sqljury.core.compare.settings import Settings
from sqljury.core.compare.values import NAN, TRUE
from sqljury.core.domain import bulk, packing
from sqljury.core.domain.inspection import longest
from sqljury.core.domain.names import DEFAULT_RULES, switched
from sqljury.core.domain.table import ByColumn
from sqljury.core.engines import base

IS_LONG = bool(os.environ.get("SQLJURY_TEST_LONG"))
# Among them are values with one hash, and ints that are one double.
POOLS = [
    [-2, -1, 0, 1, 70_000],
    [0.0, -0.0, 1.0, -1.0, 0.5, float("inf")],
    [2**53, 2**53 + 1, 2**63 - 1, -(2**63)],
    [float(2**53), 0.5],
    [2**70, 1, None],
    [1, 1.0, 0.5, None, NAN, TRUE, Decimal("0.10000000000000000001")],
    [1, 1.0, -0.0, 0, 0.5, float("inf"), None, NAN, "1"],
    ["a", "A", "", "1", None, date(2020, 1, 1), b"a", (1, 2)],
]
CASES = [
    pytest.param(case, id=f"{path.stem}/{name}")
    for path in sorted(Path(__file__).parent.glob("cases/*"))
    for name, case in tomllib.loads(path.read_text("utf-8")).items()
    if isinstance(case["gold"], str) and "duckdb" in case.get("engines", ["duckdb"])
]


def both_ways(monkeypatch, work):
    plain = work()
    with monkeypatch.context() as patch:
        patch.setattr(bulk, "LONG", 2)
        patch.setattr(base, "_BATCH_ROWS", 3)
        return plain, work()


@pytest.mark.parametrize("seed", range(600 if IS_LONG else 60))
def test_each_operation_gives_the_same(seed, monkeypatch):
    rng = random.Random(seed)
    pools = rng.choices(POOLS, k=3)
    lefts = [rng.choices(pool, k=12) for pool in pools]
    rights = [rng.choices(rng.choice([pool, pool, rng.choice(POOLS)]), k=12) for pool in pools]
    if seed % 3 == 0:
        rows = rng.sample(range(12), 12)
        rights = [[column[row] for row in rows] for column in lefts]
    if seed % 4 == 1:  # an id tells the rows apart, on one side or on both
        lefts[0], rights[0] = rng.sample(range(14), 12), (rng.sample if seed % 8 == 1 else rng.choices)(range(14), k=12)
    one, other = lefts[0], rights[0]

    def work():
        keys = bulk.row_keys(lefts, rights)
        partners = bulk.pair_equal(*keys)
        numbers = [bulk.split(column, as_number)[0] for column in (one, other)]
        return (
            list(map(repr, bulk.compact(one))),
            bulk.compact(one) == bulk.compact(other),
            [value in bulk.compact(one) for value in other],
            list(bulk.counts(one).items()),
            bulk.checksum(one),
            bulk.types_of(one),
            list(bulk.unequal(one, other)),
            list(map(list, bulk.split(one, as_number))),
            list(bulk.sorted_numbers(one, as_number)),
            list(bulk.order(numbers[0])),
            [n for n, a, b in bulk.further_apart(*numbers, 0.5) if abs(a - b) > 0.5],
            (bulk.in_common(one, other), bulk.in_common(one, other, once=True)),
            (bulk.have_same_values(one, other), bulk.have_same_values(*keys)),
            (bulk.are_distinct(*lefts), bulk.have_same_distinct(one, other), list(bulk.first_rows(one))),
            (list(partners), None in partners, partners[0], partners[1:4]),
            list(bulk.pair_equal(one, other[:7])),
            list(bulk.without_partner(partners)),
            list(bulk.followed(partners, bulk.inverse(partners, 12))),
        )

    plain, long = both_ways(monkeypatch, work)
    assert long == plain


@pytest.mark.parametrize("case", CASES if IS_LONG else CASES[::30])
def test_a_case_gets_the_same_verdict_and_marks(case, query, monkeypatch):
    rules = switched(DEFAULT_RULES, case.get("rules_off", ()), case.get("rules_on", ()))
    settings = Settings(rules, case.get("ordered"), question=case.get("question", ""))

    def work():
        gold, answer = (query(case[key], case.get("database", "duckdb")) for key in ("gold", "answer"))
        verdict = judge([gold], answer, settings)
        layout = line_up(gold, answer, settings, verdict.pairings, verdict.view)
        layout = pickle.loads(pickle.dumps(layout))
        facts = verdict.outcome, verdict.ex, verdict.rules, verdict.refused_by, verdict.pairings, len(verdict.flags)
        sides = [
            (list(side.rows), [(list(one.cells), one.marks) for one in side.columns])
            for side in (layout.left, layout.right)
        ]
        return facts, sides, list(layout.differences)

    plain, long = both_ways(monkeypatch, work)
    assert long == plain


@pytest.mark.parametrize(
    ("engine", "values"),
    [
        ("sqlite", "(1), (2), (3), (1.0), (2.0), (3.5), (NULL), ('1'), (1), (x'31'), (1.0), (9223372036854775807)"),
        ("duckdb", "(0.0::DOUBLE), (-0.0::DOUBLE), (1), ('nan'::DOUBLE), (NULL), (2)"),
        ("duckdb", "(DATE '2020-01-01'), (DATE '2020-01-01'), (NULL), (DATE 'infinity')"),
        ("duckdb", "([1]), ([]), (NULL), ([1])"),
        ("duckdb", "(1.50), (1.5), (NULL), (2)"),
    ],
)
def test_fetching_and_storing_keep_each_value_as_it_is(engine, values, query, monkeypatch):
    def work():
        rows = query(f"SELECT * FROM (VALUES {values})", engine).table.rows
        return isinstance(rows, ByColumn), repr(list(rows)), packing.to_store(rows)

    plain, long = both_ways(monkeypatch, work)
    assert (plain[0], long[0]) == (False, True)
    assert long[1:] == plain[1:]


@pytest.mark.parametrize(
    "columns",
    [
        "i - 2, i * 40000, i / 3, 'n' || i % 2, i > 1, DATE '1969-12-30' + i::INT",
        "nullif(i, 1) AS n, nullif(i / 3, 0), nullif(i::TEXT, '2'), nullif(i > 1, true), DATE '2020-01-01' + n::INT",
        "i AS a, -i AS a, 'nan'::DOUBLE AS a_1, -0.0::DOUBLE, 9223372036854775807 - i, NULL::DATE",
        "if(i = 2, DATE 'infinity', DATE '2020-01-01')",
        "DATE '0001-01-02' - i::INT",
        "i, (i / 4)::DECIMAL(9, 2)",
    ],
)
def test_a_result_that_is_fetched_whole_is_the_same(columns, query):
    sql = f"SELECT {columns} FROM range(4) t(i)"
    by_row = query(sql).table
    with base.fetching_whole():
        whole = query(f"{sql} ").table

    assert isinstance(whole.rows, ByColumn) == (len(whole.columns) > 2)
    assert (whole.columns, repr(list(whole.rows))) == (by_row.columns, repr(by_row.rows))


def test_results_too_large_to_store_differ_in_their_digests(query, monkeypatch):
    monkeypatch.setattr(bulk, "LONG", 2)
    monkeypatch.setattr(packing, "LARGEST_STORED_BYTES", 100)
    columns = ["i, 'a'", "i, 'a'", "i + (i = 150)::INT, 'a'", "i, if(i = 150, 'b', 'a')", "i::DOUBLE, 'a'"]
    stored = [packing.to_store(query(f"SELECT {one} FROM range(200) t(i)").table.rows) for one in columns]
    assert {packed for _, packed in stored} == {None}
    assert stored[0] == stored[1]
    assert len(set(stored)) == 4


def test_one_wrong_cell_among_many_rows_is_found_and_shown_whole(query):
    gold = query(f"SELECT i AS id, 'n' || i % 50 AS name, i / 7 AS fee FROM range({bulk.LONG}) t(i)")
    rounded = "SELECT 'n' || i % 50 AS name, i AS id, round(i / 7 + {}, 2) AS fee FROM range({}) t(i) ORDER BY 1"
    right, wrong = (query(rounded.format(off, bulk.LONG)) for off in ("0", "if(i = 7777, 1e12, 0)"))
    settings = Settings(DEFAULT_RULES)

    assert judge([gold], right, settings).rules == ("column_order", "rounding")
    verdict = judge([gold], wrong, settings)
    layout = line_up(gold, wrong, settings, verdict.pairings)

    assert not verdict.custom_ex
    assert not judge(
        [gold], query(rounded.format("0", bulk.LONG).replace("i AS id", "xor(i, 1) AS id")), settings
    ).custom_ex
    assert 7777 in layout.differences
    fees = layout.right.columns[2].cells
    assert longest(fees) == fees[layout.right.rows[7777]] == "1000000001111.0"


@pytest.mark.skipif(not IS_LONG, reason="starts a process")
def test_a_short_result_does_not_import_numpy(library):
    script = f"""
import sys
from sqljury.core.compare.judge import Result, Settings, judge
from sqljury.core.domain.database import Source
from sqljury.core.domain.names import DEFAULT_RULES
from sqljury.core.engines.connect import connect
engine = connect(Source({str(library)!r}))
gold, answer = (Result(sql, engine.run(sql), engine.schema()) for sql in ("SELECT 1.5", "SELECT 2"))
assert not judge([gold], answer, Settings(DEFAULT_RULES)).custom_ex
assert "numpy" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)
