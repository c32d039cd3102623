"""What is special about a witness. A fact counts only if the queries agree once it is undone."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

from sqljury.core.diagnose.witness.bench import Bench
from sqljury.core.diagnose.witness.data import Data, Entry, adopted, is_child, with_cell, with_own_keys, with_row
from sqljury.core.diagnose.witness.links import Field, Link
from sqljury.core.diagnose.witness.plan import Plan
from sqljury.core.diagnose.witness.stock import Stock
from sqljury.core.diagnose.witness.values import unused
from sqljury.core.domain.cells import contrasted, quoted
from sqljury.core.messages import Message, Words, listed, msg, plural

_NUMBERS = {2: msg("two"), 3: msg("three"), 4: msg("four"), 5: msg("five")}
_MOST_FACTS = 2
_MOST_ALTERNATIVES = 6


class _Fact(NamedTuple):
    stock: Stock
    places: list[int]  # the rows that it is about
    trait: Message  # a relative clause: "whose city is NULL"
    is_name: bool = False  # as in "named 'Aoi'", which comes before any other trait

    @property
    def phrase(self) -> Message:
        return msg("{rows} {trait}", rows=_rows(self.stock, len(self.places)), trait=self.trait)


def explain(bench: Bench, data: Data, outcome: Message) -> Message:
    """The sentence of a witness: its most telling facts, and then the `outcome` that they lead to."""
    plan = bench.plan
    one_sided = [field for field in plan.one_sided if not field.is_key and not _is_a_reference(plan, field)]
    kinds = [
        chain(_repeats(bench, data), _nulls(bench, data)),
        chain(_childless(bench, data), _cells(bench, data, plan.disputed)),
        _siblings(bench, data),
        _cells(bench, data, [field for field in one_sided if field not in plan.disputed]),
    ]
    for facts in kinds:
        if found := sorted(islice(facts, _MOST_FACTS), key=lambda fact: not fact.is_name):
            return msg("With {facts}, {outcome}.", facts=_together(found), outcome=outcome)
    size = sum(map(len, data.values()))
    return plural(
        size, "On a database of {count} row, {outcome}.", "On a database of {count} rows, {outcome}.", outcome=outcome
    )


def _together(facts: list[_Fact]) -> Words:
    match facts:
        case [one, other] if (one.stock, one.places) == (other.stock, other.places):
            if one.is_name:
                return msg("{rows} {trait}", rows=one.phrase, trait=other.trait)
            return one._replace(trait=msg("{trait} and {other}", trait=one.trait, other=other.trait)).phrase
    return listed(list(dict.fromkeys(fact.phrase for fact in facts)))


def _nulls(bench: Bench, data: Data) -> Iterator[_Fact]:
    plan = bench.plan
    for field in plan.named:
        if not (places := _places(data, field).get(None)):
            continue
        filled, link = data, plan.link_of(field)
        for index in places:
            if link and field.column in dict(link.key):
                for parent in data[link.parent][:1]:
                    row = adopted(link, filled[field.stock][index].values, parent.values)
                    filled = with_row(plan, filled, field.stock, index, row)
            else:
                filled = with_cell(plan, filled, field, index, unused(plan.root(field), _places(filled, field)))
        if bench.agree(filled):
            is_new = field.stock.is_never_null(field.column)
            yield _having(field, places, msg("NULL (none is today)") if is_new else "NULL")


def _repeats(bench: Bench, data: Data) -> Iterator[_Fact]:
    plan = bench.plan
    for field in plan.named:
        if plan.link_of(field):
            continue
        is_rarely_shared = len(field.stock.values[field.column]) >= 0.8 * len(field.stock.rows)
        for value, places in _places(data, field).items():
            # Rows that must pass a filter share a value, which is nothing special unless it is a name.
            is_filtered = field in plan.boundaries and not (is_rarely_shared and isinstance(value, str))
            if value is None or len(places) < 2 or is_filtered:
                continue
            apart = data
            for index in places[1:]:
                apart = with_cell(plan, apart, field, index, unused(field, _places(apart, field)))
            # A repeat that is rare, or that only one query can see, is the cause even where it alone makes a row.
            if bench.agree(apart, on_nothing=is_rarely_shared or field in plan.one_sided):
                if field.name.lower() == "name":
                    yield _Fact(field.stock, places, msg("named {name}", name=quoted(value)), is_name=True)
                else:
                    trait = msg("with the same {column} ({value})", column=field.name, value=quoted(value))
                    yield _Fact(field.stock, places, trait)


def _childless(bench: Bench, data: Data) -> Iterator[_Fact]:
    plan = bench.plan
    for link in plan.links:
        if link.child not in plan.read or link.parent not in plan.read or not _is_joined(plan, link):
            continue
        children = list(data[link.child])
        parents = [entry.values for entry in data[link.parent]]
        places = [n for n, row in enumerate(parents) if not any(is_child(link, c.values, row) for c in children)]
        for index in places:
            if row := with_own_keys(plan, link.child, adopted(link, children[0].values, parents[index]), children):
                children.append(Entry(row, row))
        if places and bench.agree(data | {link.child: children}):
            yield _Fact(link.parent, places, _unreferenced(plan, link))


def _siblings(bench: Bench, data: Data) -> Iterator[_Fact]:
    plan = bench.plan
    for link in plan.links:
        own = [Field(link.child, column) for column, _ in link.key]
        if not all(field in plan.named and plan.root(field) not in plan.boundaries for field in own):
            continue
        for parent, _ in data[link.parent]:
            places = [n for n, child in enumerate(data[link.child]) if is_child(link, child.values, parent)]
            if len(places) < 2:
                continue
            apart = data
            for index in places[1:]:
                row = list(parent)
                for column in plan.varied[link.parent]:
                    field = Field(link.parent, column)
                    if field not in plan.boundaries:
                        row[column] = unused(field, _places(apart, field))
                if twin := with_own_keys(plan, link.parent, tuple(row), apart[link.parent]):
                    apart = apart | {link.parent: [*apart[link.parent], Entry(twin, twin)]}
                    apart = with_row(
                        plan, apart, link.child, index, adopted(link, apart[link.child][index].values, twin)
                    )
            if bench.agree(apart):
                columns = listed([field.name for field in own])
                yield _Fact(link.child, places, msg("with the same {columns}", columns=columns))


def _cells(bench: Bench, data: Data, fields: list[Field]) -> Iterator[_Fact]:
    """Values that make the queries differ. One that no query mentions is told beside one on which they agree."""
    plan = bench.plan
    for field in fields:
        root, present = plan.root(field), _places(data, field)
        near = list(dict.fromkeys(plan.boundaries.get(root, [])))
        null = [None] if root.stock.has_null[root.column] else []
        options = [*near[:4], *null, unused(root, [*present, *near]), *present]
        for value, places in present.items():
            for other in [other for other in dict.fromkeys(options + near) if other != value][:_MOST_ALTERNATIVES]:
                changed = data
                for index in places:
                    changed = with_cell(plan, changed, field, index, other)
                if bench.agree(changed):
                    if value is None or plan.is_a_constant(field, value):
                        yield _having(field, places, quoted(value))
                    else:
                        yield from islice(_constants(plan, data, field.stock, places), 1)
                        yield _Fact(field.stock, places, _rather_than(field, value, other))
                    break


def _constants(plan: Plan, data: Data, stock: Stock, places: list[int]) -> Iterator[_Fact]:
    """What else in these rows only one query asks for, such as a name where the other asks for a code."""
    for field in plan.disputed:
        if field.stock is stock and field in plan.one_sided:
            for value, rows in _places(data, field).items():
                if rows == places and plan.is_a_constant(field, value):
                    yield _having(field, places, quoted(value))


def _places(data: Data, field: Field) -> dict[Any, list[int]]:
    places: dict[Any, list[int]] = {}
    for index, entry in enumerate(data[field.stock]):
        places.setdefault(entry.values[field.column], []).append(index)
    return places


def _having(field: Field, places: list[int], value: Words) -> _Fact:
    return _Fact(field.stock, places, msg("whose {column} is {value}", column=field.name, value=value))


def _rather_than(field: Field, value: Any, other: Any) -> Message:
    if other is None:
        return msg("whose {column} is not NULL", column=field.name)
    value, other = contrasted(value, other)
    return msg("whose {column} is {value} rather than {other}", column=field.name, value=value, other=other)


def _is_a_reference(plan: Plan, field: Field) -> bool:
    return any(field.column in dict(link.key) for link in plan.links_from[field.stock])


def _is_the_only_link(plan: Plan, link: Link) -> bool:
    return sum(other.parent is link.parent for other in plan.links_from[link.child]) == 1


def _is_joined(plan: Plan, link: Link) -> bool:
    """Whether the queries use the link. Of several between two tables, only those that a query names count."""
    return _is_the_only_link(plan, link) or Field(link.child, link.key[0][0]) in plan.named


def _unreferenced(plan: Plan, link: Link) -> Message:
    if _is_the_only_link(plan, link):
        return msg("that no row in {table} refers to", table=link.child.info.name)
    columns = listed([Field(link.child, own).name for own, _ in link.key])
    return msg("that no row in {table} refers to by {columns}", table=link.child.info.name, columns=columns)


def _rows(stock: Stock, count: int) -> Message:
    name, number = stock.info.name, _NUMBERS.get(count, count)
    if count == 1:
        return msg("a row in {table}", table=name)
    if name.isascii() and name.endswith("s") and not name.endswith(("ss", "us", "is")):
        # NOTE: The table's name is an English plural, as in "two customers". It means "{number} rows in {table}".
        return msg("{number} {table}", number=number, table=name)
    return msg("{number} rows in {table}", number=number, table=name)
