import math

import pytest

from sqljury.core.compare.judge import judge
from sqljury.core.compare.result import Result
from sqljury.core.compare.settings import Settings
from sqljury.core.domain.database import Source
from sqljury.core.domain.outcome import Outcome
from sqljury.core.domain.table import Table
from sqljury.core.domain.verdict import Verdict
from sqljury.core.engines.connect import connect
from sqljury.core.metrics import score, ves

NAMES = "SELECT name FROM members"
PAIR = "SELECT name, age FROM members"
STATES = "SELECT state FROM loans"
DISTINCT = "SELECT DISTINCT state FROM loans"
EMPTY = ("SELECT 1 WHERE false", "SELECT 1, 2 WHERE false")
SWAPPED = ("SELECT 1 AS a, 2 AS b", "SELECT 2 AS a, 1 AS b")
ROUNDED = ("SELECT 'x', 100 / 3", "SELECT round(100 / 3, 2), 'x'")


@pytest.fixture(scope="module")
def engine(library, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SQLJURY_HOME", str(tmp_path_factory.mktemp("metrics")))
        return connect(Source(str(library)))


def scored(engine, metric, golds, answer):
    def result(sql):
        return Result(sql, engine.run(sql), engine.schema(), engine.run)

    golds, found = [golds] if isinstance(golds, str) else golds, engine.run(answer)
    if isinstance(found, Table):
        verdict = judge(list(map(result, golds)), result(answer), Settings())
    else:
        verdict = Verdict(found.outcome, found.message, failure=found)
    scores, notes = score([metric], golds, answer, verdict, engine.run, engine.schema())
    return scores[metric], list(map(str, notes))


# A note is expected exactly where the metric parts from custom EX.
@pytest.mark.parametrize(
    ("metric", "gold", "answer", "value", "note"),
    [
        ("em", NAMES, "select NAME  from members;", 1, None),
        ("em", NAMES, f"{NAMES} WHERE id > 0", 0, "written in another way"),
        ("em", NAMES, STATES, 0, None),
        ("bird_ex", NAMES, f"{NAMES} ORDER BY 1", 1, None),
        ("bird_ex", NAMES, "SELECT nothing", 0, None),
        ("bird_ex", [STATES, NAMES], NAMES, 1, None),
        ("bird_ex", DISTINCT, STATES, 1, "ignores repeated rows"),
        ("bird_ex", "SELECT unnest([1, 1, 2])", "SELECT unnest([1, 2, 2])", 1, "ignores repeated rows"),
        ("bird_ex", f"{NAMES} ORDER BY id", f"{NAMES} ORDER BY 1", 1, "ignores the order of rows"),
        ("bird_ex", *EMPTY, 1, "any two empty results match"),
        ("bird_ex", *ROUNDED, 0, "nothing like column_order and rounding"),
        ("bird_ex", "SELECT 6.9", "SELECT 6.9::DOUBLE", 0, "a decimal is not a float"),
        ("bird_ex", "SELECT [1], {'a': 2}", "SELECT [1], {'a': 1 + 1}", 1, None),
        ("spider_ex", PAIR, "SELECT age, name FROM members", 1, None),
        ("spider_ex", f"{NAMES} ORDER BY id", f"{NAMES} ORDER BY 1", 0, None),
        ("spider_ex", "SELECT 'distinct;'", "SELECT ''", 0, None),
        ("spider_ex", DISTINCT, STATES, 1, "deletes DISTINCT"),
        ("spider_ex", DISTINCT, f"{STATES} GROUP BY 1", 0, "deletes DISTINCT"),
        ("spider_ex", NAMES, f"{NAMES} WHERE id > = 0; SELECT 1", 1, "mends the SQL first"),
        ("spider_ex", *EMPTY, 1, "any two empty results match"),
        ("spider_ex", *SWAPPED, 1, "every order of the columns"),
        ("spider_ex", *ROUNDED, 0, "nothing like rounding"),
        ("spider_ex", f"SELECT * FROM ({NAMES} ORDER BY id)", f"{NAMES} ORDER BY 1", 0, "whenever its text has"),
        ("spider_ex", f"{NAMES} ORDER\nBY id", f"{NAMES} ORDER BY 1", 1, "counts the order of rows only if"),
        ("soft_f1", PAIR, "SELECT age, name FROM members", 1, None),
        ("soft_f1", "SELECT 1, 2", "SELECT 1, 3", 0.5, None),
        ("soft_f1", "SELECT unnest([1, 2, 3])", "SELECT 1", 0.5, None),
        ("soft_f1", NAMES, f"{NAMES} WHERE false", 0, None),
        ("soft_f1", "SELECT 'a'", "SELECT 'a', 'b'", 2 / 3, "nothing like extra_columns"),
        ("soft_f1", "SELECT unnest([1, 2])", "SELECT unnest([2, 1])", 0, "pairs rows by position"),
        ("soft_f1", *ROUNDED, 0.5, "nothing like rounding"),
        ("soft_f1", *SWAPPED, 1, "anywhere in its row"),
        ("soft_f1", *EMPTY, 1, "any two empty results match"),
    ],
)
def test_score_and_note(engine, metric, gold, answer, value, note):
    found, notes = scored(engine, metric, gold, answer)
    assert found == pytest.approx(value)
    assert [note in str(text) for text in notes if note] == ([True] if note else [])
    assert len(notes) == bool(note)


def test_a_note_never_rounds_a_miss_up_to_one(engine):
    gold, answer = "SELECT * FROM range(900)", "SELECT * FROM range(900) ORDER BY range = 898, range"
    assert scored(engine, "soft_f1", gold, answer)[1][0].startswith("soft_f1 is 0.99:")


@pytest.mark.parametrize(("outcome", "value"), [(Outcome.NO_SQL, 0), (Outcome.UNREACHABLE, None)])
def test_no_answer_scores_zero_unless_it_was_never_judged(engine, outcome, value):
    assert score(["em"], [NAMES], None, Verdict(outcome, ""), engine.run, engine.schema()) == ({"em": value}, ())


class Stopwatch:
    """An engine whose queries take as many seconds as they say, on a clock of its own."""

    def __init__(self, hiccup_at=None):
        self.now, self.ran, self._hiccup_at = 0.0, [], hiccup_at

    def perf_counter(self):
        return self.now

    def run(self, sql):
        self.now += float(sql) + (100 if len(self.ran) == self._hiccup_at else 0)
        self.ran.append(sql)
        return Table((), [])


def timed(monkeypatch, watch, gold, answer):
    monkeypatch.setattr(ves, "time", watch)
    monkeypatch.setattr(ves, "connect", lambda source: watch)
    return ves.time_answer(Source(""), gold, answer)


@pytest.mark.parametrize(("answer", "reward"), [(4, 1.25), (6, 1), (16, 0.75), (32, 0.5), (40, 0.25)])
def test_ves_is_the_root_of_the_ratio_and_drops_outliers(monkeypatch, answer, reward):
    watch = Stopwatch(hiccup_at=3)
    found = timed(monkeypatch, watch, "8", str(answer))
    assert found == pytest.approx({"ves": math.sqrt(8 / answer), "r_ves": math.sqrt(reward)})
    assert watch.ran[:4] == [str(answer), "8", "8", str(answer)]


def test_identical_sql_is_not_timed(monkeypatch):
    watch = Stopwatch()
    assert timed(monkeypatch, watch, "SELECT 1;", "SELECT\n  1") == {"ves": 1, "r_ves": 1}
    assert not watch.ran


def test_a_query_that_fails_has_no_time(library):
    assert ves.time_answer(Source(str(library)), NAMES, "SELECT nothing") == {"ves": None, "r_ves": None}
