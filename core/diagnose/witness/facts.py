"""What is special about a witness. A fact counts only if the queries agree once it is undone."""

from collections.abc import Iterator
from itertools import chain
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


class _Fact(NamedTuple):
    words: str
    undone: list[Data]  # the witness without it, in one or more ways


def circumstances(bench: Bench, data: Data) -> str:
    """The words after "With"."""
    plan = bench.plan
    kinds = [
        chain(_nulls(plan, data), _repeats(plan, data), _childless(plan, data)),
        _siblings(plan, data),
        _boundaries(plan, data),
        _single_values(plan, data),
    ]
    for facts in kinds:
        needed = (fact.words for fact in facts if not bench.is_late and all(map(bench.agree, fact.undone)))
        if found := [words for _, words in zip(range(_MOST_FACTS), needed, strict=False)]:
            return ", and ".join(dict.fromkeys(found))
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
        yield _Fact(f"{_rows(field.stock, len(places))} whose {field.name} is NULL", [filled])


def _repeats(plan: Plan, data: Data) -> Iterator[_Fact]:
    for field in plan.named:
        if plan.link_of(field):
            continue
        for value, places in _places(data, field).items():
            # Rows that must pass a filter share its value, which is nothing special.
            if value is None or len(places) < 2 or value in plan.boundaries.get(field, ()):
                continue
            rows = _rows(field.stock, len(places))
            words = f"named {quoted(value)}" if _is_name(field) else f"with the same {field.name} ({quoted(value)})"
            yield _Fact(f"{rows} {words}", [_changed(plan, data, field, places[1:])])


def _childless(plan: Plan, data: Data) -> Iterator[_Fact]:
    for link in plan.links:
        if link.child not in plan.read or link.parent not in plan.read:
            continue
        children = list(data[link.child])
        lonely = [row for row, _ in data[link.parent] if not any(is_child(link, c.values, row) for c in children)]
        for parent in lonely:
            if row := with_own_keys(plan, link.child, adopted(link, children[0].values, parent), children):
                children.append(Entry(row, row))
        if lonely:
            words = f"{_rows(link.parent, len(lonely))} that no row in {link.child.info.name} refers to"
            yield _Fact(words + _through(plan, link), [data | {link.child: children}])


def _siblings(plan: Plan, data: Data) -> Iterator[_Fact]:
    for link in plan.links:
        for parent, _ in data[link.parent] if link.child in plan.read else ():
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
            names = listed([Field(link.child, own).name for own, _ in link.key])
            yield _Fact(f"{_rows(link.child, len(places))} with the same {names}", [apart])


def _boundaries(plan: Plan, data: Data) -> Iterator[_Fact]:
    """A value for which no other of those at the queries' lines will do comes first."""
    facts = []
    for field in plan.named:
        near = plan.boundaries.get(plan.root(field), [])
        for value, places in _places(data, field).items():
            if value in near and not (plan.link_of(field) and plan.root(field).stock in plan.read):
                others = [other for other in dict.fromkeys(near) if other != value][:3]
                undone = [_changed(plan, data, field, places[-1:], avoid=near)]
                moved = [with_cell(plan, data, field, places[-1], other) for other in others]
                facts.append((_having(field, value, len(places)), undone, moved))
    yield from (_Fact(words, moved) for words, _, moved in facts if moved)
    yield from (_Fact(words, undone) for words, undone, _ in facts)


def _single_values(plan: Plan, data: Data) -> Iterator[_Fact]:
    """A value that a filter takes or leaves, such as a status that the answer forgot."""
    for field in plan.named:
        near = plan.boundaries.get(plan.root(field), [])
        for value, places in _places(data, field).items() if near else ():
            if value is not None and value not in near:
                undone = data
                for index in places:
                    undone = with_cell(plan, undone, field, index, near[0])
                yield _Fact(_having(field, value, len(places)), [undone])


def _places(data: Data, field: Field) -> dict[Any, list[int]]:
    places: dict[Any, list[int]] = {}
    for index, entry in enumerate(data[field.stock]):
        places.setdefault(entry.values[field.column], []).append(index)
    return places


def _changed(plan: Plan, data: Data, field: Field, places: list[int], avoid: list[Any] | None = None) -> Data:
    root = plan.root(field)
    for index in places:
        data = with_cell(plan, data, field, index, unused(root, [*_places(data, root), *(avoid or ())]))
    return data


def _having(field: Field, value: Any, count: int) -> str:
    words = "named" if _is_name(field) else f"whose {field.name} is"
    return f"{_rows(field.stock, count)} {words} {quoted(value)}"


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
