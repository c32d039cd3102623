"""Reads PostgreSQL's dates that Python lacks, such as the 'infinity' that ends a history table's current row."""

from typing import Any

import psycopg
from psycopg.abc import Buffer
from psycopg.types.datetime import DateLoader, TimestampLoader, TimestamptzLoader


def read_odd_dates_as_text(connection: psycopg.Connection[Any]) -> None:
    loaders: dict[str, Any] = {"date": DateLoader, "timestamp": TimestampLoader, "timestamptz": TimestamptzLoader}
    for name, loader in loaders.items():
        connection.adapters.register_loader(name, type(loader.__name__, (_OrText, loader), {}))


class _OrText:
    def load(self, data: Buffer) -> Any:
        try:
            return super().load(data)  # type: ignore[misc]
        except psycopg.DataError:
            return bytes(data).decode()
