from rich.color import Color

from sqljury.core.domain.inspection import CellMark, Layout, ShownColumn, Side
from sqljury.tui.render.tables import LEFT, RIGHT, Tables
from sqljury.tui.render.text import console


def tables_of(gold, answer, **options):
    marks = bytes(CellMark.CHANGED if one != other else CellMark.SAME for one, other in zip(gold, answer, strict=True))
    rows = list(range(len(gold)))
    sides = [Side((ShownColumn("total", cells, True, marks=marks),), rows, len(rows)) for cells in (gold, answer)]
    return Tables(Layout(*sides, [row for row in rows if marks[row]]), **options)


def test_a_wrong_figure_has_its_difference_beside_it_and_the_points_line_up():
    tables = tables_of(["1200.5", "3.0"], ["1312.1465000000001", "3.0"])
    wrong, right = (tables.row(RIGHT, line, 40, True).plain for line in (0, 1))
    assert wrong.split() == ["1", "≠1,312.15", "+9.3%"]
    assert wrong.index(".") == right.index(".")


def test_a_column_grows_for_a_differing_digit_far_down():
    tables = tables_of(["1.5"] * 999 + ["2.000000001"], ["2.5"] * 999 + ["2.000000002"])
    assert tables.make_room([999], (60, 60))
    assert "2.000000001" in tables.row(LEFT, 999, 60, True).plain
    assert "2.000000002" in tables.row(RIGHT, 999, 60, True).plain


def test_only_the_side_of_a_wrong_answer_is_red():
    def is_red(side, is_wrong):
        row = tables_of(["7"], ["8"], is_wrong=is_wrong).row(side, 0, 40, True)
        style = row.get_style_at_offset(console(), row.plain.index("≠"))
        red, green, _ = (style.bgcolor or Color.default()).get_truecolor()
        return red > 2 * green

    assert [is_red(side, is_wrong) for is_wrong in (True, False) for side in (LEFT, RIGHT)] == [
        False,
        True,
        False,
        False,
    ]
