"""Gives each way of writing an aggregate one form, and notes the rows that it is taken over."""

from sqlglot import exp

from sqljury.core.sqldiff.conditions import TypeOf, all_of, conjuncts
from sqljury.core.sqldiff.flat_query import Aggregated, FlatQuery, Part, Rows, Term, column_of
from sqljury.core.sqldiff.grain import Grain


class Aggregates:
    def __init__(self, flat: FlatQuery) -> None:
        self.flat, self.grain = flat, Grain(flat)

    def computed(self, term: Term, rows: Rows, per: list[Term]) -> Term:
        """Returns the term with each new aggregate in one form, and noted with the rows that it is taken over."""
        holder = exp.Paren(this=self.flat.copy(term))
        for node in reversed(list(holder.find_all(exp.AggFunc, exp.Window, bfs=False))):
            if is_fresh(node):
                whole = node.parent if isinstance(node.parent, exp.Filter) else node
                whole.replace(self._aggregate(whole, rows, per))
            elif isinstance(node, exp.Window) and _is_whole_partition(node):
                grouped = Rows(parts=[Part(rows.uses, [per], True)], filters=rows.filters) if per else rows
                node.replace(self._aggregate(node.this, grouped, node.args.get("partition_by") or []))
        return holder.this.pop()  # type: ignore[no-any-return]

    def _aggregate(self, whole: Term, rows: Rows, per: list[Term]) -> Term:
        function, conditions = _unconditional(whole, self.flat.type_of)
        filters, argument = list(rows.filters), function.this
        owners = self.flat.uses_in(function)
        if isinstance(function, exp.Count):
            function, owners = self._count(function, rows, per)
        minds_copies = not isinstance(function, exp.Min | exp.Max) and not isinstance(function.this, exp.Distinct)
        starts = [use for part in rows.parts if part.uses & owners for use in part.uses]
        repeating = self.grain.undetermined(rows, per, starts) if minds_copies and owners else []
        repeated = frozenset().union(*(part.uses for part in self.grain.roots(rows, repeating) or repeating))
        if not conditions and (inner := _regrouped(function, argument)) and (under := self.flat.rows_under(inner)):
            function, repeated = inner, repeated | under.repeated_by
            filters = list(dict.fromkeys(filters + under.filters))
        elif conditions:
            function = exp.Filter(this=function, expression=exp.Where(this=all_of(conditions)))
        function = function.copy()
        function.meta["rows"] = len(self.flat.aggregated)
        self.flat.aggregated.append(Aggregated(rows.uses, filters, per, repeated))
        return function

    def _count(self, count: exp.Count, rows: Rows, per: list[Term]) -> tuple[Term, frozenset[str]]:
        """Returns a count that names what it counts, as COUNT(orders.*) does, and the uses that it is about."""
        counted = count.this
        is_distinct = isinstance(counted, exp.Distinct)
        term = counted.expressions[0] if is_distinct and len(counted.expressions) == 1 else counted
        optional = frozenset().union(*(join.right for join in rows.outer))
        roots = self.grain.roots(rows, rows.parts, per)
        is_any_row = term is None or isinstance(term, exp.Star | exp.Literal)
        if not is_distinct and (is_any_row or self.flat.is_never_null(term, rows)):
            roots = [root for root in roots if not root.uses & optional]
        elif term is not None and self.flat.is_never_null(term, Rows()):
            roots = [r for r in roots if term.table in r.uses and (not is_distinct or [term] in r.keys)]
            if not roots:
                return count, self.flat.uses_in(count)
        else:
            return count, self.flat.uses_in(count)
        if roots and roots[0].is_grouped and (keys := [key.copy() for key in roots[0].keys[0] if key not in per]):
            return exp.Count(this=exp.Distinct(expressions=keys)), roots[0].uses
        if roots and len(roots[0].uses) == 1 and not roots[0].is_grouped:
            return exp.Count(this=column_of("*", *roots[0].uses)), roots[0].uses
        return exp.Count(this=exp.Star()), frozenset()


def is_fresh(node: exp.Expr) -> bool:
    """Whether this is an aggregate of the query being read: not one of an inner query, nor a window's function."""
    whole = node.parent if isinstance(node.parent, exp.Filter | exp.IgnoreNulls) and node.arg_key == "this" else node
    is_windowed = isinstance(whole.parent, exp.Window) and whole.arg_key == "this"
    return isinstance(node, exp.AggFunc) and not is_windowed and whole.meta_get("rows") is None


def _is_whole_partition(window: exp.Window) -> bool:
    is_plain = isinstance(window.this, exp.Sum | exp.Count | exp.Avg | exp.Min | exp.Max | exp.Filter)
    return is_plain and not window.args.get("order") and not window.args.get("spec")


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
