"""What the queries read, and the constants that they test it against."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from itertools import combinations, permutations
from typing import Any

from sqlglot import exp

from sqljury.core.diagnose.witness.foreign_keys import Field, Link, declared_links, implied_link
from sqljury.core.diagnose.witness.samples import Catalog, NoSearch, TableSample
from sqljury.core.diagnose.witness.values import around, magnitude, matching
from sqljury.core.domain.database import Schema
from sqljury.core.messages import msg
from sqljury.core.sql.lineage import BaseColumn, Definition, Lineage, tables_by_name
from sqljury.core.sql.parse import parse

_AS = re.compile(r"\bAS\b", re.IGNORECASE)
_COMPARISONS = (exp.EQ, exp.NEQ, exp.GT, exp.GTE, exp.LT, exp.LTE, exp.Between, exp.In, exp.Like, exp.ILike)
_LARGEST_COUNT = 20
_LARGEST_THRESHOLD = 200
_COUNTING = (exp.Count, exp.RowNumber, exp.Rank, exp.DenseRank)
_NEIGHBOURS = (exp.Lag, exp.Lead, exp.WindowSpec)
_Test = tuple[str, str, str]


class QueryInputs:
    def __init__(
        self, golds: Sequence[str], answer: str, catalog: Catalog, schema: Schema, now: datetime | None
    ) -> None:
        self.now = now
        self.catalog = catalog
        self.schema = schema  # in the queries' dialect, which is not the engine's if they are transpiled
        self.engine_dialect = catalog.schema.dialect
        self.texts = [_without_database_names(sql, schema) for sql in (*golds, answer)]
        self.read: list[TableSample] = []  # tables that a query names, itself or through a view
        self.views: list[TableSample] = []  # each after the views that it reads
        self.lineages: list[Lineage] = []
        self.tables: list[TableSample] = []  # those that are read and their ancestors, parents first
        self.links: list[Link] = []
        self.boundaries: dict[Field, list[Any]] = {}  # values at and beside the constants in the queries
        # How a column is tested: the comparison, where it stands and the constant. First the answer's, then the golds'.
        self._tests: dict[Field, tuple[set[_Test], set[_Test]]] = {}
        self.largest_count = 0  # the most rows that a LIMIT or a test of a count asks for
        self.thresholds: list[int] = []  # the numbers that a count is tested against
        self.totals: list[tuple[list[Field], Any]] = []  # what goes into an aggregate, and what it is tested against
        self.gold_has_a_threshold = False  # as in HAVING SUM(total) > 100
        self._bodies: dict[TableSample, Lineage] = {}  # of the views
        self.queries = [self._add_query(parse(sql, schema.dialect), schema) for sql in self.texts]
        self._of_golds, self._of_answer = self._with_views(self.queries[:-1]), self._with_views(self.queries[-1:])
        self._add_links()
        for side, trusted in ((self._of_golds, True), (self._of_answer, False)):
            for lineage in side:
                self._add_boundaries(lineage, trusted)
        # Joined columns with no link between them meet only if they are given the same values.
        for pair in (pair for lineage in self.lineages for pair in self._joined(lineage)):
            for one, other in permutations(map(self.root, pair)):
                if one != other and one in self.boundaries and other.sample.is_made_up:
                    self.boundaries.setdefault(other, self.boundaries[one])

    @property
    def has_many_rows(self) -> bool:
        return any(sample.is_large for sample in self.read)

    @cached_property
    def aggregates(self) -> bool:
        return any(self._nodes(exp.AggFunc))

    @cached_property
    def fills_or_spans_gaps(self) -> bool:
        """Whether a query makes rows of its own, as a calendar does, or reads a row's neighbours in a window."""
        sources = (node.this for kind in (exp.From, exp.Join) for node in self._nodes(kind))
        makes_rows = any(
            not isinstance(one, exp.Subquery) and not isinstance(one.this, exp.Identifier) for one in sources
        )
        is_recursive = any(map(_reads_itself, self._nodes(exp.CTE)))
        return makes_rows or is_recursive or any(any(self._nodes(kind)) for kind in _NEIGHBOURS)

    @cached_property
    def keys(self) -> dict[TableSample, list[tuple[int, ...]]]:
        """Each table's keys, and the named columns that the real rows treat as keys."""
        keys = {sample: list(sample.keys) for sample in self.tables}
        plain = [field for field in self.named if not field.is_key and self.has_many_rows]
        for sample, column in plain:
            # Amounts and times may differ in every row, and yet tie tomorrow.
            first = next(iter(sample.values[column]), None)
            is_a_name = isinstance(first, str) and magnitude(first) is None
            is_a_reference = sample.is_large and self.link_of(Field(sample, column))
            if (is_a_name or is_a_reference) and sample.never_repeats(column):
                keys[sample].append((column,))
        for one, other in combinations(plain, 2):
            if one.sample is other.sample and one.sample.never_repeat_together(one.column, other.column):
                keys[one.sample].append((one.column, other.column))
        return keys

    @cached_property
    def counted(self) -> list[Field]:
        """The columns whose different values are counted."""
        counts = [(one, node) for one in self.lineages for node in one.tree.find_all(exp.Count)]
        fields = (self._field(lineage, node) for lineage, node in counts if isinstance(node.this, exp.Distinct))
        return [field for field in dict.fromkeys(fields) if field and not field.is_key]

    def golds_text(self, field: Field) -> set[str]:
        """The constants that a gold tests the column against."""
        return {constant for *_, constant in self._tests.get(self.root(field), ((), ()))[True]}

    @cached_property
    def named(self) -> list[Field]:
        """The columns that a query may name."""
        return self._named_in(self.lineages)

    @cached_property
    def one_sided(self) -> list[Field]:
        """The columns that only the golds name, or only the answer."""
        sides = self._of_golds, self._of_answer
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
            if one.sample is other.sample and one.sample.decides(one.column, other.column):
                pairs[one.sample].append((one.column, other.column))
        return pairs

    @cached_property
    def seen(self) -> dict[TableSample, list[int]]:
        """The columns on which a result can depend."""
        everything = (
            any(_is_over_a_table(star, one) for one in self.lineages for star in one.tree.find_all(exp.Star))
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
        if any(join.text("method") for lineage in lineages for join in lineage.tree.find_all(exp.Join)):  # NATURAL
            names |= {name for one, other in combinations(self.read, 2) for name in one.names if name in other.names}
        return [Field(sample, n) for sample in self.read for n, name in enumerate(sample.names) if name in names]

    def _nodes(self, kind: type[exp.Expr]) -> Iterator[exp.Expr]:
        return (node for lineage in self.lineages for node in lineage.tree.find_all(kind))

    def _add_query(self, tree: exp.Query | None, schema: Schema) -> Lineage:
        if tree is None:
            raise NoSearch(msg("sqljury cannot parse one of the queries, or a view that it reads."))
        lineage = Lineage(tree, schema)
        self.lineages.append(lineage)
        for sample in self._samples_in(lineage):
            if sample in self.read or sample in self.views:
                continue
            if sample.info.is_view:
                self.views.append(sample)
                text = "".join(sample.definition)
                bodies = (parse(text[found.end() :], self.engine_dialect) for found in _AS.finditer(text))
                self._bodies[sample] = self._add_query(next(filter(None, bodies), None), self.catalog.schema)
                self.views.remove(sample)
                self.views.append(sample)
            else:
                self.read.append(sample)
        return lineage

    def _samples_in(self, lineage: Lineage) -> Iterator[TableSample]:
        return filter(None, (self.catalog.find(table.name, table.db) for table in lineage.tree.find_all(exp.Table)))

    def _with_views(self, queries: list[Lineage]) -> list[Lineage]:
        for lineage in queries:
            bodies = dict.fromkeys(self._bodies[one] for one in self._samples_in(lineage) if one in self._bodies)
            queries += [body for body in bodies if body not in queries]
        return queries

    def _add_links(self) -> None:
        reached = list(self.read)
        for sample in reached:
            for link in declared_links(self.catalog, sample):
                self.links.append(link)
                if link.parent not in reached:
                    reached.append(link.parent)
        for lineage in self.lineages:
            for one, other in self._joined(lineage):
                self._add_implied(one, other, lineage in self._of_golds)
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
        for scope in lineage.scopes.values():
            joins = scope.expression.args.get("joins") or ()
            for name in sorted({one.name.lower() for join in joins for one in join.args.get("using") or ()}):
                outputs = (one for source in lineage.sources(scope) for one in lineage.columns_of(source))
                shared = (first for one in outputs if one.name == name for first in one.definitions[:1])
                parts = (next(self._parts_of(lineage, definition, 0), None) for definition in shared)
                yield from combinations([part for part in parts if isinstance(part, Field)], 2)

    def _field(self, lineage: Lineage, node: exp.Expr) -> Field | None:
        """The first stored column that goes into an expression."""
        return next((one for one in self._parts(lineage, node) if isinstance(one, Field)), None)

    def _parts(self, lineage: Lineage, node: exp.Expr, depth: int = 0) -> Iterator[exp.Expr | Field]:
        """The aggregates and stored columns that go into an expression, through CTEs and views."""
        for part in node.find_all(exp.Column, exp.AggFunc, *_COUNTING) if depth < 10 else ():
            if isinstance(part, (exp.AggFunc, *_COUNTING)):
                yield part
            for definition in lineage.resolve(part)[:1] if isinstance(part, exp.Column) else ():
                yield from self._parts_of(lineage, definition, depth + 1)

    def _parts_of(self, lineage: Lineage, definition: Definition, depth: int) -> Iterator[exp.Expr | Field]:
        if not isinstance(definition, BaseColumn):
            yield from self._parts(lineage, definition, depth)
            return
        for sample in sorted(self.read + self.views, key=lambda one: one.info.name.lower() != definition.table):
            if (position := sample.position(definition.name)) is None:
                continue
            if body := self._bodies.get(sample):
                for inner in body.result_columns(sample.names)[position][:1] if depth < 10 else ():
                    yield from self._parts_of(body, inner, depth + 1)
            else:
                yield Field(sample, position)
            return

    def _add_boundaries(self, lineage: Lineage, trusted: bool) -> None:
        for limit in lineage.tree.find_all(exp.Limit, exp.Offset):
            self._add_count(self._constant(lineage, limit.expression))
        for node in lineage.tree.find_all(*_COMPARISONS):
            sides = list(node.iter_expressions())
            constants = [value for side in sides if (value := self._constant(lineage, side)) is not None]
            parts = [part for side in sides for part in self._parts(lineage, side)] if constants else []
            first = next((part for part in parts if isinstance(part, (*_COUNTING, Field))), None)
            is_a_threshold = (
                bool(parts) and isinstance(parts[0], exp.AggFunc) and not parts[0].find_ancestor(exp.Window)
            )
            for constant in constants:
                if is_a_threshold and isinstance(magnitude(constant), float) and constant:
                    self.gold_has_a_threshold |= trusted
                    if isinstance(first, Field):
                        fields = list(dict.fromkeys(self.root(one) for one in parts if isinstance(one, Field)))
                        self.totals.append((fields, constant))
                        if len(fields) > 1:
                            continue  # no one column is at a boundary
                if not isinstance(first, Field) or first.is_key:
                    self._add_count(constant)
                if isinstance(first, exp.Count) and isinstance(constant, int) and 0 < constant <= _LARGEST_THRESHOLD:
                    self.thresholds.append(constant)
                if not isinstance(first, Field):
                    continue
                root = self.root(first)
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
            with suppress(NoSearch):
                return self.catalog.read(f"SELECT {node.sql(self.engine_dialect)}")[0][0]
        return None


def _is_over_a_table(star: exp.Star, lineage: Lineage) -> bool:
    """Whether the star may stand for a table's columns, and not only for those that a CTE names."""
    if isinstance(star.parent, exp.Count):
        return False
    scope = lineage.scopes.get(id(star.parent_select))
    return scope is None or not all(source.query for source in lineage.sources(scope))


def _reads_itself(cte: exp.Expr) -> bool:
    return any(table.name.lower() == cte.alias.lower() for table in cte.find_all(exp.Table))


def _without_database_names(sql: str, schema: Schema) -> str:
    """The query without the name of the database before its tables, since a scratch copy has another."""
    tree = parse(sql, schema.dialect)
    if tree is None:
        return sql
    namespaces = {"main", *(table.namespace.lower() for table in schema.tables)}
    bare = tree.copy()
    for node in bare.find_all(exp.Table, exp.Column):
        is_a_table = (node.name if isinstance(node, exp.Table) else node.text("table")).lower() in tables_by_name(
            schema
        )
        if is_a_table and node.text("db"):
            node.set("catalog", None)
            if node.text("db").lower() not in namespaces:
                node.set("db", exp.to_identifier("main"))
    return sql if bare == tree else bare.sql(schema.dialect)
