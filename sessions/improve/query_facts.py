"""In a worker: a query's filters, joins and calculations, in terms of base tables, so that queries can be compared."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from sqlglot import exp

from sqljury.core.domain.database import Schema
from sqljury.core.sql.conditions import bare_conjuncts
from sqljury.core.sql.dialects import written
from sqljury.core.sql.lineage import Lineage
from sqljury.core.sql.parse import SQLGLOT_FAULTS, parse

_LONGEST = 160  # anything longer is one question's logic, and would give its gold away
_ARITHMETIC = (exp.Add, exp.Sub, exp.Mul, exp.Div)
_PRESENTATION = (exp.Alias, exp.Paren, exp.Round, exp.Cast, exp.Coalesce)


class Field(NamedTuple):
    """A table's column, as the schema spells it."""

    table: str
    column: str
    sql: str  # with its table, and the quotes that the dialect needs


class Condition(NamedTuple):
    """A filter on one table's rows."""

    sql: str
    fields: tuple[Field, ...]
    texts: tuple[str, ...]  # the values that it names
    numbers: tuple[str, ...]


class Link(NamedTuple):
    tables: frozenset[str]
    sql: str  # every equality between the two


class Formula(NamedTuple):
    sql: str
    fields: tuple[Field, ...]
    name: str  # of the result's column, if the query gives one


class Facts(NamedTuple):
    tables: frozenset[str] = frozenset()
    fields: frozenset[Field] = frozenset()
    conditions: tuple[Condition, ...] = ()
    links: tuple[Link, ...] = ()
    formulas: tuple[Formula, ...] = ()
    codes: tuple[tuple[Field, str], ...] = ()  # each text that a column is compared with, anywhere
    grouped: frozenset[Field] = frozenset()  # what it shows as it is stored, or groups by
    measured: frozenset[Field] = frozenset()  # what its aggregates read


def facts_of(queries: Sequence[str], schema: Schema) -> list[Facts]:
    return [_facts(sql, schema) for sql in queries]


def _facts(sql: str, schema: Schema) -> Facts:
    """Empty for a query that cannot be read."""
    with suppress(*SQLGLOT_FAULTS):
        if tree := parse(sql, schema.dialect):
            return _Reader(tree, schema).facts()
    return Facts()


