"""Seeded properties of custom EX, and its two searches against brute force."""

import random
from collections import Counter
from datetime import date, timedelta
from decimal import Decimal
from itertools import permutations

import pytest

from sqljury.core.compare.judge import judge, passes
from sqljury.core.compare.result import Result
from sqljury.core.compare.rows.matching import PairedValues, match_rows
from sqljury.core.compare.settings import Settings
from sqljury.core.compare.values import Tolerance
from sqljury.core.domain.database import Schema
from sqljury.core.domain.names import DEFAULT_RULES, RULE_NAMES
from sqljury.core.domain.table import Table

SEEDS = range(25)
# For each rule that reads values: a gold's column, and the same as the rule forgives it.
FORGIVEN = {
    "float_noise": ("fee * 1.1", "fee * 1.1 * (1 + 1e-12)"),
    "value_type": ("id * 7", "(id * 7)::TEXT"),
    "rounding": ("fee / 0.7", "round(fee / 0.7, 1)"),
    "percent": ("1 / (id + 2)", "100 / (id + 2)"),
    "date_format": ("day", "strftime(day, '%Y/%m/%d')"),
    "date_grain": ("date_trunc('month', day)", "strftime(day, '%Y-%m')"),
    "null_fill": ("nullif(label, 'r1')", "coalesce(nullif(label, 'r1'), 'none')"),
}


def random_rows(rng):
    first = date(2020, 1, 1)
    return [(n, f"r{n}", 20 + 9 * n + rng.random(), first + timedelta(40 * n + rng.randrange(9))) for n in range(1, 7)]


def select(columns, rows):
    values = ", ".join(f"({n}, '{label}', {fee}::DOUBLE, DATE '{day}')" for n, label, fee, day in rows)
    return f"WITH t (id, label, fee, day) AS (VALUES {values}) SELECT {', '.join(columns)} FROM t"


def disguised(rng):
    """A gold's columns, an answer's, and the rules that the answer needs."""
    rules = rng.sample(sorted(FORGIVEN), rng.randint(1, len(FORGIVEN)))
    gold, answer = (
        [f"{FORGIVEN[rule][n]} AS {side}{i}" for i, rule in enumerate(rules)] for n, side in enumerate("ga")
    )
    gold, answer = ["label", *gold], ["label", *answer]
    if rng.random() < 0.5:
        answer.reverse()
        rules.append("column_order")
    if rng.random() < 0.5:
        answer.insert(rng.randrange(len(answer)), "'note' AS note")
        rules.append("extra_columns")
    return gold, answer, set(rules)


def made(rows, prefix):
    names = tuple(f"{prefix}{n}" for n in range(len(rows[0])))
    return Result("", Table(names, rows), Schema("duckdb"))


@pytest.mark.parametrize("seed", SEEDS)
def test_each_rule_accepts_its_transformation_in_any_order_of_rows_and_is_needed(seed, query):
    rng = random.Random(seed)
    rows, (gold_columns, answer_columns, rules) = random_rows(rng), disguised(rng)
    gold = query(select(gold_columns, rows))
    for order in (rows, rng.sample(rows, len(rows))):
        answer = query(select(answer_columns, order))
        verdict = judge([gold], answer, Settings())
        assert (verdict.ex, verdict.custom_ex, set(verdict.rules)) == (False, True, rules)
    assert passes([gold], answer, Settings(frozenset(rules)))
    for rule in rules:
        assert not passes([gold], answer, Settings(frozenset(rules - {rule})))


@pytest.mark.parametrize("seed", SEEDS)
def test_a_changed_dropped_added_or_recombined_row_is_refused(seed, query):
    rng = random.Random(seed)
    rows, (gold_columns, answer_columns, _) = random_rows(rng), disguised(rng)
    gold = query(select(gold_columns, rows))
    (n, label, fee, day), other, *rest = rng.sample(rows[1:], len(rows) - 1)
    damaged = [
        [(n + 20, label, fee + 0.2, day + timedelta(400)), other],
        [(n, "changed", fee, day), other],
        [other],
        [(n, label, fee, day), other, other],
        [(n, other[1], fee, day), (other[0], label, *other[2:])],
    ]
    if all("label" in column for column in gold_columns):
        damaged = damaged[1:-1]  # the other two leave these columns as they were
    for wrong in damaged:
        answer = query(select(answer_columns, [rows[0], *wrong, *rest]))
        assert not judge([gold], answer, Settings()).custom_ex
        assert not passes([gold], answer, Settings())


