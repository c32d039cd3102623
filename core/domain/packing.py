"""A table's rows as bytes, with their types. Not pickle: a session may be someone else's."""

import hashlib
from collections.abc import Callable, Sequence
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from itertools import chain
from typing import Any
from uuid import UUID

from msgspec import msgpack

from sqljury.core.domain.bulk import Values, is_long, mapped, types_of
from sqljury.core.domain.record import digest
from sqljury.core.domain.table import Row, column_of
from sqljury.core.domain.values import Interval, RowValue, WrittenTime

# A larger result is judged in full but not kept.
LARGEST_STORED_BYTES = 16 << 20
_SAMPLE_STEP = 97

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


def to_store(rows: Sequence[Row]) -> tuple[str, bytes | None]:
    """The digest of the rows, and their bytes unless they are too large to store."""
    # Packing a million rows only to find them too large would take longer than judging them.
    if is_long(rows) and len(pack(rows[::_SAMPLE_STEP])) * _SAMPLE_STEP > 1.5 * LARGEST_STORED_BYTES:
        from sqljury.core.domain.vector import Vector

        content = hashlib.sha256()
        for position in range(len(rows[0])):
            for part in Vector.of(column_of(rows, position)).content():
                content.update(part)
        return digest(content.digest()), None
    packed = pack(rows)
    return digest(packed), packed if len(packed) <= LARGEST_STORED_BYTES else None


def pack(rows: Sequence[Row]) -> bytes:
    try:
        if isinstance(rows, list) and _NATIVE.issuperset(map(type, chain.from_iterable(rows))):
            return msgpack.encode(rows)
    except OverflowError:
        pass  # an integer past 64 bits
    columns = (column_of(rows, position) for position in range(len(rows[0])))
    return msgpack.encode(list(zip(*map(_packable_column, columns), strict=True)))


def unpack(packed: bytes) -> list[Row]:
    return msgpack.decode(packed, type=list[tuple[Any, ...]], ext_hook=_unpacked)


def _packable_column(values: Values) -> Any:
    types = types_of(values)
    if types <= _NATIVE - {int} or (types == {int} and max(map(abs, values)) < 1 << 63):
        return values
    if types <= {date, type(None)}:  # days repeat, and equal ones are written alike
        return map({day: _packable(day) for day in set(values)}.__getitem__, values)
    return mapped(_packable, values)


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