class _Reader:
    def __init__(self, tree: exp.Query, schema: Schema) -> None:
        self._tree, self._schema, self._lineage = tree, schema, Lineage(tree, schema)
        self._fields = {id(column): self._resolved(column) for column in tree.find_all(exp.Column)}

    def facts(self) -> Facts:
        tree, read = self._tree, self._lineage.tables_read()
        clauses = [where.this for where in tree.find_all(exp.Where) if isinstance(where.parent, exp.Select)]
        clauses += [join.args["on"] for join in tree.find_all(exp.Join) if join.args.get("on")]
        tests = [test for clause in clauses for test in bare_conjuncts(clause)]
        shown = [item.unalias() for item in tree.selects] + [k for g in tree.find_all(exp.Group) for k in g.expressions]
        return Facts(
            frozenset(table.name for table in self._schema.tables if table.name.lower() in read),
            frozenset(filter(None, self._fields.values())),
            tuple(dict.fromkeys(filter(None, map(self._condition, tests)))),
            tuple(self._links(tests)),
            tuple(dict.fromkeys(self._formulas())),
            tuple(dict.fromkeys(self._codes())),
            frozenset(filter(None, (self._fields.get(id(item)) for item in shown))),
            frozenset(field for call in tree.find_all(exp.AggFunc) for field in self._fields_in(call) if field),
        )

    def _resolved(self, column: exp.Column) -> Field | None:
        if not (found := self._lineage.base_column(column)):
            return None
        table, name = found[0], found[1].name
        return Field(table.name, name, written(self._schema, table.namespace, table.name, name))

    def _fields_in(self, node: exp.Expr) -> list[Field | None]:
        columns = node.find_all(exp.Column, bfs=False)
        return [self._fields[id(column)] for column in columns if not self._lineage.is_string(column)]

    def _plain(self, node: exp.Expr) -> tuple[str, tuple[Field, ...]] | None:
        """The expression over base columns, and those columns. None unless it is short and stands on its own."""
        fields = self._fields_in(node)
        if not fields or not all(fields) or node.find(exp.Query, exp.Window):
            return None
        copy = exp.Paren(this=node.copy())
        for column, twin in zip(list(node.find_all(exp.Column)), list(copy.find_all(exp.Column)), strict=True):
            field = self._fields[id(column)]
            twin.replace(exp.Var(this=field.sql) if field else exp.Literal.string(column.name))
        sql = _usual_form(copy.this, self._schema.dialect)
        return (sql, tuple(dict.fromkeys(filter(None, fields)))) if len(sql) <= _LONGEST else None

    def _texts_in(self, node: exp.Expr) -> list[str]:
        quoted = [column.name for column in node.find_all(exp.Column) if self._lineage.is_string(column)]
        return [value.name for value in node.find_all(exp.Literal, bfs=False) if value.is_string] + quoted

    def _condition(self, test: exp.Expr) -> Condition | None:
        if not (plain := self._plain(test)) or len({field.table for field in plain[1]}) > 1 or self._ends(test):
            return None
        numbers = tuple(value.name for value in test.find_all(exp.Literal) if value.is_number)
        return Condition(*plain, tuple(self._texts_in(test)), numbers)

    def _ends(self, test: exp.Expr) -> list[Field]:
        """The two columns that the test equates, if it does."""
        sides = [self._fields.get(id(side)) for side in test.iter_expressions()] if isinstance(test, exp.EQ) else []
        return sorted(filter(None, sides)) if all(sides) else []

    def _links(self, tests: list[exp.Expr]) -> Iterator[Link]:
        equalities: dict[frozenset[str], set[str]] = defaultdict(set)
        for one, other in filter(None, map(self._ends, tests)):
            if one.table != other.table:
                equalities[frozenset((one.table, other.table))].add(f"{one.sql} = {other.sql}")
        return (Link(tables, " AND ".join(sorted(found))) for tables, found in equalities.items())

    def _formulas(self) -> Iterator[Formula]:
        for item in (item for select in self._tree.find_all(exp.Select) for item in select.expressions):
            node = item
            while isinstance(node, _PRESENTATION):
                node = node.this
            # The sum and the average of one amount share its definition.
            if isinstance(node, exp.Sum | exp.Avg) and isinstance(node.this.unnest(), _ARITHMETIC):
                node = node.this.unnest()
            if (isinstance(node, _ARITHMETIC) or node.find(exp.AggFunc)) and (plain := self._plain(node)):
                yield Formula(*plain, item.alias)
        for node in self._tree.find_all(exp.AtTimeZone, exp.ConvertTimezone):
            if not isinstance(node.parent, exp.AtTimeZone) and (plain := self._plain(node)):
                yield Formula(*plain, "")

    def _codes(self) -> Iterator[tuple[Field, str]]:
        for test in self._tree.find_all(exp.EQ, exp.NEQ, exp.In, exp.NullSafeEQ, exp.NullSafeNEQ, bfs=False):
            fields = [field for side in test.iter_expressions() if (field := self._fields.get(id(side)))]
            if len(fields) == 1 and not test.find(exp.Query):
                yield from ((fields[0], text) for text in self._texts_in(test))


def _usual_form(node: exp.Expr, dialect: str) -> str:
    """The SQL in one spelling for all the usual ones, since golds by several hands write one filter in several ways."""
    is_negated = isinstance(node, exp.Not)
    test = node.this.unnest() if is_negated else node
    is_negated ^= bool(test.args.get("negate"))
    if isinstance(test, exp.EQ) and isinstance(test.this, exp.Literal):
        test = exp.EQ(this=test.expression, expression=test.this)
    subject = test.this.sql(dialect, comments=False) if isinstance(test.this, exp.Expr) else ""
    if isinstance(test, exp.EQ | exp.Is) and isinstance(test.expression, exp.Boolean):
        if isinstance(test, exp.EQ) or not is_negated:  # IS NOT TRUE also keeps NULL
            return subject if test.expression.this != is_negated else f"NOT {subject}"
    elif isinstance(test, exp.Is) and isinstance(test.expression, exp.Null):
        return f"{subject} IS NOT NULL" if is_negated else f"{subject} IS NULL"
    elif isinstance(test, exp.EQ | exp.In) and (values := test.expressions or filter(None, [test.expression])):
        listed = sorted(value.sql(dialect, comments=False) for value in values)
        if len(listed) == 1:
            return f"{subject} {'<>' if is_negated else '='} {listed[0]}"
        if listed:
            return f"{subject} {'NOT IN' if is_negated else 'IN'} ({', '.join(listed)})"
    return node.sql(dialect, comments=False)
