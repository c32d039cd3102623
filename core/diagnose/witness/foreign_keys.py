"""Finds the links between tables: declared foreign keys, those that the data implies, and copied columns."""

from collections.abc import Iterator
from typing import NamedTuple

from sqljury.core.diagnose.witness.samples import Catalog, TableSample
from sqljury.core.domain.table import Row
from sqljury.core.engines.base import identifier
from sqljury.core.sql.dialects import dialect_named

_ROWS_CHECKED = 500
_ENOUGH_ROWS = 5
_MOST_CATEGORIES = 12

Pairs = tuple[tuple[int, int], ...]  # a child's column, and the parent's column that it equals


class Field(NamedTuple):
    sample: TableSample
    column: int

    @property
    def name(self) -> str:
        return self.sample.info.columns[self.column].name

    @property
    def is_key(self) -> bool:
        return (self.column,) in self.sample.keys

    @property
    def is_category(self) -> bool:
        return len(self.sample.values[self.column]) <= _MOST_CATEGORIES


class Link(NamedTuple):
    child: TableSample
    parent: TableSample
    key: Pairs
    pairs: Pairs  # the key, and then the columns that the child always copies from its parent

    def key_of_child(self, row: Row) -> Row:
        return tuple([row[own] for own, _ in self.key]) if self.key[1:] else (row[self.key[0][0]],)

    def key_of_parent(self, row: Row) -> Row:
        return tuple([row[other] for _, other in self.key]) if self.key[1:] else (row[self.key[0][1]],)


def declared_links(catalog: Catalog, child: TableSample) -> Iterator[Link]:
    for key in child.info.foreign_keys:
        parent = catalog.find(key.table, child.info.namespace)
        if parent and not parent.info.is_view and all(name.lower() in parent.names for name in key.references):
            pairs = tuple(
                (child.names.index(own.lower()), parent.names.index(other.lower()))
                for own, other in zip(key.columns, key.references, strict=True)
            )
            yield _link(catalog, child, parent, pairs)


def implied_link(catalog: Catalog, child: Field, parent: Field) -> Link | None:
    """The link behind a join, if the real rows keep it though nothing declares it."""
    if child == parent or not parent.sample.never_repeats(parent.column):
        return None
    is_same_type = type(_any_value(child)) is type(_any_value(parent))
    if not is_same_type and not dialect_named(catalog.schema.dialect).loose_types:
        return None
    own, other = identifier(child.name), identifier(parent.name)
    orphans = catalog.read(
        f"SELECT 1 FROM (SELECT {own} FROM {child.sample.sql_name} LIMIT {_ROWS_CHECKED}) AS c"
        f" WHERE c.{own} NOT IN (SELECT {other} FROM {parent.sample.sql_name}) LIMIT 1"
    )
    return None if orphans else _link(catalog, child.sample, parent.sample, ((child.column, parent.column),))


def _any_value(field: Field) -> object:
    return next(iter(field.sample.values[field.column]), None)


def _link(catalog: Catalog, child: TableSample, parent: TableSample, key: Pairs) -> Link:
    """The link, with the columns that the child always copies, as an item's user is always its order's user."""
    alike = [
        (own, other)
        for own, name in enumerate(child.names)
        for other, original in enumerate(parent.names)
        if (name == original or name.endswith(f"_{original}"))
        and own not in dict(key)
        and not Field(child, own).is_key
        and not Field(parent, other).is_key
    ]
    if not alike or child is parent:
        return Link(child, parent, key, key)

    def both(pairs: Pairs | list[tuple[int, int]], between: str) -> list[str]:
        return [f"c.{identifier(child.names[a])}{between}p.{identifier(parent.names[b])}" for a, b in pairs]

    rows = catalog.read(
        f"SELECT {', '.join(both(alike, ', '))} FROM (SELECT * FROM {child.sql_name} LIMIT {_ROWS_CHECKED}) AS c"
        f" JOIN {parent.sql_name} AS p ON {' AND '.join(both(key, ' = '))} LIMIT {_ROWS_CHECKED}"
    )
    if len(rows) < _ENOUGH_ROWS:
        return Link(child, parent, key, key)
    copies = tuple(pair for n, pair in enumerate(alike) if all(row[2 * n] == row[2 * n + 1] for row in rows))
    return Link(child, parent, key, key + copies)
