"""Reads a query through its CTEs and subqueries into a `FlatQuery`."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date

from sqlglot import exp

from sqljury.core.domain.database import TableInfo
from sqljury.core.sql.conditions import bare_conjuncts
from sqljury.core.sql.lineage import Lineage, Source, is_named_table
from sqljury.core.sqldiff.aggregates import Aggregates, is_fresh
from sqljury.core.sqldiff.conditions import all_of, conjuncts, simplified
from sqljury.core.sqldiff.flat_query import (
    EITHER,
    RANKS,
    Filter,
    FlatQuery,
    Grouping,
    Join,
    JoinKind,
    Part,
    Rows,
    Term,
    Top,
    Use,
    column_of,
)
from sqljury.core.sqldiff.grain import Grain

_NULL_IF_ANY_IS = (exp.Binary, exp.Cast, exp.Neg, exp.In, exp.Anonymous, exp.Round, exp.Lower, exp.Upper)
_Scope = dict[Source, Rows]


def flatten(lineage: Lineage) -> FlatQuery:
    """Raises TooLargeError if that is too much work."""
    flat = FlatQuery(lineage)
    flat.result = _Reader(flat).read(lineage.tree, {})
    return flat


class _Reader:
    def __init__(self, flat: FlatQuery) -> None:
        self.flat, self.lineage = flat, flat.lineage
        self.grain, self.aggregates = Grain(flat), Aggregates(flat)

    def read(self, query: exp.Expr, scope: _Scope, link: Join | None = None) -> Rows:
        """Reads a query. `link` collects the conditions that tie it to the query around it."""
        self.flat.spend(20)
        if isinstance(query, exp.Subquery | exp.Lateral) and isinstance(query.this, exp.Query):
            return self.read(query.this, scope, link)
        if isinstance(query, exp.SetOperation):
            rows, order = self._combined(query, scope), query.args.get("order")
            rows.order = [self._sort_key(key, rows, scope) for key in order.expressions] if order else []
        elif isinstance(query, exp.Select):
            rows = self._select(query, dict(scope), link)
        else:
            return self._table(query, None, ())
        if limit := query.args.get("limit"):
            count, offset = limit.args.get("count") or limit.expression, query.args.get("offset")
            self.flat.tops.append(
                Top(str(count or 1), rows.order, limit, skipped=str(offset.expression) if offset else "")
            )
            rows.is_limited = True
        return rows

    def _table(self, node: exp.Expr, table: TableInfo | None, names: Sequence[str]) -> Rows:
        number = str(len(self.flat.uses))
        if table or is_named_table(node):
            name = table.full_name if table else node.name.lower()
            self.flat.uses[number] = Use(name, table, node)
        else:
            made = node.this if isinstance(node, exp.Table | exp.Lateral) else node
            kind = "series" if isinstance(made, exp.GenerateSeries) else made.key
            self.flat.uses[number] = Use(
                made.name.lower() if isinstance(made, exp.Anonymous) else kind, None, node, True
            )
        columns = {c.name.lower(): column_of(c.name, number) for c in table.columns} if table else {}
        if self.flat.uses[number].is_generated:
            columns = {name: column_of(f"value{n + 1 if n else ''}", number) for n, name in enumerate(names)}
        keys = [key for key in (table.primary_key, *table.unique) if key] if table else []
        part = Part(frozenset({number}), [[columns.get(c.lower(), exp.null()) for c in key] for key in keys])
        self.flat.spend(len(columns) // 10)
        return Rows(list(columns.items()), [part])

    def _source(self, source: Source, scope: _Scope, link: Join) -> Rows:
        names = [output.name for output in self.lineage.columns_of(source)]
        query = source.query.this if isinstance(source.query, exp.Lateral) else source.query
        if isinstance(query, exp.Query):
            rows = self.read(query, scope, link)
        else:
            rows = self._table(source.node, source.table, names)
        for n, name in enumerate(source.renamed[: len(rows.outputs)]):
            rows.outputs[n] = (name.lower(), rows.outputs[n][1])
        return rows

    def _combined(self, query: exp.SetOperation, scope: _Scope) -> Rows:
        left, right = self.read(query.this, scope), self.read(query.expression, scope)
        pairs = [(name, a, b) for (name, a), (_, b) in zip(left.outputs, right.outputs, strict=False)]
        if isinstance(query, exp.Union):
            outputs = [(name, exp.Anonymous(this=EITHER, expressions=self._branches(a, b))) for name, a, b in pairs]
            part = Part(left.uses | right.uses, [])
            left = Rows([*outputs], [part], filters=left.filters + right.filters, grain=left.grain)
        else:
            kind = JoinKind.ANTI if isinstance(query, exp.Except) else JoinKind.SEMI
            equal: list[Term] = [exp.EQ(this=self.flat.copy(a), expression=self.flat.copy(b)) for _, a, b in pairs]
            self.flat.joins.append(Join(kind, left.uses, right.uses, query.expression, equal))
        if query.args.get("distinct"):
            self._group(left, [term for _, term in left.outputs], query)
        return left

    def _branches(self, *terms: Term) -> list[Term]:
        return [self.flat.copy(one) for term in terms for one in (term.expressions if term.name == EITHER else [term])]

    def _select(self, select: exp.Select, scope: _Scope, link: Join | None) -> Rows:
        rows, found = Rows(), self.lineage.scopes.get(id(select))
        sources = self.lineage.sources(found) if found else []
        for source in sources:
            self._join(rows, source, scope)
        plain = [use for part in rows.parts if len(part.uses) == 1 and not part.is_grouped for use in part.uses]
        readings = Counter(self.flat.uses[use].name for use in plain)
        self.flat.twins.update(use for use in plain if readings[self.flat.uses[use].name] > 1)
        self._restrict(rows, select.args.get("where"), scope, link)

        items = list(self._items(select, sources, scope))
        keys = self._group_keys(select, items, scope)
        if link and link.conditions:  # a correlated subquery is computed for each value that ties it
            tied = [c for one in link.conditions for c in one.find_all(exp.Column) if c.table in rows.uses]
            keys += tied
        per = self.grain.fewest(rows, keys)
        rows.outputs = [(name, self.aggregates.computed(term, rows, per)) for name, term in items]
        own = [node for _, term in items for node in term.find_all(exp.AggFunc) if is_fresh(node)]
        before = Rows(**vars(rows))
        late = {
            clause: [
                self.aggregates.computed(self._term(node, scope), before, per)
                for node in bare_conjuncts(select.args.get(clause))
            ]
            for clause in ("having", "qualify")
        }
        if order := select.args.get("order"):
            rows.order = [
                self.aggregates.computed(self._sort_key(key, rows, scope), before, per) for key in order.expressions
            ]
        if (group := select.args.get("group")) or own or late["having"]:
            has_totals = bool(group and group.find(exp.Rollup, exp.Cube, exp.GroupingSets))
            self._group(rows, keys, group or select, has_totals=has_totals)
        for clause, terms in late.items():
            if clause == "qualify":
                everything = [*terms, *(term for _, term in rows.outputs)]
                rows.windows = [*rows.windows, *(w for term in everything for w in term.find_all(exp.Window))]
            for term, node in zip(terms, bare_conjuncts(select.args.get(clause)), strict=True):
                self._keep(rows, term, node, None)
        if distinct := select.args.get("distinct"):
            if on := distinct.args.get("on"):
                within = [self._term(key, scope) for key in on.expressions or [on]]
                order = [key for key in rows.order if key.this not in within]
                self.flat.tops.append(Top("1", order, distinct, within))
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
        self.flat.joins.append(join)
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
        for node in bare_conjuncts(clause):
            test, is_negated = (node.this.unnest(), True) if isinstance(node, exp.Not) else (node, False)
            if _is_membership(test):
                anti = JoinKind.NOT_IN if isinstance(test, exp.In) else JoinKind.ANTI
                self._membership(test, anti if is_negated else JoinKind.SEMI, scope)
            else:
                before, term = len(self.flat.joins), self._term(node, scope)
                if not term.find(exp.Count):  # a subquery with no match gives NULL, unless it counts
                    rows.outer = rows.outer + [j for j in self.flat.joins[before:] if isinstance(j.node, exp.Query)]
                self._keep(rows, term, node, link)

    def _membership(self, test: exp.Expr, kind: JoinKind, scope: _Scope) -> Rows:
        """Records IN or EXISTS as a join, and returns the rows of its subquery."""
        join, groupings = self._link(kind, scope, test), len(self.flat.groupings)
        query = test.args.get("query") or test.this
        inner = self.read(query, scope, join)
        join.right = inner.uses
        if query.unnest().args.get("distinct") and len(self.flat.groupings) > groupings:
            self.flat.groupings.pop()  # DISTINCT changes nothing here
        if isinstance(test, exp.In):
            tested = test.this.expressions if isinstance(test.this, exp.Tuple) else [test.this]
            pairs = [
                (self._term(a, scope), self.flat.copy(b)) for a, (_, b) in zip(tested, inner.outputs, strict=False)
            ]
            join.conditions += [exp.EQ(this=a, expression=b) for a, b in pairs]
            if kind is JoinKind.NOT_IN and all(self.flat.is_never_null(one, inner) for pair in pairs for one in pair):
                join.kind = JoinKind.ANTI
        tied = [side for one in join.conditions if isinstance(one, exp.EQ) for side in (one.this, one.expression)]
        is_plain = not any(part.is_grouped for part in inner.parts)
        if kind is JoinKind.SEMI and is_plain and not self.grain.undetermined(inner, tied, strict=True):
            join.kind = JoinKind.INNER  # at most one row can match
        self.flat.joins.append(join)
        return inner

    def _keep(self, rows: Rows, term: Term, node: exp.Expr, link: Join | None) -> None:
        """Records a condition. With `link`, it stands in the ON of an outer join, or in a subquery."""
        is_on = link is not None and bool(link.right)
        for condition in conjuncts(term, self.flat.type_of):
            uses = self.flat.uses_in(condition)
            if isinstance(condition, exp.EQ):
                rows.equal = [*rows.equal, (condition.this, condition.expression)]
            if link and (uses & link.left) and (uses - link.left):
                link.conditions.append(condition)
                continue
            if not is_on and self._tests_for_a_match(rows, condition):
                continue
            if top := _top(condition, node):
                self.flat.tops.append(top)
                continue
            sides = [self.flat.uses_in(side) for side in condition.iter_expressions()]
            is_comparison = isinstance(condition, exp.Predicate) and len(sides) == 2 and all(sides)
            is_comparison &= isinstance(condition, exp.EQ) or not self.flat.is_aggregated(condition)
            if is_comparison and not sides[0] & sides[1] and sides[0] | sides[1] <= rows.uses:
                self.flat.joins.append(Join(JoinKind.INNER, sides[0], sides[1], node, [condition]))
                continue
            found = Filter(condition, node, after_limit=rows.is_limited)
            found.after = [w for w in rows.windows if self._crosses(condition, w)]
            if link and is_on:
                found.only_matches = link.kind is JoinKind.FULL or bool(uses & link.left)
            else:
                found.after_join = next((j for j in rows.outer if uses & j.right), None)
            self.flat.filters.append(found)
            rows.filters = [*rows.filters, found]

    def _tests_for_a_match(self, rows: Rows, condition: Term) -> bool:
        """Changes the outer joins that a condition undoes. Returns whether that is all that the condition does."""
        test = condition.this if isinstance(condition, exp.Not) else condition
        is_null_test = isinstance(test, exp.Is) and isinstance(test.expression, exp.Null)
        for join in rows.outer:
            sides = [side for one in join.conditions if isinstance(one, exp.EQ) for side in one.iter_expressions()]
            is_key = is_null_test and (
                test.this in sides or bool((c := self.flat.column_info(test.this)) and c.not_null)
            )
            is_key = is_key and self.flat.uses_in(test.this) <= join.right and join.kind is JoinKind.LEFT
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
        if under := self.flat.rows_under(term):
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
                            yield name, self._term(replaced[name], scope) if name in replaced else self.flat.copy(term)

    def _group_keys(self, select: exp.Select, items: list[tuple[str, Term]], scope: _Scope) -> list[Term]:
        if not (group := select.args.get("group")):
            return []
        if group.args.get("all"):
            return [term for _, term in items if not any(map(is_fresh, term.find_all(exp.AggFunc)))]
        lists = (exp.Group, exp.Rollup, exp.Cube, exp.GroupingSets, exp.Tuple, exp.Paren)
        keys = [node for node in group.walk(prune=lambda n: not isinstance(n, lists)) if not isinstance(node, lists)]
        return [_at_position(key, items) or self._term(key, scope) for key in keys]

    def _sort_key(self, key: exp.Expr, rows: Rows, scope: _Scope) -> Term:
        is_bare = isinstance(key.this, exp.Column) and not key.this.table
        named = dict(rows.outputs).get(key.this.name.lower()) if is_bare else None
        term = self.flat.copy(named or _at_position(key.this, rows.outputs) or self._term(key.this, scope))
        return exp.Ordered(this=term, desc=bool(key.args.get("desc")), nulls_first=key.args.get("nulls_first"))

    def _group(self, rows: Rows, keys: list[Term], node: exp.Expr, *, has_totals: bool = False) -> None:
        fewest = self.grain.fewest(rows, keys)
        if fewest:
            self.flat.groupings.append(Grouping(fewest, node, has_totals))
        rows.parts, rows.grain = [Part(rows.uses, [fewest], is_grouped=True)], fewest
        rows.outer = [] if has_totals else [j for j in rows.outer if any(self.flat.uses_in(k) <= j.right for k in keys)]

    def _term(self, node: exp.Expr, scope: _Scope) -> Term:
        self.flat.spend(1)
        if isinstance(node, exp.Alias | exp.Paren):
            return self._term(node.this, scope)
        if isinstance(node, exp.Column):
            return self._resolved(node, scope)
        if _is_membership(node):
            inner = self._membership(node, JoinKind.LEFT, scope)
            return exp.Anonymous(this="HAS_MATCH", expressions=[column_of("*", use) for use in sorted(inner.uses)])
        if isinstance(node, exp.Query):
            link = self._link(JoinKind.LEFT, scope, node)
            inner = self.read(node, scope, link)
            link.right = inner.uses
            self.flat.joins.append(link)
            return self.flat.copy(inner.outputs[0][1]) if inner.outputs else exp.null()
        args = _window_args(node) if isinstance(node, exp.Window) else node.args
        term = type(node)(**{key: self._argument(value, scope) for key, value in args.items()})
        if isinstance(term, exp.If) and isinstance(node.parent, exp.Case):
            return term
        term = simplified(term, dates_are_text=self.flat.dates_are_text)
        if isinstance(term, exp.Case):
            for branch in term.args["ifs"]:
                branch.set("this", all_of(conjuncts(branch.this, self.flat.type_of)))
        elif isinstance(term, exp.Cast) and term.is_type("date") and self.flat.type_of(term.this) is date:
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
        term = self._output(scope[source], found.name.name.lower()) if source else column_of(column.name.lower(), "")
        if found.name is not column.this:  # a field of a struct
            term = exp.Dot(this=term, expression=exp.to_identifier(column.name.lower(), quoted=False))
        if "start" in column.this.meta:
            term.meta.setdefault("start", column.this.meta["start"])
        return term

    def _output(self, rows: Rows, name: str) -> Term:
        found = next((term for own, term in rows.outputs if own == name), None)
        return self.flat.copy(found) if found else column_of(name, min(rows.uses, default=""))


def _is_membership(node: exp.Expr) -> bool:
    return isinstance(node, exp.Exists) or (isinstance(node, exp.In) and bool(node.args.get("query")))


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
    if not isinstance(window, exp.Window) or not isinstance(window.this, RANKS) or not count or not count.is_int:
        return None
    if not isinstance(condition, exp.LTE) and not (isinstance(condition, exp.EQ) and count.name == "1"):
        return None
    order = window.args["order"].expressions if window.args.get("order") else []
    rank = "" if isinstance(window.this, exp.RowNumber) else window.this.sql_name()
    return Top(count.name, order, node, window.args.get("partition_by") or [], rank)
