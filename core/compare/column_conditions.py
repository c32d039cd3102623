"""Reads the conditions of a query as meanings, so that a column's name can be held against the rows that it takes.

`state = 'Lost'` says "lost", and both `state <> 'Lost'` and `lost_on IS NULL` say "not lost".
"""

from collections.abc import Iterator

from sqlglot import exp

from sqljury.core.compare import column_makeup as makeup
from sqljury.core.compare.result import Column, Result
from sqljury.core.sql import vocabulary
from sqljury.core.sql.meanings import meaning_of, meanings, meanings_in, opposite

_TYPE_WORDS = "id code key date time day utc flag flg 番号 コード 日 日時 日付 フラグ"
_EQUALS, _DIFFERS = (exp.EQ, exp.NullSafeEQ, exp.In, exp.Is), (exp.NEQ, exp.NullSafeNEQ)
_ABSENT = "<absent>"


def own_states(column: Column) -> frozenset[str]:
    """What the conditions inside the column's own expression say of its rows."""
    return _states(column.nodes, column.result)


def states(column: Column) -> frozenset[str]:
    """What all its conditions say of its rows, with those that the query puts on every figure."""
    shared = column.result.derived(_shared_states) if makeup.holds(column) is makeup.Holds.FIGURES else frozenset()
    return _agreed(column.derived(own_states) | shared)


def is_about_absence(column: Column) -> bool:
    """Whether it takes the rows that have no match in another table."""
    return _ABSENT in column.derived(states)


def is_a_part(column: Column) -> bool:
    """Whether it takes only some of the rows that its query keeps, or takes one total from another."""
    return any(isinstance(node, exp.Predicate | exp.Filter | exp.CountIf | exp.If | exp.Sub) for node in column.nodes)


def has_plain_name(column: Column) -> bool:
    """Whether its name says no more than what is counted or added up, as `total_fees` and `members` do."""
    sources = {one.name for one in column.stored} - makeup.tested(column)
    plain = meanings_in(vocabulary.VAGUE).union(*map(meanings, sources | column.result.tables))
    return meanings(column.given_name) <= plain | {opposite(meaning_of("net"))}


def support_for_names(one: Column, other: Column) -> int:
    """How much better two names suit their own columns' SQL than each other's. Below 0, they seem exchanged."""
    return _support(one, one) + _support(other, other) - _support(one, other) - _support(other, one)


def _support(name: Column, made: Column) -> int:
    """The words of one column's name that the SQL of a column bears out, less those that it contradicts."""
    said, kept = meanings(name.given_name), made.derived(own_states)
    return len(said & made.derived(_description)) - len(said.intersection(map(opposite, kept)))


def _description(column: Column) -> frozenset[str]:
    kept, tested = column.derived(own_states), makeup.tested(column)
    sources = {one for stored in column.stored if stored.name not in tested for one in _subject(stored.name)}
    sources = sources.difference(map(opposite, kept), *map(meanings, column.result.tables))
    counting = {meaning_of("count")}  # a sum of ones counts too, and a ratio of counts does not
    done = column.derived(makeup.operations) - counting
    return kept | sources | done | (counting if makeup.counts(column) or makeup.sums_ones(column) else set())


def _shared_states(result: Result) -> frozenset[str]:
    joins = result.lineage.tree.find_all(exp.Join) if result.lineage else ()
    on_joins = [node for join in joins if (on := join.args.get("on")) for node in on.walk()]
    return _states(result.derived(makeup.where_nodes) + on_joins, result)


def _states(nodes: list[exp.Expr], result: Result) -> frozenset[str]:
    found: set[str] = set()
    for node in nodes:
        if isinstance(node, exp.Predicate | exp.Column) and (said := set(_said_by(node, result))):
            is_turned = _is_turned(node)
            if is_turned is not None:
                found |= set(map(opposite, said)) if is_turned else said
    return _agreed(frozenset(found - {opposite(_ABSENT)}))


def _agreed(found: frozenset[str]) -> frozenset[str]:
    return found.difference(map(opposite, found))


def _said_by(test: exp.Expr, result: Result) -> Iterator[str]:
    """The meanings that are true of a row that passes the test."""
    if isinstance(test, exp.Column):
        is_flag = isinstance(test.parent, exp.Not | exp.Connector | exp.Where | exp.CountIf)
        yield from _subject(test.name) if is_flag else ()
    elif isinstance(test, exp.Exists) or (isinstance(test, exp.In) and test.args.get("query")):
        yield opposite(_ABSENT)
    elif isinstance(test, _EQUALS + _DIFFERS):
        is_equal = isinstance(test, _EQUALS) and not test.args.get("negate")
        for value in test.expressions if isinstance(test, exp.In) else [test.expression]:
            said = _said_by_value(test.this, value, result)
            yield from said if is_equal else map(opposite, said)


def _said_by_value(tested: exp.Expr, value: exp.Expr, result: Result) -> frozenset[str]:
    if value.is_string:
        return frozenset(one for one in meanings(value.name) if not one.isdigit())
    if not isinstance(tested, exp.Column) or not isinstance(value, exp.Null | exp.Boolean):
        return frozenset()
    if isinstance(value, exp.Null) and _is_outer_joined(tested):
        return frozenset([_ABSENT])
    tables = {one.table for one in result.lineage.stored_in([tested])} if result.lineage else set()
    said = _subject(tested.name).difference(*map(meanings, filter(None, tables)))
    return said if isinstance(value, exp.Boolean) and value.this else frozenset(map(opposite, said))


def _is_outer_joined(column: exp.Column) -> bool:
    """Whether the column is NULL where a LEFT JOIN finds no row: an id of the joined table, tested after the join."""
    select = column.find_ancestor(exp.Select, exp.Join)
    joins = select.args.get("joins") or () if isinstance(select, exp.Select) else ()
    is_joined = any(join.side == "LEFT" and column.table in ("", join.alias_or_name) for join in joins)
    return is_joined and not meanings(column.name).isdisjoint(meanings("id code key 番号 コード"))


def _subject(name: str) -> frozenset[str]:
    return meanings(name) - meanings(_TYPE_WORDS) - meanings_in(vocabulary.VAGUE) - {meaning_of("status")}


def _is_turned(test: exp.Expr) -> bool | None:
    """Whether the rows that count are those that fail the test. None where it only chooses how a row counts."""
    is_turned, node = False, test
    while (parent := node.parent) and not isinstance(parent, exp.CTE | exp.From):
        if isinstance(parent, exp.Sub) and node.arg_key == "expression":
            return None
        is_turned ^= isinstance(parent, exp.Not)
        if isinstance(parent, exp.If) and node.arg_key == "this":
            case = parent.parent if isinstance(parent.parent, exp.Case) else None
            rest = case.args.get("default") if case else parent.args.get("false")
            if (case and len(case.args["ifs"]) > 1) or _is_nothing(rest) == _is_nothing(parent.args.get("true")):
                return None
            is_turned ^= not _is_nothing(rest)
        node = parent
    return is_turned


def _is_nothing(value: exp.Expr | None) -> bool:
    return value is None or isinstance(value, exp.Null) or (value.is_number and not float(value.to_py()))
