"""Writes a flattened query's terms as text that does not depend on its aliases or on the order of its operands."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import reduce

from sqlglot import exp

from sqljury.core.sqldiff.conditions import MIRRORED, all_of
from sqljury.core.sqldiff.flat_query import EITHER, Filter, FlatQuery, JoinKind, Term

_CHAINS = (exp.And, exp.Or, exp.Add, exp.Mul)
_TIGHTNESS = ((exp.Or,), (exp.And,), (exp.Not,), (exp.Predicate,), (exp.Add, exp.Sub), (exp.Binary,))


class Spelling:
    def __init__(self, query: FlatQuery) -> None:
        self.query = query
        self._labels = {number: use.name for number, use in query.uses.items()}
        self._partial: set[Filter] = set()
        self._grain = ""
        self._labels |= self._numbered_twins()
        self._grain = self.keys(query.result.grain)
        self._partial = self._partial_filters()

    def label(self, use: str) -> str:
        """Returns a table's name, numbered if the table is joined to itself."""
        return self._labels[use]

    def labels(self, uses: Iterable[str]) -> str:
        return ", ".join(sorted(set(map(self.label, uses))))

    def is_partial(self, found: Filter) -> bool:
        return found in self._partial

    def source(self, number: str) -> str:
        """Returns a table's name, or the SQL that makes rows without one."""
        use = self.query.uses[number]
        if not use.is_generated:
            return self.label(number)
        made = (use.node.this if isinstance(use.node, exp.Table) else use.node).copy()
        made.set("alias", None)
        return made.sql(self.query.lineage.schema.dialect, comments=False)

    def text(self, term: Term) -> str:
        return self._sql(self._spelt(term))

    def keys(self, terms: Iterable[Term]) -> str:
        """Returns keys in no particular order. A foreign key is spelt as the key that it refers to."""
        return ", ".join(sorted({self.text(self._referred(term)) for term in terms}))

    def order(self, keys: Sequence[Term]) -> str:
        return ", ".join(self.text(exp.Ordered(**{**k.copy().args, "this": self._referred(k.this)})) for k in keys)

    def _sql(self, term: Term) -> str:
        return term.sql(self.query.lineage.schema.dialect, comments=False, copy=True)

    def _referred(self, term: Term) -> Term:
        use = self.query.uses.get(term.table) if isinstance(term, exp.Column) else None
        for key in use.table.foreign_keys if use and use.table else ():
            if key.columns == (term.name,) and key.references and self._is_only_way(key.table, term):
                return exp.column(key.references[0], key.table, quoted=False)
        return term.copy()

    def _is_only_way(self, target: str, column: Term) -> bool:
        """Whether the column is its table's one foreign key to the target, which is another table."""
        table = self.query.uses[column.text("table")].table
        return bool(table and table.name != target and sum(key.table == target for key in table.foreign_keys) == 1)

    def _spelt(self, term: Term) -> Term:
        if isinstance(term, exp.Column):
            return exp.column(term.name, self._labels.get(term.table, term.table) or None, quoted=False)
        if isinstance(term, _CHAINS):  # as a whole, since to sort it again at each link takes quadratic time
            return self._in_order(_chained(type(term), map(self._spelt, term.flatten(unnest=False))))
        node = type(term)(**{key: self._argument(value) for key, value in term.args.items()})
        if under := self.query.rows_under(term):
            node = self._with_conditions(node, [found for found in under.filters if found in self._partial])
            text = self._sql(node)
            if under.repeated_by:
                text += f" [× {self.labels(under.repeated_by)}]"
            if (per := self.keys(under.per)) != self._grain:
                text += f" PER ({per})" if per else " OVER ()"
            return exp.Var(this=text)
        return self._in_order(node)

    def _argument(self, value: object) -> object:
        if isinstance(value, list):
            return list(map(self._argument, value))
        return self._spelt(value) if isinstance(value, exp.Expr) else value

    def _with_conditions(self, function: Term, filters: list[Filter]) -> Term:
        conditions = [self._spelt(found.condition) for found in filters]
        if isinstance(function, exp.Filter):
            function, conditions = function.this, [*conditions, function.expression.this]
        if not conditions:
            return function
        condition = self._in_order(all_of(conditions))
        return exp.Var(this=f"{self._sql(function)} FILTER (WHERE {self._sql(condition)})")

    def _in_order(self, node: Term) -> Term:
        """Sorts the operands whose order means nothing, and brackets those that need it."""
        if isinstance(node, exp.Paren):
            return node.unnest()
        if isinstance(node, _CHAINS):
            operands = list(node.flatten())
            operands = list(dict.fromkeys(operands)) if isinstance(node, exp.Connector) else operands
            operands.sort(key=lambda one: (one.is_number, self._sql(one)))
            return _chained(type(node), [_bracketed(one, node) for one in operands])
        if isinstance(node, exp.Coalesce) and all(one == node.this for one in node.expressions):
            return node.this  # type: ignore[no-any-return]
        if isinstance(node, exp.Anonymous) and node.name == EITHER:
            options = sorted(set(node.expressions), key=self._sql)
            return exp.Anonymous(this=EITHER, expressions=options) if len(options) > 1 else options[0]
        if isinstance(node, exp.Window):
            node.set("partition_by", sorted(node.args.get("partition_by") or (), key=self._sql))
        if isinstance(node, exp.Not) and isinstance(node.this, exp.Is):
            return exp.Var(this=f"{self._sql(node.this.this)} IS NOT {self._sql(node.this.expression)}")
        if type(node) in MIRRORED and self._rank(node.expression) < self._rank(node.this):
            node = MIRRORED[type(node)](this=node.expression, expression=node.this)
        if isinstance(node, exp.Binary | exp.Unary):
            for key in ("this", "expression"):
                if isinstance(child := node.args.get(key), exp.Expr):
                    node.set(key, _bracketed(child, node))
        return node

    def _rank(self, operand: Term) -> tuple[bool, str]:
        """Puts constants last in a comparison."""
        return not operand.find(exp.Column, exp.Var), self._sql(operand)

    def _numbered_twins(self) -> dict[str, str]:
        """Numbers the uses of a table that is joined to itself, by what each is joined on, and then by its filters."""
        query, twins = self.query, set(self.query.twins)
        links = [condition for join in query.joins for condition in join.conditions]
        for link in links:
            columns = [side for side in link.iter_expressions() if isinstance(side, exp.Column) and side.table]
            if len({self.label(c.table) for c in columns}) == 1 and len({c.name for c in columns}) == 2:
                twins |= {column.table for column in columns}
        roles: dict[str, dict[str, tuple[list[str], ...]]] = defaultdict(dict)
        for use in sorted(twins):
            name, self._labels[use] = self._labels[use], "~"
            groups = (links, [found.condition for found in query.filters])
            roles[name][use] = tuple(sorted(self.text(c) for c in group if use in query.uses_in(c)) for group in groups)
            self._labels[use] = name
        return {
            use: f"{name}#{n}"
            for name, uses in roles.items()
            for n, use in enumerate(sorted(uses, key=uses.__getitem__), 1)
        }

    def _partial_filters(self) -> set[Filter]:
        """Returns the filters that some readings of their table have and others lack."""
        query = self.query
        plain = [f for f in query.filters if not query.is_aggregated(f.condition) and not query.is_implied(f)]
        texts = {found: self.text(found.condition) for found in plain}
        filtered: dict[str, set[str]] = defaultdict(set)
        for found, text in texts.items():
            filtered[text] |= query.uses_in(found.condition)
        tested = {use for join in query.joins if join.kind is JoinKind.ANTI for use in join.right}
        lacking = {
            text
            for text, uses in filtered.items()
            if {self.label(use) for use in query.uses.keys() - uses - tested} & set(map(self.label, uses))
        }
        return {found for found, text in texts.items() if text in lacking}


