"""A query as the edit rules see it: its text, its tree, and what its parts mean in terms of base tables."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from sqlglot import exp

from sqljury.core.compare.result import Caching, Run
from sqljury.core.domain.database import ColumnInfo, Schema, TableInfo
from sqljury.core.domain.verdict import Change
from sqljury.core.sql.dialects import written
from sqljury.core.sql.layout import Layout
from sqljury.core.sql.lineage import BaseColumn, Definition, Lineage, Source, base_column_of
from sqljury.core.sql.parse import parse

# Equal for expressions that compute the same thing from the same base columns, whatever their aliases and CTEs.
Meaning = tuple[str | BaseColumn, ...]

_LONGEST_MEANING = 150
_TRANSPARENT = (exp.Alias, exp.Paren, exp.TsOrDsToDate, exp.TsOrDsToTimestamp, exp.Where, exp.Having)
_KEEP_THEIR_TYPE = (
    exp.Alias,
    exp.Paren,
    exp.Min,
    exp.Max,
    exp.Coalesce,
    exp.Window,
    exp.Lag,
    exp.Lead,
    exp.Add,
    exp.Sub,
)
_NUMERIC = (exp.AggFunc, exp.Mul, exp.Div, exp.Round, exp.DateDiff, exp.RowNumber, exp.Extract, exp.Filter, exp.Abs)
_TYPE_WORDS = {
    "timestamp": ("TIME",),
    "date": ("DATE",),
    "boolean": ("BOOL",),
    "text": ("CHAR", "TEXT", "STRING", "ENUM"),
    "number": ("INT", "DEC", "NUM", "REAL", "DOUB", "FLOAT"),
}


class Readable(NamedTuple):
    """A column that a SELECT can read from one of its sources."""

    sql: str  # as that SELECT would write it
    name: str  # the same without a qualifier
    definition: Definition
    meaning: Meaning
    source: Source


class Query(Layout, Caching):
    """`other` is the query whose result this one should give, if its SQL is known. `run` lets rules read values."""

    def __init__(self, sql: str, tree: exp.Query, schema: Schema, other: "Query | None", run: Run | None) -> None:
        super().__init__(sql, schema.dialect)
        self.tree, self.schema, self.other, self.run = tree, schema, other, run
        self.lineage = Lineage(tree, schema)
        self.nodes = list(tree.walk(bfs=False))
        self.selects = [node for node in self.nodes if isinstance(node, exp.Select)]
        self._meanings: dict[int, Meaning] = {}
        self._readable: dict[int, list[Readable]] = {}
        self._types: dict[BaseColumn | int, str] = {}
        self._plain: dict[int, str] = {}

    def meaning(self, node: Definition) -> Meaning:
        if isinstance(node, BaseColumn):
            return (node,)
        if id(node) not in self._meanings:
            self._meanings[id(node)] = ()  # a recursive CTE finds this and stops
            found = self._find_meaning(node)
            is_long = len(found) > _LONGEST_MEANING  # CTEs that each use the last one twice double it each time
            self._meanings[id(node)] = (*found[:_LONGEST_MEANING], str(hash(found))) if is_long else found
        return self._meanings[id(node)]

    @cached_property
    def meanings(self) -> set[Meaning]:
        return {
            self.meaning(node) for node in self.nodes if isinstance(node, exp.Condition | exp.Subquery | exp.Filter)
        }

    def stored_in(self, node: Definition) -> list[BaseColumn]:
        """The base columns that an expression is made of."""
        return list(dict.fromkeys(part for part in self.meaning(node) if isinstance(part, BaseColumn)))

    def subject(self, node: Definition) -> list[BaseColumn]:
        """What an expression is about. A rank, or a value made from several columns, goes by its own name."""
        found = []
        for column in [node] if isinstance(node, BaseColumn) else node.find_all(exp.Column, bfs=False):
            stored = self.stored_in(column)
            if len(stored) == 1 and not {"window", "count"} & set(self.meaning(column)):
                found += stored
            elif isinstance(column, exp.Column) and not self.lineage.is_string(column):
                found.append(BaseColumn("", column.name))
        return found

    @cached_property
    def stored(self) -> set[BaseColumn]:
        """The base columns that the query uses anywhere."""
        named = {part for meaning in self.meanings for part in meaning if isinstance(part, BaseColumn)}
        return named | {column for link in self.links for column in link}

    @cached_property
    def links(self) -> list[tuple[BaseColumn, BaseColumn]]:
        """The base columns that the query joins on, each pair both ways round."""
        pairs = [(self.meaning(one), self.meaning(other)) for node in self.nodes for one, other in self._equated(node)]
        columns = [(a[0], b[0]) for a, b in pairs if len(a) == len(b) == 1]
        found = [(a, b) for a, b in columns if isinstance(a, BaseColumn) and isinstance(b, BaseColumn)]
        return list(dict.fromkeys([*found, *((b, a) for a, b in found)]))

    def is_key(self, column: Definition) -> bool:
        """Whether it is a base column that identifies rows: a declared key, or one that either query joins on."""
        meaning = self.meaning(column)
        if len(meaning) != 1 or not (found := self.column_info(meaning[0])):
            return False
        table, info = found
        keys = (table.primary_key, *(key.columns for key in table.foreign_keys))
        links = [*self.links, *(self.other.links if self.other else ())]
        return any(info.name in key for key in keys) or any(one == meaning[0] for one, _ in links)

    def column_info(self, column: str | BaseColumn) -> tuple[TableInfo, ColumnInfo] | None:
        return self.lineage.base_column(column) if isinstance(column, BaseColumn) else None

    def type_of(self, node: Definition) -> str:
        """One of timestamp, date, boolean, text and number, or nothing when that is not plain to see."""
        if (key := node if isinstance(node, BaseColumn) else id(node)) not in self._types:
            self._types[key] = self._find_type(node)
        return self._types[key]

    def sources(self, select: exp.Expr | None) -> list[Source]:
        scope = self.lineage.scopes.get(id(select))
        return self.lineage.sources(scope) if scope else []

    def source_of(self, column: exp.Column) -> Source | None:
        return next(iter(self.lineage.refers_to(column).sources), None)

    def joined(self, join: exp.Expr) -> Source | None:
        """The source that a JOIN adds."""
        return next((one for one in self.sources(join.parent) if one.node.unnest() is join.this.unnest()), None)

    def columns_from(self, source: Source) -> list[exp.Column]:
        """Every use of one of the source's columns."""
        columns = source.scope.expression.find_all(exp.Column, bfs=False)
        return [column for column in columns if self.source_of(column) is source]

    def readable(self, select: exp.Expr | None) -> list[Readable]:
        if id(select) not in self._readable:
            self._readable[id(select)] = [one for source in self.sources(select) for one in self._readable_in(source)]
        return self._readable[id(select)]

    def keys_within_reach(self, select: exp.Expr | None) -> Iterator[tuple[Readable, tuple[Change, ...]]]:
        """The keys that a SELECT can read, or could with a change that has the step before it pass one on."""
        readable = self.readable(select)
        yield from ((one, ()) for one in readable if self.is_key(one.definition))
        taken = {one.name.lower() for one in readable}
        for source in self.sources(select):
            step = source.query
            if isinstance(step, exp.Select) and not is_grouped(step) and not step.args.get("distinct"):
                end = self.clauses(step)[0].span.end
                for one in self.readable(step):
                    if self.is_key(one.definition) and one.name.lower() not in taken:
                        taken.add(one.name.lower())
                        yield one._replace(sql=one.name, source=source), (Change(end, end, f", {one.sql}"),)

    def qualifier(self, source: Source) -> str:
        """The source's alias, or else its name, as it is written."""
        node = source.node.parent if isinstance(source.node.parent, exp.Subquery) else source.node
        name = node.args["alias"].this if node.args.get("alias") else node.this
        return name.sql(self.dialect) if isinstance(name, exp.Identifier) else ""

    def plain(self, node: Definition) -> str:
        """The expression as SQL with no aliases, so that equal logic in two queries reads the same."""
        if isinstance(node, BaseColumn):
            return written(self.schema, found[1].name) if (found := self.column_info(node)) else node.name
        if id(node) not in self._plain:
            copy = exp.Paren(this=node.copy())
            for column, twin in zip(list(node.find_all(exp.Column)), list(copy.find_all(exp.Column)), strict=True):
                found = self.lineage.base_column(column)
                name = written(self.schema, found[1].name if found else column.name)
                twin.replace(exp.Literal.string(column.name) if self.lineage.is_string(column) else exp.Var(this=name))
            self._plain[id(node)] = copy.this.unalias().sql(self.dialect, comments=False)
        return self._plain[id(node)]

    def full_name(self, column: Definition) -> str:
        """The table and column that this stands for unchanged, or nothing."""
        found = self.lineage.base_column(column)
        return f"{found[0].name}.{found[1].name}" if found else ""

    def table_named(self, column: BaseColumn) -> TableInfo | None:
        return self.lineage.table_named(column.table, column.namespace)

    def _find_type(self, node: Definition) -> str:
        seen: set[int] = set()
        while isinstance(node, (exp.Column, *_KEEP_THEIR_TYPE)) and id(node) not in seen:
            seen.add(id(node))
            node = next(iter(self.lineage.resolve(node)), node) if isinstance(node, exp.Column) else node.this
        if isinstance(node, BaseColumn):
            declared = found[1].type if (found := self.column_info(node)) else ""
        elif isinstance(node, exp.Cast):
            declared = node.to.sql()
        else:
            return "number" if isinstance(node, _NUMERIC) or node.is_number else ""
        return next((name for name, words in _TYPE_WORDS.items() if any(w in declared.upper() for w in words)), "")

    def _find_meaning(self, node: exp.Expr) -> Meaning:
        if isinstance(node, _TRANSPARENT) or (isinstance(node, exp.Cast) and isinstance(node.this, exp.Literal)):
            return self.meaning(node.this)
        if isinstance(node, exp.Column) and not self.lineage.is_string(node):
            branches = dict.fromkeys(map(self.meaning, self.lineage.resolve(node)))
            return tuple(part for branch in branches for part in branch)
        if isinstance(node, exp.Column) or node.is_string:
            return (f"'{node.name}'",)
        if isinstance(node, exp.Literal):
            return (node.name.removesuffix(".0"),)
        if isinstance(node, exp.Identifier | exp.TableAlias):
            return ()
        if isinstance(node, exp.Table | exp.Var | exp.Boolean | exp.DataType):
            return (str(node.this).lower(),)
        if isinstance(node, exp.EQ) and isinstance(node.expression, exp.Boolean):
            return self.meaning(node.this) if node.expression.this else ("not", *self.meaning(node.this))
        parts = [self.meaning(child) for child in node.iter_expressions()]
        if isinstance(node, exp.EQ | exp.NEQ | exp.Mul | exp.Connector):
            parts.sort(key=str)
        words = [str(value).lower() for key in ("desc", "negate", "start", "end") if (value := node.args.get(key))]
        return (node.key, *words, *(part for meaning in parts for part in meaning))

    def _equated(self, node: exp.Expr) -> Iterator[tuple[Definition, Definition]]:
        if isinstance(node, exp.EQ):
            yield node.this, node.expression
        elif isinstance(node, exp.In) and (inner := node.args.get("query")):
            yield from ((node.this, one) for output in self.lineage.outputs(inner) for one in output.definitions)
        elif isinstance(node, exp.Join):
            for name in node.args.get("using") or ():
                outputs = [one for source in self.sources(node.parent) for one in self.lineage.columns_of(source)]
                found = [one.definitions[0] for one in outputs if one.name == name.name.lower() and one.definitions]
                yield from ((found[0], other) for other in found[1:])

    def _readable_in(self, source: Source) -> Iterator[Readable]:
        select = source.scope.expression
        is_qualified = len(self.sources(select)) > 1 or any(column.table for column in self.columns_from(source))
        prefix = f"{self.qualifier(source)}." if is_qualified and self.qualifier(source) else ""
        spelt = {column.name.lower(): column.name for column in source.table.columns} if source.table else {}
        for output in self.lineage.columns_of(source):
            if output.name and output.definitions:
                first = output.definitions[0]
                name = self._name_of(first, output.name) or written(self.schema, spelt.get(output.name, output.name))
                branches = dict.fromkeys(map(self.meaning, output.definitions))
                yield Readable(prefix + name, name, first, tuple(p for branch in branches for p in branch), source)

    def _name_of(self, item: Definition, name: str) -> str:
        identifier = None if isinstance(item, BaseColumn) else item.args.get("alias") or item.this
        is_it = isinstance(identifier, exp.Identifier) and identifier.name.lower() == name
        return identifier.sql(self.dialect, comments=False) if identifier and is_it else ""


