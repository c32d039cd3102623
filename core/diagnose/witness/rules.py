"""Finds the rules that the real rows follow though nothing declares them, and holds a witness to them.

A row has traits: a cell is NULL, has some category or is out of range, one date is after another, it has no child
of some kind. Its ancestors' cells count as its own. A rule is a trait, or a pair of traits, that no real row has
although chance would have given it to several.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from datetime import date, datetime
from functools import partial
from itertools import combinations, permutations
from typing import Any, NamedTuple

from sqljury.core.diagnose.witness.data import Data, with_row, without_orphans
from sqljury.core.diagnose.witness.foreign_keys import Field, Link
from sqljury.core.diagnose.witness.inputs import QueryInputs
from sqljury.core.diagnose.witness.real_rows import RealRows, spread
from sqljury.core.diagnose.witness.samples import ENOUGH_ROWS, EXPECTED_BY_CHANCE, TableSample
from sqljury.core.diagnose.witness.values import magnitude
from sqljury.core.domain.table import Row

_ROWS_AT_A_LIMIT = 3  # that many rows at the highest value show that it is a limit, and not just the highest so far
_MANY_CHILDREN = 4
_MOST_REPLACEMENTS = 8
_MOST_ORDERED_COLUMNS = 12

_Path = tuple[Link, ...]
_Family = dict[_Path | Link, Any]  # by path, a row and its ancestors; by link, its children
_Trait = tuple[int, Hashable]  # the number of a question, and a row's answer to it


class _Cell(NamedTuple):
    path: _Path
    field: Field


class _Question(NamedTuple):
    answer: Callable[[_Family], Hashable]  # None where it does not apply
    own: tuple[int, ...]  # the row's own columns that it reads
    is_inherited: bool = False  # it reads only ancestors
    is_attested: bool = False  # the many rows of another table bear out its answers


class _Relatives:
    """Looks up a row's ancestors and children."""

    def __init__(self, inputs: QueryInputs, data: Data) -> None:
        self.parents: dict[Link, dict[Row, Row]] = {}
        self.children: dict[Link, dict[Row, list[Row]]] = {}
        for link in inputs.links:
            self.parents[link] = {link.key_of_parent(row): row for row, _ in data[link.parent]}
            self.children[link] = defaultdict(list)
            for row, _ in data[link.child]:
                self.children[link][link.key_of_child(row)].append(row)

    def family(self, row: Row, paths: Sequence[_Path], links: Sequence[Link]) -> _Family:
        family: _Family = {(): row}
        for path in paths:
            child = family[path[:-1]]
            family[path] = child and self.parents[path[-1]].get(path[-1].key_of_child(child))
        for link in links:
            family[link] = self.children[link].get(link.key_of_parent(row), ())
        return family


class _TableRules:
    def __init__(
        self, inputs: QueryInputs, real: RealRows, relatives: _Relatives, sample: TableSample, fields: Collection[Field]
    ) -> None:
        self._paths = list(_paths_from(inputs, sample, ()))
        self._links = [link for link in real.whole if link.parent is sample]
        self._questions = [
            _Question(partial(_has_children, link), (), is_attested=link.child.size >= EXPECTED_BY_CHANCE * sample.size)
            for link in self._links
            if link.child.is_large
        ]
        if sample.is_large:
            self._questions += _questions(inputs, sample, self._paths, self._links, fields)
        families = [relatives.family(row, self._paths, self._links) for row, _ in real.data[sample]]
        for link in self._links:
            for family in families:
                if link.key_of_parent(family[()]) not in real.whole[link]:
                    family[link] = None
        # Each set of rows is a number with a byte for each row, so that & intersects them.
        self._rows: dict[_Trait, int] = {}
        self._asked: list[int] = []
        for number, question in enumerate(self._questions):
            answers = list(map(question.answer, families))
            self._asked.append(int.from_bytes(bytes([answer is not None for answer in answers])))
            for one in set(answers) - {None}:
                self._rows[number, one] = int.from_bytes(bytes([answer == one for answer in answers]))
        self._attested = {
            number
            for number, question in enumerate(self._questions)
            if question.is_attested or self._asked[number].bit_count() >= ENOUGH_ROWS
        }
        self._excluded: dict[_Trait, set[_Trait]] = defaultdict(set)
        for trait, other in combinations(self._rows, 2):
            if trait[0] != other[0] and self._exclude_each_other(trait, other):
                self._excluded[trait].add(other)

    def broken(self, row: Row, relatives: _Relatives) -> list[_Question]:
        """The questions of each rule that the row breaks."""
        family = relatives.family(row, self._paths, self._links)
        traits = {(n, answer) for n, one in enumerate(self._questions) if (answer := one.answer(family)) is not None}
        numbers = [number for number, _ in traits.difference(self._rows) if number in self._attested]
        for trait in traits.intersection(self._excluded):
            for other in self._excluded[trait] & traits:
                numbers += [trait[0], other[0]]
        return [self._questions[n] for n in sorted(numbers)]

    def _exclude_each_other(self, one: _Trait, other: _Trait) -> bool:
        if self._rows[one] & self._rows[other]:
            return False
        if self._questions[one[0]].is_inherited and self._questions[other[0]].is_inherited:
            return False  # one ancestor of many rows would count many times
        asked = self._asked[one[0]] & self._asked[other[0]]
        together = (self._rows[one] & asked).bit_count() * (self._rows[other] & asked).bit_count()
        return together >= EXPECTED_BY_CHANCE * max(asked.bit_count(), 1)