def without_form(term: Term) -> Term:
    """Returns an output without its rounding, its ×100, its date format, its cast or its guards against NULL and 0."""
    if isinstance(term, exp.Round | exp.TimeToStr | exp.Nullif | exp.TsOrDsToTimestamp):
        return without_form(term.this)
    if isinstance(term, exp.Cast) and not term.is_type("date"):
        return without_form(term.this)
    if isinstance(term, exp.Coalesce) and len(term.expressions) == 1 and isinstance(term.expressions[0], exp.Literal):
        return without_form(term.this)
    if isinstance(term, exp.Mul):
        for factor, other in ((term.this, term.expression), (term.expression, term.this)):
            if factor.is_number and factor.to_py() in (1, 100):
                return without_form(other)
    if isinstance(term, exp.Add | exp.Sub | exp.Mul | exp.Div):
        return type(term)(**{**term.args, "this": without_form(term.this), "expression": without_form(term.expression)})
    return term.copy()


def _chained(kind: type[Term], operands: Iterable[Term]) -> Term:
    return reduce(lambda a, b: kind(this=a, expression=b), operands)


def _bracketed(child: Term, parent: Term) -> Term:
    inner, outer = (next((n for n, kinds in enumerate(_TIGHTNESS) if isinstance(x, kinds)), 9) for x in (child, parent))
    is_loose = (
        inner <= outer and not isinstance(child, exp.Dot) and isinstance(child, exp.Binary | exp.Predicate | exp.Not)
    )
    return exp.Paren(this=child) if is_loose else child