def read_query(sql: str, schema: Schema, other: Query | None = None, run: Run | None = None) -> Query | None:
    """The query, or None if it does not parse."""
    tree = parse(sql, schema.dialect)
    return Query(sql, tree, schema, other, run) if tree else None


def foreign_keys(query: Query) -> list[tuple[BaseColumn, BaseColumn]]:
    """The pairs of columns that the schema's one-column foreign keys link, each both ways round."""
    pairs = [
        (base_column_of(table, ColumnInfo(key.columns[0], "")), BaseColumn(*map(str.lower, target)))
        for table in query.schema.tables
        for key in table.foreign_keys
        if len(key.columns) == len(key.references) == 1
        for target in [(key.table, key.references[0], key.namespace)]
    ]
    return [*pairs, *((b, a) for a, b in pairs)]


def may_join(query: Query, one: Meaning, other: Meaning, replacing: tuple[object, ...] = ()) -> bool:
    """Whether a join on two columns makes sense, in the place of a pair that is joined on now.

    Two tables' own ids match by chance, and a declared key is better than any pair that nothing speaks for.
    """
    declared = query.derived(foreign_keys)
    if (*one, *other) in [*declared, *(query.other.links if query.other else ())]:
        return True
    stored = [query.column_info(side[0]) if len(side) == 1 else None for side in (one, other)]
    are_ids = one != other and all(found and tuple(found[0].primary_key) == (found[1].name,) for found in stored)
    return not are_ids and replacing not in declared


def own_nodes(node: exp.Expr) -> Iterator[exp.Expr]:
    """The node and its parts, outside any query within it."""
    return node.walk(bfs=False, prune=lambda part: part is not node and isinstance(part, exp.Query | exp.With))


def is_aggregate(node: exp.Expr) -> bool:
    """Whether it is a call that aggregates groups, rather than a window."""
    outer = node.parent if isinstance(node.parent, exp.Filter | exp.IgnoreNulls) else node
    is_call = isinstance(node, exp.AggFunc) and not (isinstance(node, exp.Min | exp.Max) and node.expressions)
    return is_call and not (isinstance(outer.parent, exp.Window) and outer.arg_key == "this")


def is_grouped(select: exp.Expr) -> bool:
    return bool(select.args.get("group")) or any(map(is_aggregate, own_nodes(select)))


def is_outermost(select: exp.Expr) -> bool:
    """Whether its rows are rows of the result."""
    return select.parent is None or (isinstance(select.parent, exp.SetOperation) and is_outermost(select.parent))