class Rules:
    """The rules about `fields`. Few rows follow many a rule by chance, so only those of a large table count."""

    def __init__(self, inputs: QueryInputs, real: RealRows, fields: Collection[Field]) -> None:
        self._inputs = inputs
        self._tables: dict[TableSample, _TableRules] = {}
        if inputs.has_many_rows:
            relatives = _Relatives(inputs, real.data)
            self._tables = {sample: _TableRules(inputs, real, relatives, sample, fields) for sample in inputs.read}

    def hold(self, data: Data) -> bool:
        return self.without_breaches(data) is data

    def without_breaches(self, data: Data) -> Data:
        """The data without the rows that break a rule, or would once those are gone."""
        if not self._tables:
            return data
        relatives = _Relatives(self._inputs, data)
        for sample, rules in self._tables.items():
            kept = [entry for entry in data[sample] if not rules.broken(entry.values, relatives)]
            if len(kept) < len(data[sample]):
                return self.without_breaches(without_orphans(self._inputs, data | {sample: kept}))
        return data

    def mended(self, data: Data, keeping: Collection[Field] = ()) -> Data:
        """The data with other values where a row breaks a rule: an order made 'returned' gets a return date."""
        for sample in filter(self._tables.__contains__, self._inputs.tables):
            relatives = _Relatives(self._inputs, data)
            for index, (row, real) in enumerate(data[sample]):
                if (better := self._mended_row(sample, row, real, relatives, keeping)) != row:
                    data = with_row(self._inputs, data, sample, index, better)
        return data

    def _mended_row(
        self, sample: TableSample, row: Row, real: Row, relatives: _Relatives, keeping: Collection[Field]
    ) -> Row:
        rules = self._tables[sample]
        broken = rules.broken(row, relatives)
        # A changed cell is the point of the try, so it is the last to give way.
        for n in sorted({n for question in broken for n in question.own}, key=lambda n: (row[n] != real[n], n)):
            field = Field(sample, n)
            if field in keeping or field.is_key or self._inputs.link_of(field):
                continue
            null = [None] * sample.has_null[n]
            for value in (real[n], *null, *spread(sample.values[n], _MOST_REPLACEMENTS)) if broken else ():
                other = (*row[:n], value, *row[n + 1 :])
                if len(fewer := rules.broken(other, relatives)) < len(broken):
                    row, broken = other, fewer
                    if not any(n in question.own for question in broken):
                        break
        return row


def _paths_from(inputs: QueryInputs, sample: TableSample, path: _Path) -> Iterator[_Path]:
    """The ways up to each ancestor, every one after its beginning."""
    for link in inputs.links_from[sample]:
        if link not in path and len(path) < 3:
            yield (*path, link)
            yield from _paths_from(inputs, link.parent, (*path, link))


