from datetime import UTC, date, datetime, time, timedelta, timezone
from decimal import Decimal
from uuid import UUID

import pytest

from sqljury.core.domain.packing import pack, unpack
from sqljury.core.domain.values import Interval, RowValue, WrittenTime

VALUES = [
    None,
    True,
    -(2**63),
    2**63,
    2**127,
    -0.0,
    float("nan"),
    float("inf"),
    "",
    "札幌\0",
    b"\xff",
    Decimal("6.90"),
    Decimal("NaN"),
    date(1, 1, 1),
    datetime(2024, 1, 5),
    datetime(2024, 1, 5, 9, 30, 0, 1, timezone(timedelta(hours=9))),
    time(9, 30),
    time(9, 30, tzinfo=UTC),
    timedelta(days=-3, microseconds=7),
    UUID(int=5),
    Interval(-14, timedelta(hours=3)),
    WrittenTime("date", "infinity"),
    RowValue((1, [Interval(1, timedelta())])),
    [],
    [1, None, [date(2024, 1, 5), 2**100]],
    {},
    {"a": [Decimal("1.5")], "b": {"c": None}},
    {1: "x", date(2024, 1, 5): "y"},
]


@pytest.mark.parametrize("value", VALUES, ids=repr)
def test_a_value_comes_back_with_its_type(value):
    for rows in ([(value,)], [(value, 1), (None, 2), (value, 3)]):
        assert repr(unpack(pack(rows))) == repr(rows)


def test_mixed_columns_and_no_rows():
    rows = list(zip(VALUES, reversed(VALUES), strict=True))
    assert repr(unpack(pack(rows))) == repr(rows)
    assert unpack(pack([])) == []
