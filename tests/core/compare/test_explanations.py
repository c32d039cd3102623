"""The sentences, steps and marks that a person sees."""

import pytest

from sqljury.core.compare.align import align
from sqljury.core.compare.judge import judge
from sqljury.core.compare.result_layout import lay_out
from sqljury.core.compare.settings import Settings
from sqljury.core.domain.inspection import ABSENT, CellMark

BY_STATE = "SELECT state, sum(id) AS revenue FROM loans GROUP BY 1"
REGIONS = "SELECT name, nullif(city, '神戸') AS region FROM members"
NAMES = "SELECT name FROM members"


@pytest.mark.parametrize(
    ("gold", "answer", "reason"),
    [
        (REGIONS, f"{REGIONS} WHERE region IS NOT NULL", "3 rows are missing, all with region NULL"),
        (BY_STATE, BY_STATE.replace("sum(id)", "2 * sum(id)"), "every revenue is 2.0 times too large"),
        (f"{NAMES} ORDER BY id", f"{NAMES} ORDER BY name", "the same rows in another order"),
        (
            "SELECT DISTINCT state FROM loans",
            "SELECT state FROM loans",
            "rows are repeated: 9 rows where the gold has 4; duplicate_rows would forgive this, but is off",
        ),
        (f"{NAMES} ORDER BY id", f"{NAMES} ORDER BY id DESC", "the same rows in the opposite order"),
        (
            "SELECT name, (age - 24) * 1000 AS v FROM members",
            "SELECT name, age - 24 AS v FROM members",
            "every v is 1,000.0 times too small",
        ),
        (
            "SELECT unnest([1, 1, 2]) AS v",
            "SELECT unnest([1, 2, 2]) AS v",
            "the same rows, but not each as often; duplicate_rows would forgive this, but is off",
        ),
        (
            "SELECT unnest(['a', 'a', 'b', 'b']) AS x, unnest(['c', 'c', 'd', 'd']) AS y",
            "SELECT unnest(['a', 'a', 'b', 'b']) AS x, unnest(['c', 'd', 'c', 'd']) AS y",
            "each column has the right values, but they are combined wrongly in 2 rows",
        ),
        (NAMES, f"{NAMES} WHERE id <> 2", "1 row is missing (name 'Mia')"),
        (f"{NAMES} WHERE id > 2", NAMES, "2 rows are extra (name 'Ren', 'Mia')"),
        (
            "SELECT state FROM loans WHERE id = 11",
            "SELECT state FROM loans WHERE id IN (11, 12, 15, 16) ORDER BY id",
            "3 rows are extra (state 'Late' 2 times, 'Lost')",
        ),
        (
            "SELECT name FROM members WHERE id < 3",
            "SELECT name FROM members WHERE id > 5",
            "no row matches: the first name is 'Omar' where the gold has 'Ren'",
        ),
        (
            NAMES,
            "SELECT upper(name) AS name FROM members",
            "name spells the same values in another way ('REN' for 'Ren')",
        ),
        (BY_STATE, "SELECT DISTINCT state FROM loans", "the answer has no column for revenue"),
        (NAMES, f"{NAMES} WHERE id < 0", "the answer returns no rows; the gold has 7"),
        ("SELECT 7 AS n", "SELECT 9 AS total", "total (for n) is 9 where the gold has 7"),
        (
            "SELECT name, age / 7 AS weeks, id FROM members",
            "SELECT name, round(age / 7, 2) AS weeks, id + (id = 3)::INT AS id FROM members",
            "id is too large in 1 of 7 rows ('Sora': 4, not 3)",
        ),
        (
            "SELECT id, 1 / (id + 1) AS rate FROM members",
            "SELECT id, CASE WHEN id = 1 THEN 1 ELSE 100 END / (id + 1) AS rate FROM members",
            "rate is too small in 1 of 7 rows (1: 0.5, not 50.0)",
        ),
        (
            "SELECT id FROM members",
            "SELECT '0' || id AS id FROM members",
            "id is text such as '01': leading zeros and stored units count",
        ),
        (
            "SELECT 6 / count(*) AS rate FROM members",
            "SELECT round(600 / count(*), 1) AS pct FROM members",
            "pct is the gold's rate × 100, rounded to 1 place",
        ),
        (
            "SELECT joined FROM members",
            "SELECT joined::TIMESTAMP AS day FROM members",
            "day has the same dates as the gold, in TIMESTAMP rather than DATE",
        ),
    ],
)
def test_sentence(gold, answer, reason, query):
    assert str(judge([query(gold)], query(answer), Settings()).reason) == reason


def test_each_step_has_its_pairing_an_example_and_a_count_of_cells(query):
    gold = query("SELECT city, id / 8 AS share, fee FROM (SELECT *, id / 4 AS fee FROM members) WHERE id > 3")
    answer = query(
        "SELECT round(id / 4, 1) AS fee, coalesce(city, '不明') AS city, 100 * id / 8 AS pct FROM members WHERE id > 3"
    )
    steps = judge([gold], answer, Settings()).steps
    assert [(step.rule, str(step.text), step.before, step.after, step.cells) for step in steps] == [
        ("null_fill", "city by name", "'不明'", "NULL", 1),
        ("percent", "pct = share by meaning", "0.5", "50.0", 4),
        ("rounding", "fee by name", "1.25", "1.3", 2),
        ("column_order", "pairs city by name, pct = share by meaning and fee by name", "", "", 0),
    ]


def test_pairings_say_how_they_were_made(query):
    gold = query("SELECT name, id AS quantity, age + 1 AS a, id * 2 AS b FROM members")
    answer = query("SELECT id + id AS y, m.age + 1 AS x, id AS 数量, name FROM members m")
    pairings = judge([gold], answer, Settings()).pairings
    assert [(pairing.answer, pairing.by) for pairing in pairings] == [
        (3, "name"),
        (2, "synonym"),
        (1, "source"),
        (0, "values"),
    ]


def test_layout_lines_rows_up_on_their_key_and_marks_cells(query):
    gold = query("SELECT name, age / 7 AS weeks FROM members WHERE id <= 3 ORDER BY id")
    answer = query(
        "SELECT card, round((age + (id = 3)::INT) / 7, 2) AS weeks, name FROM members WHERE id IN (2, 3, 4) ORDER BY id"
    )
    layout = lay_out(align(gold, answer, Settings()))
    assert (layout.left.rows, layout.right.rows) == ([0, 1, 2, ABSENT], [ABSENT, 0, 1, 2])
    assert layout.differences == [0, 2, 3]
    name, weeks, card = layout.right.columns
    assert list(name.marks) == [CellMark.ONLY, CellMark.SAME, CellMark.SAME, CellMark.ONLY]
    assert list(weeks.marks) == [CellMark.ONLY, CellMark.NORMALISED, CellMark.CHANGED, CellMark.ONLY]
    assert card.marks is None
    assert layout.left.columns[1].cells[1].startswith("3.4285")
    assert layout.left.columns[1].normalised[1] == weeks.normalised[0] == "3.43"