def _questions(
    inputs: QueryInputs, sample: TableSample, paths: list[_Path], links: list[Link], fields: Collection[Field]
) -> Iterator[_Question]:
    def is_plain(field: Field) -> bool:
        is_a_reference = any(field.column in dict(link.key) for link in inputs.links_from[field.sample])
        return not field.is_key and not is_a_reference

    def about(answer: Callable[[_Family], Hashable], *cells: _Cell) -> _Question:
        own = tuple(cell.field.column for cell in cells if not cell.path)
        return _Question(answer, own, is_inherited=not own)

    owners = [((), sample), *((path, path[-1].parent) for path in paths)]
    cells = [_Cell(path, field) for path, owner in owners for field in fields if field.sample is owner]
    ordered: list[tuple[_Cell, type]] = []
    for cell in cells:
        yield about(partial(_is_null, cell), cell)
        values = cell.field.sample.values[cell.field.column]
        if cell.field.is_key and not cell.path:
            yield about(partial(_range, cell, float("-inf"), float("inf")), cell)
        if not values or not is_plain(cell.field):
            continue
        if cell.field.is_category:
            yield about(partial(_category, cell, frozenset(values), inputs.golds_text(cell.field)), cell)
        if (first := magnitude(values[0])) is not None:
            if isinstance(first, float):
                yield about(partial(_range, cell, *_limits(cell.field)), cell)
            elif cell.field.sample.is_large:
                days = [moment for value in values if isinstance(moment := magnitude(value), datetime)]
                yield about(partial(_period, cell, min(days).date(), inputs.now), cell)
            if not cell.field.is_category:
                ordered.append((cell, type(first)))
    for (one, kind), (other, other_kind) in permutations(ordered[:_MOST_ORDERED_COLUMNS], 2):
        if kind is other_kind and not (one.path and other.path):
            yield about(partial(_is_after, one, other), one, other)
    for link in links:
        # A small database cannot give every parent the many children, of every kind, that the real ones have.
        if link.child.size < 2 * sample.size:
            yield _Question(partial(_children, link, None, None), ())
        for field in fields if link.child.size < _MANY_CHILDREN * sample.size else ():
            if field.sample is link.child and field.is_category and is_plain(field):
                for value in field.sample.values[field.column]:
                    yield _Question(partial(_children, link, field.column, value), ())


def _value(cell: _Cell, family: _Family) -> Any:
    row = family[cell.path]
    return row[cell.field.column] if row else None


def _is_null(cell: _Cell, family: _Family) -> bool | None:
    return _value(cell, family) is None if family[cell.path] else None


def _category(cell: _Cell, real: frozenset[Any], in_golds: Collection[str], family: _Family) -> Hashable:
    """The cell's value. Text that a gold names may yet occur, and so may a number within the range."""
    value = _value(cell, family)
    return value if value in real or (isinstance(value, str) and value not in in_golds) else None


def _limits(field: Field) -> tuple[float, float]:
    found = (magnitude(row[field.column]) for row in field.sample.rows)
    numbers = sorted(number for number in found if isinstance(number, float))
    lowest, highest = numbers[:_ROWS_AT_A_LIMIT], numbers[-_ROWS_AT_A_LIMIT:]
    is_many = field.sample.is_large
    return (
        lowest[0] if is_many and len(set(lowest)) == 1 else float("-inf"),
        highest[0] if is_many and len(set(highest)) == 1 else float("inf"),
    )


def _range(cell: _Cell, lowest: float, highest: float, family: _Family) -> tuple[bool, bool, bool] | None:
    number = magnitude(_value(cell, family))
    return (number < 0, number > 0, lowest <= number <= highest) if isinstance(number, float) else None


def _period(cell: _Cell, first: date, now: datetime | None, family: _Family) -> tuple[bool, bool] | None:
    """Whether the date is before the records begin, and whether it is in the future."""
    moment = magnitude(_value(cell, family))
    if not isinstance(moment, datetime):
        return None
    return moment.date() < first, now is not None and moment.date() > now.date()


def _is_after(one: _Cell, other: _Cell, family: _Family) -> bool | None:
    first, second = magnitude(_value(one, family)), magnitude(_value(other, family))
    return None if first is None or type(first) is not type(second) else bool(first > second)


def _has_children(link: Link, family: _Family) -> bool | None:
    return None if family[link] is None else bool(family[link])


def _children(link: Link, column: int | None, value: Any, family: _Family) -> int | None:
    """Whether the row has no child with that value, one, or several."""
    if (children := family[link]) is None:
        return None
    return min(len(children) if column is None else sum(child[column] == value for child in children), 2)
