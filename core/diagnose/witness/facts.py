"""What is special about a witness. A fact counts only if the queries agree once it is undone."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

from sqljury.core.diagnose.witness.bench import Bench
from sqljury.core.diagnose.witness.data import Data, Entry, adopted, is_child, with_cell, with_own_keys, with_row
from sqljury.core.diagnose.witness.links import Field, Link
from sqljury.core.diagnose.witness.plan import Plan
from sqljury.core.diagnose.witness.stock import Stock
from sqljury.core.diagnose.witness.values import unused
from sqljury.core.domain.cells import listed, quoted

_NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_MOST_FACTS = 2
_MOST_ALTERNATIVES = 5


class _Fact(NamedTuple):
    rows: str  # "two customers"
    trait: str  # "named 'Aoi'"
    undone: Iterable[Data]  # the witness without it, in one or more ways
    test: Callable[[Iterable[bool]], bool] = any
    about: object = None  # equal for facts about the very same rows


def circumstances(bench: Bench, data: Data) -> str:
    """The words after "With". The kinds of fact are tried from the most telling down."""
    plan = bench.plan
    one_sided = [field for field in plan.one_sided if not field.is_key and not _is_a_reference(plan, field)]
    filtered = [field for root, field in plan.by_root.items() if root in plan.boundaries]
    kinds = [
        chain(_repeats(plan, data), _nulls(plan, data)),
        chain(_childless(plan, data), _cells(plan, data, plan.disputed)),
        _siblings(plan, data),
        _on_the_line(plan, data, filtered),
        _cells(plan, data, one_sided),
        _cells(plan, data, filtered),
        _cells(plan, data, [field for field in plan.named if not field.is_key and not _is_a_reference(plan, field)]),
    ]
    for facts in kinds:
        needed = (fact for fact in facts if not bench.is_late and fact.test(map(bench.agree, fact.undone)))
        match list(islice(needed, _MOST_FACTS)):
            case [one, other] if one.about and one.about == other.about:
                return f"{one.rows} {one.trait} and {other.trait}"
            case [*found] if found:
                return " and ".join(dict.fromkeys(f"{fact.rows} {fact.trait}" for fact in found))
    return "just " + listed([_rows(stock, len(data[stock])) for stock in plan.read], most=4)


def _nulls(plan: Plan, data: Data) -> Iterator[_Fact]:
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
        fact = _having(field, None, places, [filled])
        yield fact._replace(trait=f"{fact.trait} (none is today)") if field.stock.is_never_null(field.column) else fact


def _repeats(plan: Plan, data: Data) -> Iterator[_Fact]:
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
            yield _Fact(_rows(field.stock, len(places)), trait, [apart], about=(field.stock, places))


def _childless(plan: Plan, data: Data) -> Iterator[_Fact]:
    for link in plan.links:
        if link.child not in plan.read or link.parent not in plan.read or not _is_joined(plan, link):
            continue
        children = list(data[link.child])
        parents = [entry.values for entry in data[link.parent]]
        places = [n for n, row in enumerate(parents) if not any(is_child(link, c.values, row) for c in children)]
        for index in places:
            if row := with_own_keys(plan, link.child, adopted(link, children[0].values, parents[index]), children):
                children.append(Entry(row, row))
        if places:
            trait = f"that no row in {link.child.info.name} refers to{_through(plan, link)}"
            yield _Fact(
                _rows(link.parent, len(places)), trait, [data | {link.child: children}], about=(link.parent, places)
            )


def _siblings(plan: Plan, data: Data) -> Iterator[_Fact]:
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
            names = listed([field.name for field in own])
            yield _Fact(_rows(link.child, len(places)), f"with the same {names}", [apart], about=(link.child, places))


def _on_the_line(plan: Plan, data: Data, fields: list[Field]) -> Iterator[_Fact]:
    """Values for which none of their neighbours will do."""
    for field in fields:
        near = list(dict.fromkeys(plan.boundaries[plan.root(field)]))
        for value, places in _places(data, field).items():
            if value in near and len(near) > 2:
                others = [other for other in near if other != value]
                yield _having(field, value, places, _replaced(plan, data, field, places, others))._replace(test=all)


def _cells(plan: Plan, data: Data, fields: list[Field]) -> Iterator[_Fact]:
    for field in fields:
        root, present = plan.root(field), _places(data, field)
        near = plan.boundaries.get(root, [])
        options = [*near[:1], unused(root, [*present, *near, *root.stock.values[root.column][:3]]), *present, *near]
        options[2:2] = [None] * root.stock.has_null[root.column]
        for value, places in present.items():
            others = [other for other in dict.fromkeys(options) if other != value]
            yield _having(field, value, places, _replaced(plan, data, field, places, others))


def _replaced(plan: Plan, data: Data, field: Field, places: list[int], values: list[Any]) -> Iterator[Data]:
    for value in values[:_MOST_ALTERNATIVES]:
        changed = data
        for index in places:
            changed = with_cell(plan, changed, field, index, value)
        yield changed


def _places(data: Data, field: Field) -> dict[Any, list[int]]:
    places: dict[Any, list[int]] = {}
    for index, entry in enumerate(data[field.stock]):
        places.setdefault(entry.values[field.column], []).append(index)
    return places


def _having(field: Field, value: Any, places: list[int], undone: Iterable[Data]) -> _Fact:
    words = "named" if _is_name(field) and value is not None else f"whose {field.name} is"
    return _Fact(_rows(field.stock, len(places)), f"{words} {quoted(value)}", undone, about=(field.stock, places))


def _is_a_reference(plan: Plan, field: Field) -> bool:
    return any(field.column in dict(link.key) for link in plan.links_from[field.stock])


def _is_joined(plan: Plan, link: Link) -> bool:
    """Of several links between two tables, only those that a query names matter."""
    twins = [other for other in plan.links_from[link.child] if other.parent is link.parent]
    return len(twins) == 1 or Field(link.child, link.key[0][0]) in plan.named


def _is_name(field: Field) -> bool:
    return field.name.lower() == "name"


def _through(plan: Plan, link: Link) -> str:
    if sum(other.parent is link.parent for other in plan.links_from[link.child]) == 1:
        return ""
    return " by " + listed([Field(link.child, own).name for own, _ in link.key])


def _rows(stock: Stock, count: int) -> str:
    name = stock.info.name
    if count == 1:
        return f"a row in {name}"
    number = _NUMBERS[count] if count < len(_NUMBERS) else str(count)
    is_plural = name.isascii() and name.endswith("s") and not name.endswith(("ss", "us", "is"))
    return f"{number} {name}" if is_plural else f"{number} rows in {name}"
