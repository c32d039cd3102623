"""Takes a column of lists, rows, structs, maps or JSON apart into plain columns, and puts it together again."""

import json
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from typing import Any, NamedTuple

from sqljury.core.compare.result import Column
from sqljury.core.compare.values import comparable, comparable_column
from sqljury.core.domain.values import RowValue
from sqljury.core.sql.containers import Every, Step

Path = tuple[Step, ...]

_NESTED_TYPES = frozenset({tuple, RowValue, frozenset})  # as they are compared
_DEEPEST_JSON = 50


class Parts(NamedTuple):
    cells: list[Any]  # as the driver gave them, but with JSON text read
    columns: dict[Path, Column]  # the plain values at each place, from every cell
    from_text: bool

    def joined(self, values: Mapping[Path, Sequence[Any]]) -> list[Any]:
        """The cells as they are compared, with other values in place of the columns' own."""
        waiting = {path: iter(found) for path, found in values.items()}
        return [_rebuilt(cell, (), lambda _, path: next(waiting[path])) for cell in self.cells]


def parts(column: Column) -> Parts | None:
    """The column taken apart, or None for a column of plain values."""
    return column.result.columns[column.position].derived(_parts)


def plain_columns(column: Column) -> dict[Path, Column]:
    whole = column.result.columns[column.position]
    return found.columns if (found := parts(whole)) else {(): whole}


def _parts(column: Column) -> Parts | None:
    texts = (value for value in column.values if type(value) is str) if str in column.types else iter(())
    from_text = next(texts, "").startswith(("[", "{"))
    if not from_text and column.types.isdisjoint(_NESTED_TYPES):
        return None
    cells = [row[column.position] for row in column.result.table.rows]
    if from_text:
        cells = [_from_json(cell) if type(cell) is str else cell for cell in cells]
    found: dict[Path, list[Any]] = defaultdict(list)
    for cell in cells:
        _rebuilt(cell, (), lambda value, path: found[path].append(value))
    columns = {}
    for path, values in found.items():
        types = set(map(type, values))
        # JSON does not say which of its fractions came from floating-point arithmetic.
        floating = float in types or (from_text and Decimal in types)
        columns[path] = Column(
            column.result, column.position, comparable_column(tuple(values), types), floating, 0, path
        )
    return Parts(cells, columns, from_text)


def _rebuilt(value: Any, path: Path, plain: Callable[[Any, Path], Any]) -> Any:
    """The value in the form that `comparable` gives, with each plain value in it replaced."""
    if not isinstance(value, (list, tuple, dict)):
        return plain(value, path)
    if isinstance(value, RowValue):
        return RowValue(_rebuilt(item, (*path, n), plain) for n, item in enumerate(value))
    if not isinstance(value, dict):
        path = (*path, Every.ITEM)
        return tuple([_rebuilt(item, path, plain) for item in value])
    if all(type(key) is str for key in value):
        return frozenset((key, _rebuilt(item, (*path, key), plain)) for key, item in value.items())
    return frozenset(
        (_rebuilt(key, (*path, Every.KEY), plain), _rebuilt(item, (*path, Every.ITEM), plain))
        for key, item in value.items()
    )


def _from_json(text: str) -> Any:
    """A JSON array or object as its value. Any other text stays as it is."""
    if not text.startswith(("[", "{")):
        return text
    try:
        value = json.loads(text, parse_float=Decimal, parse_int=_whole, object_pairs_hook=_object)
    except (ValueError, ArithmeticError, RecursionError):
        return text
    return value if _fits(value, _DEEPEST_JSON) else text


def _whole(digits: str) -> Any:
    return comparable(Decimal(digits))


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) < len(pairs):
        raise ValueError("a repeated key would lose a value")
    return found


def _fits(value: Any, depth: int) -> bool:
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return depth > 0 and all(_fits(item, depth - 1) for item in items)
