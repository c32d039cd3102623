"""Says what is special about a witness. A fact counts only if the queries agree once it is undone."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

from sqljury.core.compare.result import Result
from sqljury.core.diagnose.witness.data import (
    Data,
    WitnessRow,
    is_child,
    with_cell,
    with_own_keys,
    with_parent,
    with_row,
)
from sqljury.core.diagnose.witness.foreign_keys import Field, Link
from sqljury.core.diagnose.witness.inputs import QueryInputs
from sqljury.core.diagnose.witness.samples import TableSample
from sqljury.core.diagnose.witness.tester import GoldsAndAnswer, Tester
from sqljury.core.diagnose.witness.values import unused
from sqljury.core.domain.cells import contrasted, quoted
from sqljury.core.domain.table import Row
from sqljury.core.messages import Message, Words, listed, msg, plural

_NUMBERS = {2: msg("two"), 3: msg("three"), 4: msg("four"), 5: msg("five")}
_MOST_CELLS = 4
_MOST_FACTS = 2
_MOST_ALTERNATIVES = 6


class _Fact(NamedTuple):
    sample: TableSample
    places: list[int]  # the rows that it is about
    trait: Message  # a relative clause: "whose city is NULL"
    is_name: bool = False  # as in "named 'Aoi'", which comes before any other trait

    @property
    def phrase(self) -> Message:
        return msg("{rows} {trait}", rows=_rows(self.sample, len(self.places)), trait=self.trait)


def explain(tester: Tester, data: Data, results: GoldsAndAnswer) -> Message:
    """The sentence of a witness: its most telling facts, and how the two results differ."""
    inputs, outcome = tester.inputs, _difference(results.golds[0], results.answer)
    if results.drops_ties:
        return msg("With a tie, which the answer's ROW_NUMBER cuts, {outcome}.", outcome=outcome)
    one_sided = [field for field in inputs.one_sided if not field.is_key and not _is_a_reference(inputs, field)]
    kinds = [
        chain(_repeats(tester, data), _nulls(tester, data)),
        chain(_childless(tester, data), _cells(tester, data, inputs.disputed)),
        _siblings(tester, data),
        _cells(tester, data, [field for field in one_sided if field not in inputs.disputed]),
    ]
    for facts in kinds:
        if found := sorted(islice(facts, _MOST_FACTS), key=lambda fact: not fact.is_name):
            return msg("With {facts}, {outcome}.", facts=_together(found), outcome=outcome)
    for sample in inputs.read:
        if (count := len(data[sample])) > 1 and count in inputs.thresholds:
            return msg("With exactly {rows}, {outcome}.", rows=_rows(sample, count), outcome=outcome)
    size = sum(map(len, data.values()))
    return plural(
        size, "On a database of {count} row, {outcome}.", "On a database of {count} rows, {outcome}.", outcome=outcome
    )


def _together(facts: list[_Fact]) -> Words:
    match facts:
        case [one, other] if (one.sample, one.places) == (other.sample, other.places):
            if one.is_name:
                return msg("{rows} {trait}", rows=one.phrase, trait=other.trait)
            return one._replace(trait=msg("{trait} and {other}", trait=one.trait, other=other.trait)).phrase
    return listed(list(dict.fromkeys(fact.phrase for fact in facts)))


def _nulls(tester: Tester, data: Data) -> Iterator[_Fact]:
    inputs = tester.inputs
    for field in inputs.named:
        if not (places := _places(data, field).get(None)):
            continue
        filled, link = data, inputs.link_of(field)
        for index in places:
            if link and field.column in dict(link.key):
                for parent in data[link.parent][:1]:
                    row = with_parent(link, filled[field.sample][index].values, parent.values)
                    filled = with_row(inputs, filled, field.sample, index, row)
            else:
                filled = with_cell(inputs, filled, field, index, unused(inputs.root(field), _places(filled, field)))
        if tester.agree(filled):
            is_new = field.sample.is_never_null(field.column)
            yield _having(field, places, msg("NULL (none is today)") if is_new else "NULL")


def _repeats(tester: Tester, data: Data) -> Iterator[_Fact]:
    inputs = tester.inputs
    for field in inputs.named:
        if inputs.link_of(field):
            continue
        is_rarely_shared = len(field.sample.values[field.column]) >= 0.8 * len(field.sample.rows)
        for value, places in _places(data, field).items():
            # Rows that must pass a filter share a value, which is nothing special unless it is a name.
            is_filtered = field in inputs.boundaries and not (is_rarely_shared and isinstance(value, str))
            if value is None or len(places) < 2 or is_filtered:
                continue
            apart = data
            for index in places[1:]:
                apart = with_cell(inputs, apart, field, index, unused(field, _places(apart, field)))
            # A repeat that is rare, or that only one query can see, is the cause even where it alone makes a row.
            if tester.agree(apart, on_nothing=is_rarely_shared or field in inputs.one_sided):
                if field.name.lower() == "name":
                    yield _Fact(field.sample, places, msg("named {name}", name=quoted(value)), is_name=True)
                else:
                    trait = msg("with the same {column} ({value})", column=field.name, value=quoted(value))
                    yield _Fact(field.sample, places, trait)


def _childless(tester: Tester, data: Data) -> Iterator[_Fact]:
    inputs = tester.inputs
    for link in inputs.links:
        if link.child not in inputs.read or link.parent not in inputs.read or not _is_joined(inputs, link):
            continue
        children = list(data[link.child])
        parents = [entry.values for entry in data[link.parent]]
        places = [n for n, row in enumerate(parents) if not any(is_child(link, c.values, row) for c in children)]
        for index in places:
            child = with_parent(link, children[0].values, parents[index])
            if row := with_own_keys(inputs, link.child, child, children):
                children.append(WitnessRow(row, row))
        if places and tester.agree(data | {link.child: children}):
            yield _Fact(link.parent, places, _unreferenced(inputs, link))


def _siblings(tester: Tester, data: Data) -> Iterator[_Fact]:
    inputs = tester.inputs
    for link in inputs.links:
        own = [Field(link.child, column) for column, _ in link.key]
        if not all(field in inputs.named and inputs.root(field) not in inputs.boundaries for field in own):
            continue
        for parent, _ in data[link.parent]:
            places = [n for n, child in enumerate(data[link.child]) if is_child(link, child.values, parent)]
            if len(places) < 2:
                continue
            apart = data
            for index in places[1:]:
                row = list(parent)
                for column in inputs.varied[link.parent]:
                    field = Field(link.parent, column)
                    if field not in inputs.boundaries:
                        row[column] = unused(field, _places(apart, field))
                if twin := with_own_keys(inputs, link.parent, tuple(row), apart[link.parent]):
                    apart = apart | {link.parent: [*apart[link.parent], WitnessRow(twin, twin)]}
                    moved = with_parent(link, apart[link.child][index].values, twin)
                    apart = with_row(inputs, apart, link.child, index, moved)
            if tester.agree(apart):
                columns = listed([field.name for field in own])
                yield _Fact(link.child, places, msg("with the same {columns}", columns=columns))


def _cells(tester: Tester, data: Data, fields: list[Field]) -> Iterator[_Fact]:
    """Values that make the queries differ. One that no query mentions is told beside one on which they agree."""
    inputs = tester.inputs
    for field in fields:
        root, present = inputs.root(field), _places(data, field)
        near = list(dict.fromkeys(inputs.boundaries.get(root, [])))
        null = [None] if root.sample.has_null[root.column] else []
        options = [*near[:4], *null, unused(root, [*present, *near]), *present]
        for value, places in present.items():
            for other in [other for other in dict.fromkeys(options + near) if other != value][:_MOST_ALTERNATIVES]:
                changed = data
                for index in places:
                    changed = with_cell(inputs, changed, field, index, other)
                if tester.agree(changed):
                    if value is None or inputs.is_a_constant(field, value):
                        yield _having(field, places, quoted(value))
                    else:
                        yield from islice(_constants(inputs, data, field.sample, places), 1)
                        yield _Fact(field.sample, places, _rather_than(field, value, other))
                    break


def _constants(inputs: QueryInputs, data: Data, sample: TableSample, places: list[int]) -> Iterator[_Fact]:
    """What else in these rows only one query asks for, such as a name where the other asks for a code."""
    for field in inputs.disputed:
        if field.sample is sample and field in inputs.one_sided:
            for value, rows in _places(data, field).items():
                if rows == places and inputs.is_a_constant(field, value):
                    yield _having(field, places, quoted(value))


def _places(data: Data, field: Field) -> dict[Any, list[int]]:
    places: dict[Any, list[int]] = {}
    for index, entry in enumerate(data[field.sample]):
        places.setdefault(entry.values[field.column], []).append(index)
    return places


def _having(field: Field, places: list[int], value: Words) -> _Fact:
    return _Fact(field.sample, places, msg("whose {column} is {value}", column=field.name, value=value))


def _rather_than(field: Field, value: Any, other: Any) -> Message:
    if other is None:
        return msg("whose {column} is not NULL", column=field.name)
    value, other = contrasted(value, other)
    return msg("whose {column} is {value} rather than {other}", column=field.name, value=value, other=other)


def _is_a_reference(inputs: QueryInputs, field: Field) -> bool:
    return any(field.column in dict(link.key) for link in inputs.links_from[field.sample])


def _is_the_only_link(inputs: QueryInputs, link: Link) -> bool:
    return sum(other.parent is link.parent for other in inputs.links_from[link.child]) == 1


def _is_joined(inputs: QueryInputs, link: Link) -> bool:
    """Whether the queries use the link. Of several between two tables, only those that a query names count."""
    return _is_the_only_link(inputs, link) or Field(link.child, link.key[0][0]) in inputs.named


def _unreferenced(inputs: QueryInputs, link: Link) -> Message:
    if _is_the_only_link(inputs, link):
        return msg("that no row in {table} refers to", table=link.child.info.name)
    columns = listed([Field(link.child, own).name for own, _ in link.key])
    return msg("that no row in {table} refers to by {columns}", table=link.child.info.name, columns=columns)


def _rows(sample: TableSample, count: int) -> Message:
    name, number = sample.info.name, _NUMBERS.get(count, count)
    if count == 1:
        return msg("a row in {table}", table=name)
    if name.isascii() and name.endswith("s") and not name.endswith(("ss", "us", "is")):
        # NOTE: The table's name is an English plural, as in "two customers". It means "{number} rows in {table}".
        return msg("{number} {table}", number=number, table=name)
    return msg("{number} rows in {table}", number=number, table=name)


def _difference(gold: Result, answer: Result) -> Message:
    """How the two results differ, in a few words."""
    if len(gold) != len(answer):
        rows = plural(len(gold), "{count} row", "{count} rows")
        if not answer:
            return msg("the gold gives {rows} and this answer none", rows=rows)
        return msg("the gold gives {rows} and this answer {n}", rows=rows if gold else msg("no rows"), n=len(answer))
    # The answer may have its columns in another order, or more of them.
    missing, spare = [], list(range(len(answer)))
    for index, row in enumerate(gold.rows):
        twin = next((n for n in spare if Counter(row) <= Counter(answer.rows[n])), None)
        if twin is None:
            missing.append(index)
        else:
            spare.remove(twin)
    if not missing:
        if gold.bag == answer.bag:
            return msg("the gold and this answer give their rows in different orders")
        return msg("the gold and this answer arrange the same values differently")
    nearest = max(spare, key=lambda n: len(set(gold.rows[missing[0]]) & set(answer.rows[n])))
    ours, theirs = gold.table.rows[missing[0]], answer.table.rows[nearest]
    is_one_cell = len(ours) == len(theirs) == 1
    one, other = contrasted(ours[0], theirs[0]) if is_one_cell else (_row(ours, theirs), _row(theirs, ours))
    if len(gold) == 1:
        return msg("the gold gives {gold} and this answer {answer}", gold=one, answer=other)
    return msg("the gold has {gold} where this answer has {answer}", gold=one, answer=other)


def _row(row: Row, other: Row) -> str:
    """A few of the row's cells: the first, and then by preference those that the other row lacks."""
    lacking = Counter(map(quoted, row)) - Counter(map(quoted, other))
    kept = sorted(range(len(row)), key=lambda n: n > 0 and (quoted(row[n]) not in lacking))[:_MOST_CELLS]
    cells = [quoted(value) if n in kept else "…" for n, value in enumerate(row) if n in kept or n - 1 in kept]
    return cells[0] if len(row) == 1 else f"({', '.join(cells)})"
