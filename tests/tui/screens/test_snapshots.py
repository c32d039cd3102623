"""Whole screens at the smallest size. After a wanted change: pytest tests/screens --snapshot-update"""

import pytest

from person import opened
from sqljury.core.domain.inspection import ABSENT, CellMark, Layout, ShownColumn, Side
from sqljury.tui.render.tables import LEFT, RIGHT, Tables
from sqljury.tui.render.text import console


@pytest.mark.parametrize(
    ("keys", "last_to_come"),
    [
        ((), "EX and custom EX pass"),
        (("down", "enter"), "Fails, but"),
        (("L",), "Relabel"),
    ],
    ids=["grid", "case", "relabel"],
)
async def test_at_80_by_24(session, snapshot, keys, last_to_come):
    async with opened(session, (80, 24)) as person:
        await person.press(*keys)
        await person.sees(last_to_come)
        await person.settled()
        assert person.screen() == snapshot


@pytest.mark.parametrize("dark", [False, True])
def test_each_kind_of_cell_has_its_own_sign_and_its_own_style(dark):
    marks = bytes([CellMark.SAME, CellMark.NORMALISED, CellMark.CHANGED, CellMark.ONLY, CellMark.ONLY])
    columns = (ShownColumn("n", ["7"] * 4, marks=marks),)
    tables = Tables(Layout(Side(columns, [0, 1, 2, 3, ABSENT], 4), Side(columns, [0, 1, 2, ABSENT, 3], 4)))
    rows = [tables.row(side, line, 20, dark) for line, side in enumerate([LEFT, LEFT, LEFT, LEFT, RIGHT])]
    assert [row.plain.split() for row in rows] == [["1", "7"], ["2", "≈7"], ["3", "≠7"], ["-4", "7"], ["+4", "7"]]
    assert len({row.get_style_at_offset(console(), row.plain.index("7")) for row in rows}) == 5
