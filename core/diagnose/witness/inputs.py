"""What the queries read, and the constants that they test it against."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import permutations
from typing import Any

from sqlglot import exp

from sqljury.core.diagnose.witness.foreign_keys import Field, Link, declared_links, implied_link
from sqljury.core.diagnose.witness.samples import Catalog, TableSample, Unreadable
from sqljury.core.diagnose.witness.values import around, matching
from sqljury.core.sql.lineage import BaseColumn, Lineage
from sqljury.core.sql.parse import parse

_AS = re.compile(r"\bAS\b", re.IGNORECASE)
_COMPARISONS = (exp.EQ, exp.NEQ, exp.GT, exp.GTE, exp.LT, exp.LTE, exp.Between, exp.In, exp.Like, exp.ILike)
_LARGEST_COUNT = 20
_Test = tuple[str, str, str]


class QueryInputs:
    def __init__(self, golds: Sequence[str], answer: str, catalog: Catalog) -> None:
        self.catalog = catalog
        self.dialect = catalog.schema.dialect
        self.read: list[TableSample] = []  # tables that a query names, itself or through a view
        self.views: list[TableSample] = []  # each after the views that it reads
        self.lineages: list[Lineage] = []
        self.tables: list[TableSample] = []  # those that are read and their ancestors, parents first
        self.links: list[Link] = []
        self.boundaries: dict[Field, list[Any]] = {}  # values at and beside the constants in the queries
        # How a column is tested: the comparison, where it stands and the constant. First the answer's, then the golds'.
        self._tests: dict[Field, tuple[set[_Test], set[_Test]]] = {}
        self.largest_count = 0  # the most rows that a LIMIT or a test of a count asks for
        self.queries = [self._add_query(parse(gold, self.dialect)) for gold in golds]
        self._of_golds = len(self.lineages)
        self.queries.append(self._add_query(parse(answer, self.dialect)))
        self._add_links()
        for number, lineage in enumerate(self.lineages):
            self._add_boundaries(lineage, number < self._of_golds)

    @cached_property
    def named(self) -> list[Field]:
        """The columns that a query may name."""
        return self._named_in(self.lineages)

    @cached_property
    def one_sided(self) -> list[Field]:
        """The columns that only the golds name, or only the answer."""
        sides = self.lineages[: self._of_golds], self.queries[-1:]
        gold, answer = ({self.root(field) for field in self._named_in(side)} for side in sides)
        return [field for field in self.named if self.root(field) in gold ^ answer]

    @cached_property
    def by_root(self) -> dict[Field, Field]:
        """One named column for each source of values: the source itself, if it is named."""
        return {self.root(field): field for field in sorted(self.named, key=lambda field: field == self.root(field))}

    @cached_property
    def disputed(self) -> list[Field]:
        """The columns that the two sides test differently, against a constant or for NULL."""
        differing = {root for root, (answer, gold) in self._tests.items() if answer != gold}
        nullable = {field for field in self.one_sided if field.sample.has_null[field.column]}
        return [field for root, field in self.by_root.items() if root in differing or field in nullable]

    @cached_property
    def ranks_groups(self) -> bool:
        return any(select.args.get("group") and select.args.get("limit") for select in self._nodes(exp.Select))

    def is_a_constant(self, field: Field, value: Any) -> bool:
        """Whether a query tests the column against this very value."""
        return any(str(value) == constant for side in self._tests.get(self.root(field), ()) for *_, constant in side)

    @cached_property
    def dependencies(self) -> dict[TableSample, list[tuple[int, int]]]:
        """Pairs of named columns of which the first decides the second in the real rows."""
        pairs: dict[TableSample, list[tuple[int, int]]] = {sample: [] for sample in self.tables}
        for one, other in permutations(self.named, 2):
            if one.sample is other.sample and one.sample.regularities.decides(one.column, other.column):
                pairs[one.sample].append((one.column, other.column))
        return pairs

    @cached_property
    def seen(self) -> dict[TableSample, list[int]]:
        """The columns on which a result can depend."""
        everything = (
            any(not isinstance(star.parent, exp.Count) for star in self._nodes(exp.Star))
            or any(self._nodes(exp.Columns))
            or any(join.text("method") for join in self._nodes(exp.Join))
        )
        return {
            sample: [n for n in range(len(sample.names)) if everything or Field(sample, n) in self.named] or [0]
            for sample in self.read
        }

    @cached_property
    def varied(self) -> dict[TableSample, list[int]]:
        """The columns whose values are worth changing. The others keep those of a real row or of a parent."""
        roots = {self.root(field) for field in self.named}
        return {
            sample: [
                n
                for n, column in enumerate(sample.info.columns)
                if Field(sample, n) in roots and column.name not in sample.generated and sample.values[n]
            ]
            for sample in self.tables
        }

    @cached_property
    def links_from(self) -> dict[TableSample, list[Link]]:
        """Each table's links to its parents. One that fixes more columns comes first, as it may decide the others."""
        ordered = sorted(self.links, key=lambda link: -len(link.pairs))
        return {sample: [link for link in ordered if link.child is sample] for sample in self.tables}

    def link_of(self, field: Field) -> Link | None:
        return next((link for link in self.links_from[field.sample] if field.column in dict(link.pairs)), None)

    def root(self, field: Field) -> Field:
        """The column from which this one takes its values."""
        for _ in self.tables:
            if link := self.link_of(field):
                field = Field(link.parent, dict(link.pairs)[field.column])
        return field

    def _named_in(self, lineages: list[Lineage]) -> list[Field]:
        names = {node.name.lower() for lineage in lineages for node in lineage.tree.find_all(exp.Identifier)}
        return [Field(sample, n) for sample in self.read for n, name in enumerate(sample.names) if name in names]

    def _nodes(self, kind: type[exp.Expr]) -> Iterator[exp.Expr]:
        return (node for lineage in self.lineages for node in lineage.tree.find_all(kind))

    def _add_query(self, tree: exp.Query | None) -> Lineage:
        if tree is None:
            raise Unreadable("the query cannot be parsed")
        lineage = Lineage(tree, self.catalog.schema)
        self.lineages.append(lineage)
        for table in tree.find_all(exp.Table):
            sample = self.catalog.find(table.name, table.db)
            if sample is None or sample in self.read or sample in self.views:
                continue
            if sample.info.is_view:
                self.views.append(sample)
                text = "".join(sample.definition)
                bodies = (parse(text[found.end() :], self.dialect) for found in _AS.finditer(text))
                self._add_query(next(filter(None, bodies), None))
                self.views.remove(sample)
                self.views.append(sample)
            else:
                self.read.append(sample)
        return lineage

    def _add_links(self) -> None:
        reached = list(self.read)
        for sample in reached:
            for link in declared_links(self.catalog, sample):
                self.links.append(link)
                if link.parent not in reached:
                    reached.append(link.parent)
        for number, lineage in enumerate(self.lineages):
            for one, other in self._joined(lineage):
                self._add_implied(one, other, number < self._of_golds)
        while reached:
            waiting = {link.child for link in self.links if link.parent in reached and link.parent is not link.child}
            self.tables.append(next((sample for sample in reached if sample not in waiting), reached[0]))
            reached.remove(self.tables[-1])

    def _add_implied(self, one: Field, other: Field, trusted: bool) -> None:
        linked = {Field(link.child, own) for link in self.links for own, _ in link.pairs}
        for child, parent in sorted([(one, other), (other, one)], key=lambda pair: not pair[1].is_key):
            is_reverse = any(link.child is parent.sample and link.parent is child.sample for link in self.links)
            # Two tables' own numbers match by chance, so that an answer joins them shows nothing.
            if child in linked or (is_reverse and parent in linked) or (child.is_key and not trusted):
                continue
            if link := implied_link(self.catalog, child, parent):
                self.links.append(link)
                return

    def _joined(self, lineage: Lineage) -> Iterator[tuple[Field, Field]]:
        for node in lineage.tree.find_all(exp.EQ, exp.In):
            query = node.args.get("query")
            sides = [node.this, query.selects[0] if query and query.selects else node.args.get("expression")]
            fields = [self._field(lineage, side) for side in sides if isinstance(side, exp.Column)]
            if len(fields) == 2 and fields[0] and fields[1]:
                yield fields[0], fields[1]

    def _field(self, lineage: Lineage, node: exp.Expr, depth: int = 0) -> Field | None:
        """The first stored column that goes into an expression."""
        for column in node.find_all(exp.Column) if depth < 10 else ():
            for definition in lineage.resolve(column):
                if not isinstance(definition, BaseColumn):
                    return self._field(lineage, definition, depth + 1)
                # A view's column mostly keeps the name that it has in its table.
                for sample in sorted(self.read, key=lambda sample: sample.info.name.lower() != definition.table):
                    if (position := sample.position(definition.name)) is not None:
                        return Field(sample, position)
        return None

    def _add_boundaries(self, lineage: Lineage, trusted: bool) -> None:
        for limit in lineage.tree.find_all(exp.Limit, exp.Offset):
            self._add_count(self._constant(lineage, limit.expression))
        for node in lineage.tree.find_all(*_COMPARISONS):
            sides = list(node.iter_expressions())
            constants = [value for side in sides if (value := self._constant(lineage, side)) is not None]
            field = next(filter(None, (self._field(lineage, side) for side in sides)), None) if constants else None
            for constant in constants:
                if field is None or node.find(exp.Count):
                    self._add_count(constant)
                    continue
                if field.is_key:
                    self._add_count(constant)
                root = self.root(field)
                is_like = isinstance(node, exp.Like | exp.ILike)
                if found := matching(root, str(constant), trusted) if is_like else around(root, constant, trusted):
                    self.boundaries.setdefault(root, []).extend(found)
                    holder = node.find_ancestor(exp.Where, exp.Having, exp.Filter, exp.AggFunc, exp.Select) or node
                    self._tests.setdefault(root, (set(), set()))[trusted].add((node.key, holder.key, str(constant)))

    def _add_count(self, value: object) -> None:
        if isinstance(value, int) and value <= _LARGEST_COUNT:
            self.largest_count = max(self.largest_count, value)

    def _constant(self, lineage: Lineage, node: exp.Expr | None) -> Any:
        if isinstance(node, exp.Literal):
            return node.to_py()
        if isinstance(node, exp.Column):
            return node.name if lineage.is_string(node) else None
        if node and not node.find(exp.Column, exp.Query, exp.AggFunc, exp.Window, exp.Rand):
            with suppress(Unreadable):
                return self.catalog.read(f"SELECT {node.sql(self.dialect)}")[0][0]
        return None
