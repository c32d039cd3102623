"""Reads a query through its CTEs and subqueries into joins, filters, groupings and outputs over base tables.

A term is an expression whose columns are those of base tables. Their qualifier is the number of a `Use`,
so that two readings of one table stay apart.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from enum import StrEnum
from itertools import combinations

from sqlglot import exp

from sqljury.core.domain.database import ColumnInfo, TableInfo
from sqljury.core.sql.dialects import dialect_named
from sqljury.core.sql.lineage import Lineage, Source, is_named_table
from sqljury.core.sqldiff.conditions import MIRRORED, TypeOf, all_of, conjuncts, simplified, split

Term = exp.Expr
EITHER = "ONE_OF"  # the function that stands for a column of a UNION
_MOST_NODES = 60_000  # a CTE is read again at each use, which can double the work at each level
_RANKS = (exp.RowNumber, exp.Rank, exp.DenseRank)
_NULL_IF_ANY_IS = (exp.Binary, exp.Cast, exp.Neg, exp.In, exp.Anonymous, exp.Round, exp.Lower, exp.Upper)


class TooLargeError(Exception):
    pass


class JoinKind(StrEnum):
    INNER = "inner"
    LEFT = "left"
    FULL = "full"
    SEMI = "semi"
    ANTI = "anti"
    NOT_IN = "not_in"  # an anti-join that gives no row at all if the other side holds a NULL


@dataclass(eq=False)
class Use:
    """One reading of a table, or of rows that the query makes itself."""

    name: str
    table: TableInfo | None
    node: exp.Expr
    is_generated: bool = False


@dataclass(eq=False)
class Join:
    kind: JoinKind
    left: frozenset[str]
    right: frozenset[str]  # the side that may have no match
    node: exp.Expr
    conditions: list[Term] = field(default_factory=list)
    was_outer: bool = False  # a later condition drops the rows with no match


@dataclass(eq=False)
class Filter:
    condition: Term
    node: exp.Expr
    after: Sequence[Term] = ()  # windows that are computed before it, and would change if it came first
    after_limit: bool = False
    after_join: Join | None = None  # an outer join whose unmatched rows it sees
    only_matches: bool = False  # it stands in the ON of an outer join, and drops no row of its table


@dataclass(eq=False)
class Grouping:
    keys: list[Term]
    node: exp.Expr
    has_totals: bool = False


@dataclass(eq=False)
class Top:
    """The first rows in an order, overall or for each value of `within`."""

    count: str
    order: list[Term]
    node: exp.Expr
    within: Sequence[Term] = ()
    rank: str = ""  # the function that lets ties in, if any
    skipped: str = ""


@dataclass(eq=False)
class Aggregated:
    """The rows that an aggregate is taken over. The aggregate's meta holds this record's number."""

    uses: frozenset[str]
    filters: list[Filter]
    per: list[Term]
    repeated_by: frozenset[str] = frozenset()


@dataclass(eq=False)
class _Part:
    """A table or a grouped query among those that are joined."""

    uses: frozenset[str]
    keys: list[list[Term]]  # each tells its rows apart
    is_grouped: bool = False


@dataclass(eq=False)
class Rows:
    outputs: list[tuple[str, Term]] = field(default_factory=list)
    parts: list[_Part] = field(default_factory=list)
    equal: list[tuple[Term, Term]] = field(default_factory=list)
    outer: list[Join] = field(default_factory=list)
    filters: list[Filter] = field(default_factory=list)
    windows: list[Term] = field(default_factory=list)
    grain: list[Term] = field(default_factory=list)  # the keys of the last grouping
    order: list[Term] = field(default_factory=list)
    is_limited: bool = False

    @property
    def uses(self) -> frozenset[str]:
        return frozenset().union(*(part.uses for part in self.parts))


_Scope = dict[Source, Rows]


class Flattened:
    def __init__(self, lineage: Lineage) -> None:
        self.lineage = lineage
        self.uses: dict[str, Use] = {}
        self.joins: list[Join] = []
        self.filters: list[Filter] = []
        self.groupings: list[Grouping] = []
        self.tops: list[Top] = []
        self.aggregated: list[Aggregated] = []
        self.twins: set[str] = set()  # uses that are joined to another use of their table
        self._dates_are_text = dialect_named(lineage.schema.dialect).loose_types
        self._nodes = 0
        self.result = self._query(lineage.tree, {})

    def column_info(self, term: Term) -> ColumnInfo | None:
        use = self.uses.get(term.table) if isinstance(term, exp.Column) else None
        return next((c for c in use.table.columns if c.name == term.name), None) if use and use.table else None

    def uses_in(self, term: Term) -> frozenset[str]:
        found = {column.table for column in term.find_all(exp.Column) if column.table}
        return frozenset(found).union(*(rows.uses for node in term.walk() if (rows := self.rows_under(node))))

    def rows_under(self, node: Term) -> Aggregated | None:
        number = node.meta_get("rows")
        return None if number is None else self.aggregated[number]

    def is_aggregated(self, term: Term) -> bool:
        return any(map(self.rows_under, term.walk()))

    def is_implied(self, found: Filter) -> bool:
        """Whether it only says that a column is not NULL, which a join on that column says too."""
        test = found.condition.this
        if not isinstance(found.condition, exp.Not) or not isinstance(test, exp.Is) or test.expression != exp.null():
            return False
        joins = [
            j for j in self.joins if j.kind in (JoinKind.INNER, JoinKind.SEMI) or self._is_looked_for(test.this, j)
        ]
        comparisons = [one for join in joins for one in join.conditions if type(one) in MIRRORED]
        return any(test.this in (one.this, one.expression) for one in comparisons)

    def _is_looked_for(self, term: Term, join: Join) -> bool:
        return join.kind in (JoinKind.LEFT, JoinKind.ANTI) and self.uses_in(term) <= join.right

    def _query(self, query: exp.Expr, scope: _Scope, link: Join | None = None) -> Rows:
        """Reads a query. `link` collects the conditions that tie it to the query around it."""
        self._spend(20)
        if isinstance(query, exp.Subquery | exp.Lateral) and isinstance(query.this, exp.Query):
            return self._query(query.this, scope, link)
        if isinstance(query, exp.SetOperation):
            rows, order = self._combined(query, scope), query.args.get("order")
            rows.order = [self._sort_key(key, rows, scope) for key in order.expressions] if order else []
        elif isinstance(query, exp.Select):
            rows = self._select(query, dict(scope), link)
        else:
            return self._table(query, None, ())
        if limit := query.args.get("limit"):
            count, offset = limit.args.get("count") or limit.expression, query.args.get("offset")
            self.tops.append(Top(str(count or 1), rows.order, limit, skipped=str(offset.expression) if offset else ""))
            rows.is_limited = True
        return rows

    def _table(self, node: exp.Expr, table: TableInfo | None, names: Sequence[str]) -> Rows:
        number = str(len(self.uses))
        if table or is_named_table(node):
            name = ".".join(filter(None, (table.namespace, table.name))) if table else node.name.lower()
            self.uses[number] = Use(name, table, node)
        else:
            made = node.this if isinstance(node, exp.Table | exp.Lateral) else node
            kind = "series" if isinstance(made, exp.GenerateSeries) else made.key
            self.uses[number] = Use(made.name.lower() if isinstance(made, exp.Anonymous) else kind, None, node, True)
        columns = {c.name.lower(): _column(c.name, number) for c in table.columns} if table else {}
        if self.uses[number].is_generated:
            columns = {name: _column(f"value{n + 1 if n else ''}", number) for n, name in enumerate(names)}
        keys = [key for key in (table.primary_key, *table.unique) if key] if table else []
        part = _Part(frozenset({number}), [[columns.get(c.lower(), exp.null()) for c in key] for key in keys])
        self._spend(len(columns) // 10)
        return Rows(list(columns.items()), [part])

    def _source(self, source: Source, scope: _Scope, link: Join) -> Rows:
        names = [output.name for output in self.lineage.columns_of(source)]
        query = source.query.this if isinstance(source.query, exp.Lateral) else source.query
        if isinstance(query, exp.Query):
            rows = self._query(query, scope, link)
        else:
            rows = self._table(source.node, source.table, names)
        for n, name in enumerate(source.renamed[: len(rows.outputs)]):
            rows.outputs[n] = (name.lower(), rows.outputs[n][1])
        return rows

    def _combined(self, query: exp.SetOperation, scope: _Scope) -> Rows:
        left, right = self._query(query.this, scope), self._query(query.expression, scope)
        pairs = [(name, a, b) for (name, a), (_, b) in zip(left.outputs, right.outputs, strict=False)]
        if isinstance(query, exp.Union):
            outputs = [(name, exp.Anonymous(this=EITHER, expressions=self._branches(a, b))) for name, a, b in pairs]
            part = _Part(left.uses | right.uses, [])
            left = Rows([*outputs], [part], filters=left.filters + right.filters, grain=left.grain)
        else:
            kind = JoinKind.ANTI if isinstance(query, exp.Except) else JoinKind.SEMI
            equal: list[Term] = [exp.EQ(this=self._copy(a), expression=self._copy(b)) for _, a, b in pairs]
            self.joins.append(Join(kind, left.uses, right.uses, query.expression, equal))
        if query.args.get("distinct"):
            self._group(left, [term for _, term in left.outputs], query)
        return left

    def _branches(self, *terms: Term) -> list[Term]:
        return [self._copy(one) for term in terms for one in (term.expressions if term.name == EITHER else [term])]

    def _select(self, select: exp.Select, scope: _Scope, link: Join | None) -> Rows:
        rows, found = Rows(), self.lineage.scopes.get(id(select))
        sources = self.lineage.sources(found) if found else []
        for source in sources:
            self._join(rows, source, scope)
        for a, b in combinations([use for part in rows.parts if len(part.uses) == 1 for use in part.uses], 2):
            is_plain = not any(part.is_grouped and part.uses & {a, b} for part in rows.parts)
            self.twins |= {a, b} if is_plain and self.uses[a].name == self.uses[b].name else set()
        self._restrict(rows, select.args.get("where"), scope, link)

        items = list(self._items(select, sources, scope))
        keys = self._group_keys(select, items, scope)
        if link and link.conditions:  # a correlated subquery is computed for each value that ties it
            tied = [c for one in link.conditions for c in one.find_all(exp.Column) if c.table in rows.uses]
            keys += tied
        per = self._fewest(rows, keys)
        rows.outputs = [(name, self._computed(term, rows, per)) for name, term in items]
        own = [node for _, term in items for node in term.find_all(exp.AggFunc) if _is_fresh(node)]
        before = Rows(**vars(rows))
        late = {
            clause: [self._computed(self._term(node, scope), before, per) for node in split(select.args.get(clause))]
            for clause in ("having", "qualify")
        }
        if order := select.args.get("order"):
            rows.order = [self._computed(self._sort_key(key, rows, scope), before, per) for key in order.expressions]
        if (group := select.args.get("group")) or own or late["having"]:
            has_totals = bool(group and group.find(exp.Rollup, exp.Cube, exp.GroupingSets))
            self._group(rows, keys, group or select, has_totals=has_totals)
        for clause, terms in late.items():
            if clause == "qualify":
                everything = [*terms, *(term for _, term in rows.outputs)]
                rows.windows = [*rows.windows, *(w for term in everything for w in term.find_all(exp.Window))]
            for term, node in zip(terms, split(select.args.get(clause)), strict=True):
                self._keep(rows, term, node, None)
        if distinct := select.args.get("distinct"):
            if on := distinct.args.get("on"):
                within = [self._term(key, scope) for key in on.expressions or [on]]
                order = [key for key in rows.order if key.this not in within]
                self.tops.append(Top("1", order, distinct, within))
                rows.is_limited = True
            else:
                self._group(rows, [term for _, term in rows.outputs], select.expressions[0])
        return rows

    def _join(self, rows: Rows, source: Source, scope: _Scope) -> None:
        node = source.node.find_ancestor(exp.Join, exp.From, exp.Select)
        written = node if isinstance(node, exp.Join) else exp.Join()
        earlier, lateral = [s for s in scope if s.scope is source.scope], self._link(JoinKind.INNER, scope, source.node)
        added = scope[source] = self._source(source, scope, lateral)
        kinds = {"LEFT": JoinKind.LEFT, "RIGHT": JoinKind.LEFT, "FULL": JoinKind.FULL}
        kind = {"SEMI": JoinKind.SEMI, "ANTI": JoinKind.ANTI}.get(written.kind) or kinds.get(written.side)
        sides = (added.uses, rows.uses) if written.side == "RIGHT" else (rows.uses, added.uses)
        join = Join(kind or JoinKind.INNER, *sides, node or source.node, lateral.conditions)
        self.joins.append(join)
        rows.order = [] if earlier else added.order
        rows.grain = rows.grain or added.grain
        rows.is_limited |= added.is_limited
        if kind not in (JoinKind.SEMI, JoinKind.ANTI):
            for name in ("parts", "equal", "outer", "filters", "windows"):
                setattr(rows, name, getattr(rows, name) + getattr(added, name))
        shared = [name.name.lower() for name in written.args.get("using") or ()]
        for name in [name for name, _ in added.outputs] if written.method == "NATURAL" else shared:
            if holder := next((s for s in earlier if name in dict(scope[s].outputs) or not scope[s].outputs), None):
                equal = exp.EQ(this=self._output(scope[holder], name), expression=self._output(added, name))
                self._keep(rows, equal, join.node, join if kind else None)
        self._restrict(rows, written.args.get("on"), scope, join if kind else None)
        if kind in (JoinKind.LEFT, JoinKind.FULL):
            rows.outer = [*rows.outer, join]

    def _link(self, kind: JoinKind, scope: _Scope, node: exp.Expr) -> Join:
        return Join(kind, frozenset().union(*(rows.uses for rows in scope.values())), frozenset(), node)

    def _restrict(self, rows: Rows, clause: exp.Expr | None, scope: _Scope, link: Join | None) -> None:
        for node in split(clause):
            test, is_negated = (node.this.unnest(), True) if isinstance(node, exp.Not) else (node, False)
            if _is_membership(test):
                anti = JoinKind.NOT_IN if isinstance(test, exp.In) else JoinKind.ANTI
                self._membership(test, anti if is_negated else JoinKind.SEMI, scope)
            else:
                before, term = len(self.joins), self._term(node, scope)
                if not term.find(exp.Count):  # a subquery with no match gives NULL, unless it counts
                    rows.outer = rows.outer + [j for j in self.joins[before:] if isinstance(j.node, exp.Query)]
                self._keep(rows, term, node, link)

    def _membership(self, test: exp.Expr, kind: JoinKind, scope: _Scope) -> Rows:
        """Records IN or EXISTS as a join, and returns the rows of its subquery."""
        join, groupings = self._link(kind, scope, test), len(self.groupings)
        query = test.args.get("query") or test.this
        inner = self._query(query, scope, join)
        join.right = inner.uses
        if query.unnest().args.get("distinct") and len(self.groupings) > groupings:
            self.groupings.pop()  # DISTINCT changes nothing here
        if isinstance(test, exp.In):
            tested = test.this.expressions if isinstance(test.this, exp.Tuple) else [test.this]
            pairs = [(self._term(a, scope), self._copy(b)) for a, (_, b) in zip(tested, inner.outputs, strict=False)]
            join.conditions += [exp.EQ(this=a, expression=b) for a, b in pairs]
            if kind is JoinKind.NOT_IN and all(self._is_never_null(one, inner) for pair in pairs for one in pair):
                join.kind = JoinKind.ANTI
        tied = [side for one in join.conditions if isinstance(one, exp.EQ) for side in (one.this, one.expression)]
        is_plain = not any(part.is_grouped for part in inner.parts)
        if kind is JoinKind.SEMI and is_plain and not self._undetermined(inner, tied, strict=True):
            join.kind = JoinKind.INNER  # at most one row can match
        self.joins.append(join)
        return inner

    def _keep(self, rows: Rows, term: Term, node: exp.Expr, link: Join | None) -> None:
        """Records a condition. With `link`, it stands in the ON of an outer join, or in a subquery."""
        is_on = link is not None and bool(link.right)
        for condition in conjuncts(term, self._type_of):
            uses = self.uses_in(condition)
            if isinstance(condition, exp.EQ):
                rows.equal = [*rows.equal, (condition.this, condition.expression)]
            if link and (uses & link.left) and (uses - link.left):
                link.conditions.append(condition)
                continue
            if not is_on and self._tests_for_a_match(rows, condition):
                continue
            if top := _top(condition, node):
                self.tops.append(top)
                continue
            sides = [self.uses_in(side) for side in condition.iter_expressions()]
            is_comparison = isinstance(condition, exp.Predicate) and len(sides) == 2 and all(sides)
            is_comparison &= isinstance(condition, exp.EQ) or not self.is_aggregated(condition)
            if is_comparison and not sides[0] & sides[1] and sides[0] | sides[1] <= rows.uses:
                self.joins.append(Join(JoinKind.INNER, sides[0], sides[1], node, [condition]))
                continue
            found = Filter(condition, node, after_limit=rows.is_limited)
            found.after = [w for w in rows.windows if self._crosses(condition, w)]
            if link and is_on:
                found.only_matches = link.kind is JoinKind.FULL or bool(uses & link.left)
            else:
                found.after_join = next((j for j in rows.outer if uses & j.right), None)
            self.filters.append(found)
            rows.filters = [*rows.filters, found]

    def _tests_for_a_match(self, rows: Rows, condition: Term) -> bool:
        """Changes the outer joins that a condition undoes. Returns whether that is all that the condition does."""
        test = condition.this if isinstance(condition, exp.Not) else condition
        is_null_test = isinstance(test, exp.Is) and isinstance(test.expression, exp.Null)
        for join in rows.outer:
            sides = [side for one in join.conditions if isinstance(one, exp.EQ) for side in one.iter_expressions()]
            is_key = is_null_test and (test.this in sides or bool((c := self.column_info(test.this)) and c.not_null))
            is_key = is_key and self.uses_in(test.this) <= join.right and join.kind is JoinKind.LEFT
            if is_key and test is condition:
                join.kind = JoinKind.ANTI
            elif is_null_test and test is condition:
                continue
            else:
                needed = list(self._needed_by(test.this if is_null_test else test))
                if join.kind is JoinKind.FULL and any(uses <= join.right for uses in needed):
                    join.kind, join.left, join.right = JoinKind.LEFT, join.right, join.left
                elif join.kind is JoinKind.FULL and any(uses <= join.left for uses in needed):
                    join.kind = JoinKind.LEFT
                if join.kind is JoinKind.LEFT and any(uses <= join.right for uses in needed):
                    join.kind, join.was_outer = JoinKind.INNER, isinstance(join.node, exp.Join)
            rows.outer = [one for one in rows.outer if one.kind in (JoinKind.LEFT, JoinKind.FULL)]
            if is_key:
                return True
        return False

    def _needed_by(self, term: Term) -> Iterator[frozenset[str]]:
        """Yields the sets of uses whose absence would make the term NULL."""
        if under := self.rows_under(term):
            yield under.uses
        elif isinstance(term, exp.Column) and term.table:
            yield frozenset({term.table})
        elif isinstance(term, _NULL_IF_ANY_IS) and not isinstance(term, exp.Or | exp.Is | exp.NullSafeNEQ):
            for child in term.iter_expressions():
                yield from self._needed_by(child)

    def _crosses(self, condition: Term, window: Term) -> bool:
        """Whether the condition can drop part of one of the window's partitions."""
        whole = window.args.get("partition_by") or []
        rest = condition.walk(prune=lambda node: node in whole)
        return not condition.find(exp.Window) and any(isinstance(n, exp.Column) and n not in whole for n in rest)

    def _items(self, select: exp.Select, sources: list[Source], scope: _Scope) -> Iterator[tuple[str, Term]]:
        for item in select.expressions:
            star = item.this if isinstance(item, exp.Column) else item
            if not isinstance(star, exp.Star):
                yield item.output_name.lower(), self._term(item, scope)
                continue
            skipped = {column.name.lower() for column in star.args.get("except_") or ()}
            replaced = {alias.alias.lower(): alias for alias in star.args.get("replace") or ()}
            for source in sources:
                if item.text("table").lower() in ("", source.alias.lower()):
                    for name, term in scope[source].outputs:
                        if name not in skipped:
                            yield name, self._term(replaced[name], scope) if name in replaced else self._copy(term)

    def _group_keys(self, select: exp.Select, items: list[tuple[str, Term]], scope: _Scope) -> list[Term]:
        if not (group := select.args.get("group")):
            return []
        if group.args.get("all"):
            return [term for _, term in items if not any(map(_is_fresh, term.find_all(exp.AggFunc)))]
        lists = (exp.Group, exp.Rollup, exp.Cube, exp.GroupingSets, exp.Tuple, exp.Paren)
        keys = [node for node in group.walk(prune=lambda n: not isinstance(n, lists)) if not isinstance(node, lists)]
        return [_at_position(key, items) or self._term(key, scope) for key in keys]

    def _sort_key(self, key: exp.Expr, rows: Rows, scope: _Scope) -> Term:
        is_bare = isinstance(key.this, exp.Column) and not key.this.table
        named = dict(rows.outputs).get(key.this.name.lower()) if is_bare else None
        term = self._copy(named or _at_position(key.this, rows.outputs) or self._term(key.this, scope))
        return exp.Ordered(this=term, desc=bool(key.args.get("desc")), nulls_first=key.args.get("nulls_first"))

    def _group(self, rows: Rows, keys: list[Term], node: exp.Expr, *, has_totals: bool = False) -> None:
        fewest = self._fewest(rows, keys)
        if fewest:
            self.groupings.append(Grouping(fewest, node, has_totals))
        rows.parts, rows.grain = [_Part(rows.uses, [fewest], is_grouped=True)], fewest
        rows.outer = [] if has_totals else [j for j in rows.outer if any(self.uses_in(k) <= j.right for k in keys)]

    def _fewest(self, rows: Rows, keys: list[Term]) -> list[Term]:
        """Returns the keys without constants, and without those that the others determine."""
        kept = [key for key in dict.fromkeys(keys) if self.uses_in(key) or key.find(exp.Column)]
        unique = [term for part in rows.parts for key in part.keys[:1] for term in key]
        for key in sorted(kept, key=lambda key: (key in unique, isinstance(key, exp.Column))):
            others = [other for other in kept if other is not key]
            known, uses = self._determined(rows, others, constants=False)
            if others and self._follows(key, known, uses):
                kept = others
        return kept

    def _determined(
        self, rows: Rows, terms: Iterable[Term], uses: Iterable[str] = (), *, constants: bool = True
    ) -> tuple[set[Term], set[str]]:
        """Returns the terms and the uses that have one value, or one row, once these have."""
        known, fixed, size = set(terms), set(uses), -1
        equal = [pair for pair in rows.equal if constants or all(map(self.uses_in, pair))]
        while size != (size := len(known) + len(fixed)):
            self._spend(len(equal) // 4)
            for pair in equal:
                known.update(pair if any(self._follows(side, known, fixed) for side in pair) else ())
            for part in rows.parts:
                if any(all(self._follows(term, known, fixed) for term in key) for key in part.keys):
                    fixed |= part.uses
        return known, fixed

    def _follows(self, term: Term, known: set[Term], uses: set[str]) -> bool:
        if term in known:
            return True
        if under := self.rows_under(term):
            return under.uses <= uses
        if isinstance(term, exp.Column):
            return term.table in uses
        return not isinstance(term, exp.Window) and all(self._follows(c, known, uses) for c in term.iter_expressions())

    def _undetermined(
        self, rows: Rows, terms: Iterable[Term], uses: Iterable[str] = (), *, strict: bool = False
    ) -> list[_Part]:
        """Returns the parts that may have several rows for one of these. Unless strict, only those with known keys."""
        _, fixed = self._determined(rows, terms, uses)
        return [part for part in rows.parts if not part.uses <= fixed and (strict or part.keys)]

    def _computed(self, term: Term, rows: Rows, per: list[Term]) -> Term:
        """Returns the term with each new aggregate in one form, and noted with the rows that it is taken over."""
        holder = exp.Paren(this=self._copy(term))
        for node in reversed(list(holder.find_all(exp.AggFunc, exp.Window, bfs=False))):
            if _is_fresh(node):
                whole = node.parent if isinstance(node.parent, exp.Filter) else node
                whole.replace(self._aggregate(whole, rows, per))
            elif isinstance(node, exp.Window) and _is_whole_partition(node):
                grouped = Rows(parts=[_Part(rows.uses, [per], True)], filters=rows.filters) if per else rows
                node.replace(self._aggregate(node.this, grouped, node.args.get("partition_by") or []))
        return holder.this.pop()  # type: ignore[no-any-return]

    def _aggregate(self, whole: Term, rows: Rows, per: list[Term]) -> Term:
        function, conditions = _unconditional(whole, self._type_of)
        filters, argument = list(rows.filters), function.this
        owners = self.uses_in(function)
        if isinstance(function, exp.Count):
            function, owners = self._count(function, rows, per)
        minds_copies = not isinstance(function, exp.Min | exp.Max) and not isinstance(function.this, exp.Distinct)
        starts = [use for part in rows.parts if part.uses & owners for use in part.uses]
        repeating = self._undetermined(rows, per, starts) if minds_copies and owners else []
        repeated = frozenset().union(*(part.uses for part in self._roots(rows, repeating) or repeating))
        if not conditions and (inner := _regrouped(function, argument)) and (under := self.rows_under(inner)):
            function, repeated = inner, repeated | under.repeated_by
            filters = list(dict.fromkeys(filters + under.filters))
        elif conditions:
            function = exp.Filter(this=function, expression=exp.Where(this=all_of(conditions)))
        function = function.copy()
        function.meta["rows"] = len(self.aggregated)
        self.aggregated.append(Aggregated(rows.uses, filters, per, repeated))
        return function

    def _count(self, count: exp.Count, rows: Rows, per: list[Term]) -> tuple[Term, frozenset[str]]:
        """Returns a count that names what it counts, as COUNT(orders.*) does, and the uses that it is about."""
        counted = count.this
        is_distinct = isinstance(counted, exp.Distinct)
        term = counted.expressions[0] if is_distinct and len(counted.expressions) == 1 else counted
        optional = frozenset().union(*(join.right for join in rows.outer))
        roots = self._roots(rows, rows.parts, per)
        is_any_row = term is None or isinstance(term, exp.Star | exp.Literal)
        if not is_distinct and (is_any_row or self._is_never_null(term, rows)):
            roots = [root for root in roots if not root.uses & optional]
        elif term is not None and self._is_never_null(term, Rows()):
            roots = [r for r in roots if term.table in r.uses and (not is_distinct or [term] in r.keys)]
            if not roots:
                return count, self.uses_in(count)
        else:
            return count, self.uses_in(count)
        if roots and roots[0].is_grouped and (keys := [key.copy() for key in roots[0].keys[0] if key not in per]):
            return exp.Count(this=exp.Distinct(expressions=keys)), roots[0].uses
        if roots and len(roots[0].uses) == 1 and not roots[0].is_grouped:
            return exp.Count(this=_column("*", *roots[0].uses)), roots[0].uses
        return exp.Count(this=exp.Star()), frozenset()

    def _roots(self, rows: Rows, parts: list[_Part], per: Sequence[Term] = ()) -> list[_Part]:
        """Returns those of the parts that have one row of each of the others."""
        return [p for p in parts if not set(self._undetermined(rows, per, p.uses, strict=True)) & set(parts)]

    def _is_never_null(self, term: Term, rows: Rows) -> bool:
        if not (column := self.column_info(term)) or not isinstance(term, exp.Column):
            return False
        if any(found.condition == term.is_(exp.null()).not_() for found in rows.filters):
            return True
        table = self.uses[term.table].table
        is_required = column.not_null or bool(table and column.name in table.primary_key)
        return is_required and not any(term.table in join.right for join in rows.outer)

    def _term(self, node: exp.Expr, scope: _Scope) -> Term:
        self._spend(1)
        if isinstance(node, exp.Alias | exp.Paren):
            return self._term(node.this, scope)
        if isinstance(node, exp.Column):
            return self._resolved(node, scope)
        if _is_membership(node):
            inner = self._membership(node, JoinKind.LEFT, scope)
            return exp.Anonymous(this="HAS_MATCH", expressions=[_column("*", use) for use in sorted(inner.uses)])
        if isinstance(node, exp.Query):
            link = self._link(JoinKind.LEFT, scope, node)
            inner = self._query(node, scope, link)
            link.right = inner.uses
            self.joins.append(link)
            return self._copy(inner.outputs[0][1]) if inner.outputs else exp.null()
        args = _window_args(node) if isinstance(node, exp.Window) else node.args
        term = type(node)(**{key: self._argument(value, scope) for key, value in args.items()})
        if isinstance(term, exp.If) and isinstance(node.parent, exp.Case):
            return term
        term = simplified(term, dates_are_text=self._dates_are_text)
        if isinstance(term, exp.Case):
            for branch in term.args["ifs"]:
                branch.set("this", all_of(conjuncts(branch.this, self._type_of)))
        elif isinstance(term, exp.Cast) and term.is_type("date") and self._type_of(term.this) is date:
            term = term.this
        if "start" in node.meta:
            term.meta.setdefault("start", node.meta["start"])
        return term

    def _argument(self, value: object, scope: _Scope) -> object:
        if isinstance(value, list):
            return [self._argument(one, scope) for one in value]
        return self._term(value, scope) if isinstance(value, exp.Expr) else value

    def _resolved(self, column: exp.Column, scope: _Scope) -> Term:
        found = self.lineage.refers_to(column)
        if found.item:
            return self._term(found.item, scope)
        if self.lineage.is_string(column):
            return exp.Literal.string(column.name)
        unknown = [s for s, rows in scope.items() if not rows.outputs and s.scope.expression is column.parent_select]
        source = next((one for one in found.sources or unknown[:1] if one in scope), None)
        term = self._output(scope[source], found.name.name.lower()) if source else _column(column.name.lower(), "")
        if found.name is not column.this:  # a field of a struct
            term = exp.Dot(this=term, expression=exp.to_identifier(column.name.lower(), quoted=False))
        if "start" in column.this.meta:
            term.meta.setdefault("start", column.this.meta["start"])
        return term

    def _output(self, rows: Rows, name: str) -> Term:
        found = next((term for own, term in rows.outputs if own == name), None)
        return self._copy(found) if found else _column(name, min(rows.uses, default=""))

    def _type_of(self, term: Term) -> type[date] | type[int] | None:
        if isinstance(term, exp.Count) or isinstance(term.this, (exp.Count, *_RANKS)):
            return int if isinstance(term, exp.Count | exp.Filter | exp.Window) else None
        if isinstance(term, exp.Anonymous) and term.name in ("YEAR", "QUARTER", "MONTH", "DAY"):
            return int
        if self._dates_are_text or not (column := self.column_info(term)):
            return None
        name = column.type.upper()
        return date if name == "DATE" else int if name.endswith(("INT", "INTEGER", "INT64")) else None

    def _copy(self, term: Term) -> Term:
        self._spend(sum(1 for _ in term.walk()))
        return term.copy()

    def _spend(self, nodes: int) -> None:
        self._nodes += nodes
        if self._nodes > _MOST_NODES:
            raise TooLargeError


def _column(name: str, use: str) -> exp.Column:
    return exp.column(name, use or None, quoted=False)


def _is_membership(node: exp.Expr) -> bool:
    return isinstance(node, exp.Exists) or (isinstance(node, exp.In) and bool(node.args.get("query")))


def _is_fresh(node: exp.Expr) -> bool:
    """Whether this is an aggregate of the query being read: not one of an inner query, nor a window's function."""
    whole = node.parent if isinstance(node.parent, exp.Filter | exp.IgnoreNulls) and node.arg_key == "this" else node
    is_windowed = isinstance(whole.parent, exp.Window) and whole.arg_key == "this"
    return isinstance(node, exp.AggFunc) and not is_windowed and whole.meta_get("rows") is None


def _is_whole_partition(window: exp.Window) -> bool:
    is_plain = isinstance(window.this, exp.Sum | exp.Count | exp.Avg | exp.Min | exp.Max | exp.Filter)
    return is_plain and not window.args.get("order") and not window.args.get("spec")


def _window_args(window: exp.Window) -> dict[str, object]:
    """Returns a window's parts, with those of the named window that it builds on, and its frame spelt in full."""
    select, name = window.parent_select, window.text("alias").lower()
    named = [one for one in (select.args.get("windows") or () if select else ()) if one.name.lower() == name]
    args = {key: value for one in (*named, window) for key, value in one.args.items() if value and key != "alias"}
    if spec := args.get("spec"):
        words = {key: value.upper() if isinstance(value, str) else value for key, value in spec.args.items()}
        args["spec"] = exp.WindowSpec(**{k: v.copy() if isinstance(v, exp.Expr) else v for k, v in words.items()})
        args["spec"].set("end", args["spec"].args.get("end") or "CURRENT ROW")
    return args


def _at_position(key: exp.Expr, outputs: Sequence[tuple[str, Term]]) -> Term | None:
    return (
        outputs[int(key.name) - 1][1] if key.is_int and key.name.isdigit() and int(key.name) <= len(outputs) else None
    )


def _top(condition: Term, node: exp.Expr) -> Top | None:
    """Reads `ROW_NUMBER() OVER (...) <= n` as the first n rows."""
    window, count = condition.this, condition.expression
    if not isinstance(window, exp.Window) or not isinstance(window.this, _RANKS) or not count or not count.is_int:
        return None
    if not isinstance(condition, exp.LTE) and not (isinstance(condition, exp.EQ) and count.name == "1"):
        return None
    order = window.args["order"].expressions if window.args.get("order") else []
    rank = "" if isinstance(window.this, exp.RowNumber) else window.this.sql_name()
    return Top(count.name, order, node, window.args.get("partition_by") or [], rank)


def _unconditional(whole: Term, type_of: TypeOf) -> tuple[Term, list[Term]]:
    """Returns an aggregate without its FILTER, or the CASE that does a FILTER's work, and those conditions."""
    function, conditions = whole, []
    if isinstance(whole, exp.Filter):
        function, conditions = whole.this, conjuncts(whole.expression.this, type_of)
    if isinstance(function, exp.CountIf):
        return exp.Count(this=exp.Star()), conditions + conjuncts(function.this, type_of)
    is_distinct = isinstance(function.this, exp.Distinct) and len(function.this.expressions) == 1
    case = function.this.expressions[0] if is_distinct else function.this
    if isinstance(case, exp.Cast) and isinstance(case.this, exp.Predicate):
        one, zero = exp.Literal.number(1), exp.Literal.number(0)
        case = case.replace(exp.Case(ifs=[exp.If(this=case.this, true=one)], default=zero))
    if isinstance(case, exp.Case) and len(case.args["ifs"]) == 1:
        (branch,), default = case.args["ifs"], case.args.get("default")
        if default is None or isinstance(default, exp.Null) or (isinstance(function, exp.Sum) and _is(default, 0)):
            conditions += conjuncts(branch.this, type_of)
            case.replace(branch.args["true"].copy())
    if isinstance(function, exp.Sum) and _is(function.this, 1):
        function = exp.Count(this=exp.Star())
    return function.copy(), conditions


def _regrouped(function: Term, argument: Term | None) -> Term | None:
    """Returns the inner aggregate of a sum of sums or counts, a least of leasts or a greatest of greatests."""
    if isinstance(function, exp.Sum) and isinstance(argument, exp.Coalesce) and _is(argument.expressions[-1], 0):
        argument = argument.this if len(argument.expressions) == 1 else argument
    inner = argument.this if isinstance(argument, exp.Filter) else argument
    if inner is None or isinstance(inner.this, exp.Distinct) or not isinstance(function, exp.Sum | exp.Min | exp.Max):
        return None
    is_same = type(inner) is type(function) or (isinstance(function, exp.Sum) and isinstance(inner, exp.Count))
    return argument if is_same else None


def _is(node: exp.Expr, number: int) -> bool:
    return node.is_number and node.to_py() == number
