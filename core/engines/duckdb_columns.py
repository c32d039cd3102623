"""Fetches a long DuckDB result whole and by column, which is several times as fast as by row."""

from datetime import date

import duckdb
import numpy as np

from sqljury.core.domain.table import ByColumn
from sqljury.core.domain.vector import Array, Vector

# NumPy holds these types as the driver gives them by row.
_PLAIN = {"boolean", "tinyint", "smallint", "integer", "bigint", "double", "varchar", "date"}


def can_fetch(cursor: duckdb.DuckDBPyConnection) -> bool:
    return all(column[1].id in _PLAIN for column in cursor.description)


def fetch(cursor: duckdb.DuckDBPyConnection) -> ByColumn | None:
    """Returns the rows, or None if a date is one that Python cannot hold. Either way the result is used up."""
    try:
        arrays = list(cursor.fetchnumpy().values())
    except duckdb.ConversionException:
        return None
    columns = []
    while arrays:
        array = arrays.pop(0)  # so that it is freed once it is read
        column = _days(array) if array.dtype.kind == "M" else Vector.of_array(array)
        if column is None:
            return None
        columns.append(column)
    return ByColumn(*columns)


def _days(moments: Array) -> Vector | None:
    numbers = Vector.of_array(moments.astype("datetime64[D]").view(np.int64))
    epoch = date(1970, 1, 1).toordinal()
    try:
        return numbers.mapped(lambda days: None if days is None else date.fromordinal(epoch + days))
    except ValueError:
        return None
