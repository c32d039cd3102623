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
from sqljury.core.domain.cells import contrasted, counted, quoted
from sqljury.core.messages import listed

_NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_MOST_FACTS = 2
_MOST_ALTERNATIVES = 6


class _Fact(NamedTuple):
    rows: str  # "two customers"
    trait: str  # "named 'Aoi'"
    about: tuple[Stock, list[int]]  # which rows those are


def circumstances(bench: Bench, data: Data) -> str:
    """The opening of a sentence. The kinds of fact are tried from the most telling down."""
    plan = bench.plan
    one_sided = [field for field in plan.one_sided if not field.is_key and not _is_a_reference(plan, field)]
    kinds = [
        chain(_repeats(bench, data), _nulls(bench, data)),
        chain(_childless(bench, data), _cells(bench, data, plan.disputed)),
        _siblings(bench, data),
        _cells(bench, data, [field for field in one_sided if field not in plan.disputed]),
    ]
    for facts in kinds:
        match sorted(islice(facts, _MOST_FACTS), key=lambda fact: not fact.trait.startswith("named")):
            case [one, other] if one.about == other.about:
                return f"With {one.rows} {one.trait}{' ' if one.trait.startswith('named') else ' and '}{other.trait}"
            case [*found] if found:
                return "With " + " and ".join(dict.fromkeys(f"{fact.rows} {fact.trait}" for fact in found))
    return f"On a database of {counted(sum(map(len, data.values())), 'row')}"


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
            yield _having(field, places, "NULL (none is today)" if field.stock.is_never_null(field.column) else "NULL")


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
            trait = f"named {quoted(value)}" if _is_name(field) else f"with the same {field.name} ({quoted(value)})"
            # A repeat that is rare, or that only one query can see, is the cause even where it alone makes a row.
            if bench.agree(apart, on_nothing=is_rarely_shared or field in plan.one_sided):
                yield _fact(field.stock, places, trait)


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
            yield _fact(link.parent, places, f"that no row in {link.child.info.name} refers to{_through(plan, link)}")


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
                yield _fact(link.child, places, f"with the same {listed([field.name for field in own])}")


def _cells(bench: Bench, data: Data, fields: list[Field]) -> Iterator[_Fact]:
    """A value that no query mentions means something only beside one on which they agree."""
    plan = bench.plan
    for field in fields:
        root, present = plan.root(field), _places(data, field)
        near = list(dict.fromkeys(plan.boundaries.get(root, [])))
        options = [*near[:4], *[None] * root.stock.has_null[root.column], unused(root, [*present, *near]), *present]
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
                        apart = "not NULL" if other is None else " rather than ".join(contrasted(value, other))
                        yield _having(field, places, apart)
                    break


def _constants(plan: Plan, data: Data, stock: Stock, places: list[int]) -> Iterator[_Fact]:
    """What else in these rows only one query asks for: it takes a name where the other takes a code, say."""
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


def _having(field: Field, places: list[int], value: str) -> _Fact:
    return _fact(field.stock, places, f"whose {field.name} is {value}")


def _fact(stock: Stock, places: list[int], trait: str) -> _Fact:
    return _Fact(_rows(stock, len(places)), trait, (stock, places))


def _is_a_reference(plan: Plan, field: Field) -> bool:
    return any(field.column in dict(link.key) for link in plan.links_from[field.stock])


def _is_the_only_link(plan: Plan, link: Link) -> bool:
    return sum(other.parent is link.parent for other in plan.links_from[link.child]) == 1


def _is_joined(plan: Plan, link: Link) -> bool:
    """Of several links between two tables, only those that a query names matter."""
    return _is_the_only_link(plan, link) or Field(link.child, link.key[0][0]) in plan.named


def _is_name(field: Field) -> bool:
    return field.name.lower() == "name"


def _through(plan: Plan, link: Link) -> str:
    if _is_the_only_link(plan, link):
        return ""
    return f" by {listed([Field(link.child, own).name for own, _ in link.key])}"


def _rows(stock: Stock, count: int) -> str:
    name = stock.info.name
    if count == 1:
        return f"a row in {name}"
    number = _NUMBERS[count] if count < len(_NUMBERS) else str(count)
    is_plural = name.isascii() and name.endswith("s") and not name.endswith(("ss", "us", "is"))
    return f"{number} {name}" if is_plural else f"{number} rows in {name}"
