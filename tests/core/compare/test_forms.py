"""Forms against a gold with no SQL, and how they are shown."""

import pytest

from sqljury.core.compare.judge import judge
from sqljury.core.compare.result_layout import line_up
from sqljury.core.compare.settings import Settings
from sqljury.core.compare.stored import StoredResult
from sqljury.core.domain.gold import CellType, GoldColumn, GoldTable
from sqljury.core.domain.inspection import ABSENT, CellMark

CITIES = GoldColumn("city", ("札幌", "神戸", "那覇")), GoldColumn("members", ("3", "2", "1"), CellType.NUMBER)
MONTHS = (
    GoldColumn("month", ("2024-01", "2024-02", "2024-03")),
    GoldColumn("total", ("36", "45", "54"), CellType.NUMBER),
)
IDS = GoldColumn("member_id", ("1", "4"), CellType.NUMBER), GoldColumn("late", ("1", "2"), CellType.NUMBER)
BY_CITY = "SELECT city, count(*) AS members FROM members WHERE city IS NOT NULL GROUP BY"


@pytest.mark.parametrize(
    ("columns", "sql", "outcome", "rule"),
    [
        (MONTHS, "SELECT strftime(lent_at, '%b %Y'), sum(id) FROM loans GROUP BY 1", "pass", "labels"),
        (MONTHS, "SELECT sum(id) FILTER (month(lent_at) = 1) AS jan, 45 AS feb, 54 AS mar FROM loans", "pass", "pivot"),
        (MONTHS, "SELECT 36 AS feb, 45 AS jan, 54 AS mar", "wrong_result", None),
        (
            IDS,
            "SELECT name, count(*) FROM loans JOIN members m ON m.id = member_id WHERE state = 'Late' GROUP BY 1",
            "pass",
            "name_for_id",
        ),
        (
            CITIES,
            "SELECT city || '市', count(*) || '人' FROM members WHERE city IS NOT NULL GROUP BY 1",
            "pass",
            "units",
        ),
        (CITIES, f"{BY_CITY} 1 UNION ALL SELECT '合計', 6", "pass", "total_rows"),
        (CITIES, f"{BY_CITY} 1 UNION ALL SELECT '合計', 7", "wrong_result", None),
        (CITIES, f"{BY_CITY} 1 UNION ALL SELECT '合計', 5", "wrong_result", None),
        (CITIES, f"{BY_CITY} 1 UNION ALL SELECT '仙台', 0", "needs_review", "empty_rows"),
    ],
)
def test_a_gold_table(columns, sql, outcome, rule, query):
    answer = query(sql)
    verdict = judge([StoredResult(GoldTable(columns), answer.schema)], answer, Settings())
    assert verdict.outcome == outcome, verdict.reason
    assert rule is None or rule in verdict.rules


def shown(gold, answer):
    verdict = judge([gold], answer, Settings())
    return line_up(gold, answer, Settings(), verdict.pairings, verdict.view)


def test_a_total_has_a_line_of_its_own_and_is_marked_as_forgiven(query):
    layout = shown(query(f"{BY_CITY} city"), query(f"{BY_CITY} ROLLUP (city) ORDER BY city NULLS LAST"))
    assert layout.left.rows[-1] == ABSENT
    assert layout.right.columns[1].cells[layout.right.rows[-1]] == "6"
    assert list(layout.right.columns[1].marks) == [CellMark.SAME] * 3 + [CellMark.NORMALISED]
    assert not layout.differences


def test_a_wrong_pivot_is_shown_as_rows_with_the_one_cell_that_differs(query):
    gold = query("SELECT month(lent_at) AS month, sum(id) AS total FROM loans GROUP BY 1")
    layout = shown(gold, query("SELECT 36 AS jan, 46 AS feb, 54 AS mar"))
    months, totals = layout.right.columns
    assert (months.cells, months.normalised) == (["jan", "feb", "mar"], ["1", "2", "3"])
    assert [totals.cells[layout.right.rows[line]] for line in layout.differences] == ["46"]
