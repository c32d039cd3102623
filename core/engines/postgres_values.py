"""Reads the values of PostgreSQL that its driver would refuse or change."""

from typing import Any

import psycopg
from psycopg.abc import Buffer
from psycopg.adapt import Loader
from psycopg.types.composite import RecordLoader
from psycopg.types.datetime import DateLoader, TimeLoader, TimestampLoader, TimestamptzLoader

from sqljury.core.domain.values import RowValue, WrittenTime, interval

_TIMES: dict[str, Any] = {
    "date": DateLoader,
    "time": TimeLoader,
    "timestamp": TimestampLoader,
    "timestamptz": TimestamptzLoader,
}


def read_values_exactly(connection: psycopg.Connection[Any]) -> None:
    loaders = {kind: type(loader.__name__, (_OrWritten, loader), {"kind": kind}) for kind, loader in _TIMES.items()}
    for name, loader in (loaders | {"interval": _Interval, "bpchar": _Unpadded, "record": _Record}).items():
        connection.adapters.register_loader(name, loader)


class _OrWritten:
    """Keeps what Python lacks, such as the 'infinity' that ends a history table's current row."""

    kind: str

    def load(self, data: Buffer) -> Any:
        try:
            return super().load(data)  # type: ignore[misc]
        except psycopg.DataError:
            return WrittenTime(self.kind, str(data, "utf-8"))


class _Interval(Loader):
    def load(self, data: Buffer) -> Any:
        try:
            return interval(str(data, "utf-8"))
        except OverflowError:
            return WrittenTime("interval", str(data, "utf-8"))


class _Unpadded(Loader):
    """PostgreSQL itself holds a char(n) equal to its text without the padding."""

    def load(self, data: Buffer) -> str:
        return str(data, "utf-8").rstrip(" ")


class _Record(RecordLoader):
    def load(self, data: Buffer) -> RowValue:
        return RowValue(super().load(data))