@pytest.mark.parametrize("seed", SEEDS)
def test_an_ex_pass_is_a_custom_ex_pass_whatever_the_rules(seed):
    rng = random.Random(seed)
    cells = [None, 0, 1, 1.5, float("nan"), True, "1", "2024-01", date(2024, 1, 1), [1, None], {"a": 1}]
    rows = [tuple(rng.choices(cells, k=3)) for _ in range(rng.randint(1, 8))]
    settings = Settings(frozenset(rng.sample(RULE_NAMES, rng.randrange(len(RULE_NAMES)))))
    verdict = judge([made(rows, "g")], made(rng.sample(rows, len(rows)), "a"), settings)
    assert (verdict.ex, verdict.custom_ex, verdict.rules) == (True, True, ())


def test_row_matching_pairs_as_many_rows_as_brute_force():
    rng, complete = random.Random(1), 0
    values = [None, 0.95, 1.0, 1.04, 1.05, 1.1, 1.15, 1.2]
    for _ in range(1500):
        size, width = rng.randint(1, 5), rng.randint(1, 3)
        exact = [rng.random() < 0.2 for _ in range(width)]
        pool = rng.sample(values, rng.randint(2, 6))
        left, right = ([rng.choices(pool, k=width) for _ in range(size)] for _ in range(2))

        def close(one, other, exact=exact):
            return all(
                a == b or (not strict and None not in (a, b) and abs(round(100 * a) - round(100 * b)) <= 5)
                for a, b, strict in zip(one, other, exact, strict=True)
            )

        columns = [
            PairedValues([row[n] for row in left], [row[n] for row in right], None if exact[n] else Tolerance(0.05))
            for n in range(width)
        ]
        pairs = [(row, partner) for row, partner in enumerate(match_rows(columns)) if partner is not None]
        assert all(close(left[row], right[partner]) for row, partner in pairs)
        assert len({partner for _, partner in pairs}) == len(pairs)
        assert len(pairs) == max(sum(map(close, left, order)) for order in permutations(right)), (left, right)
        complete += len(pairs) == size
    assert 150 < complete < 1350


@pytest.mark.parametrize("ordered", [False, True])
def test_column_pairing_finds_a_mapping_exactly_when_brute_force_does(ordered):
    rng, passed = random.Random(2), 0
    collect = list if ordered else Counter
    for _ in range(500):
        width, spare, size = rng.randint(1, 4), rng.choice([0, 0, 1]), rng.choice([2, 4, 6, 30])
        # Every column holds the same values, so only whole rows can tell them apart.
        columns = [rng.sample(["x", "y"] * (size // 2), size) for _ in range(width + spare + 1)]
        gold = list(zip(*columns[:width], strict=True))
        answer = list(zip(*rng.sample(columns, width + spare), strict=True))
        answer = answer if ordered else rng.sample(answer, size)
        fitting = [
            list(order)
            for order in permutations(range(width + spare), width)
            if collect(tuple(row[n] for n in order) for row in answer) == collect(gold)
        ]
        verdict = judge([made(gold, "g")], made(answer, "a"), Settings(ordered=ordered))
        assert verdict.custom_ex == bool(fitting), (gold, answer)
        if fitting and not verdict.ex:
            assert [pairing.answer for pairing in verdict.pairings] in fitting
            assert ("column_order" in verdict.rules) == all(order != sorted(order) for order in fitting)
        passed += verdict.custom_ex
    assert 100 < passed < 450


def test_two_hundred_look_alike_columns():
    rng = random.Random(3)
    columns = [rng.sample([True, False] * 20, 40) for _ in range(200)]
    gold = made(list(zip(*columns, strict=True)), "g")
    rng.shuffle(columns)
    assert judge([gold], made(list(zip(*columns, strict=True))[::-1], "a"), Settings()).rules == ("column_order",)
    rng.shuffle(columns[0])
    assert not passes([gold], made(list(zip(*columns, strict=True)), "a"), Settings())


def test_clock_times_are_read_in_the_suites_zone():
    gold, answer = made([("2024-01-05 09:30:00",)], "g"), made([("2024-01-05T00:30:00Z",)], "a")
    assert passes([gold], answer, Settings(DEFAULT_RULES, timezone="Asia/Tokyo"))
    assert not passes([gold], answer, Settings(DEFAULT_RULES, timezone="UTC"))


@pytest.mark.parametrize("exponent", [307, 400])
def test_a_decimal_too_large_for_a_double_is_compared_exactly(exponent):
    huge = 10**exponent
    gold = made([(Decimal(huge), 0.5)], "g")
    assert judge([gold], made([(0.5, Decimal(huge))], "a"), Settings()).rules == ("column_order",)
    for other in (Decimal(huge + 1), Decimal(100 * huge), 5, 5.5):
        assert not judge([gold], made([(other, 0.5)], "a"), Settings()).custom_ex
