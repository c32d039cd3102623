"""A table's rows as bytes, with their types. Not pickle: a session may be someone else's."""

from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from itertools import chain
from operator import itemgetter
from typing import Any
from uuid import UUID

from msgspec import msgpack

from sqljury.core.domain.table import Row
from sqljury.core.domain.values import Interval, RowValue, WrittenTime

# A larger result is judged in full but not kept.
LARGEST_STORED_BYTES = 16 << 20

_NATIVE = {type(None), bool, int, float, str, bytes}
# A type's place here is its code in stored sessions, so add only at the end.
_AS_TEXT: tuple[tuple[type, Callable[[str], Any]], ...] = (
    (int, int),
    (Decimal, Decimal),
    (date, date.fromisoformat),
    (datetime, datetime.fromisoformat),
    (time, time.fromisoformat),
    (UUID, UUID),
    (timedelta, lambda text: timedelta(microseconds=int(text))),
)
_CODES = {kind: code for code, (kind, _) in enumerate(_AS_TEXT)}
_MAPPING, _ROW, _INTERVAL, _WRITTEN_TIME = range(100, 104)


def pack(rows: list[Row]) -> bytes:
    try:
        if _NATIVE.issuperset(map(type, chain.from_iterable(rows))):
            return msgpack.encode(rows)
    except OverflowError:
        pass  # an integer past 64 bits
    columns = (tuple(map(itemgetter(position), rows)) for position in range(len(rows[0])))
    return msgpack.encode(list(zip(*map(_packable_column, columns), strict=True)))


def unpack(packed: bytes) -> list[Row]:
    return msgpack.decode(packed, type=list[tuple[Any, ...]], ext_hook=_unpacked)


def _packable_column(values: tuple[Any, ...]) -> Any:
    types = set(map(type, values))
    if types <= _NATIVE - {int} or (types == {int} and max(map(abs, values)) < 1 << 63):
        return values
    if types <= {date, type(None)}:  # days repeat, and equal ones are written alike
        return map({day: _packable(day) for day in set(values)}.__getitem__, values)
    return map(_packable, values)


def _packable(value: Any) -> Any:
    kind = type(value)
    if kind in _NATIVE and not (kind is int and abs(value) >= 1 << 63):
        return value
    if kind in _CODES:
        text = value // timedelta(microseconds=1) if kind is timedelta else value
        return msgpack.Ext(_CODES[kind], str(text).encode())
    if kind is RowValue:
        return msgpack.Ext(_ROW, pack([tuple(value)]))
    if kind is Interval:
        return msgpack.Ext(_INTERVAL, pack([(value.months, value.rest)]))
    if kind is WrittenTime:
        return msgpack.Ext(_WRITTEN_TIME, pack([(value.kind, value.text)]))
    if isinstance(value, list | tuple):
        return list(map(_packable, value))
    if isinstance(value, dict):
        return msgpack.Ext(_MAPPING, pack(list(value.items())))
    return bytes(value) if isinstance(value, bytearray | memoryview) else str(value)


def _unpacked(code: int, data: memoryview) -> Any:
    if code == _MAPPING:
        return {tuple(key) if isinstance(key, list) else key: value for key, value in unpack(bytes(data))}
    if code > _MAPPING:
        fields = unpack(bytes(data))[0]
        return RowValue(fields) if code == _ROW else {_INTERVAL: Interval, _WRITTEN_TIME: WrittenTime}[code](*fields)
    return _AS_TEXT[code][1](str(data, "ascii"))
