"""What each name in a query refers to, so that aliases, quoting and qualification stop mattering."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import TypeGuard

from sqlglot import exp
from sqlglot.optimizer.scope import Scope, traverse_scope

from sqljury.core.domain.database import Schema, TableInfo
from sqljury.core.sql.lexer import Word, WordKind
from sqljury.core.sqldiff.counterparts import Counterparts, Name, NamedQuery


@lru_cache(maxsize=32)
def tables_by_name(schema: Schema) -> dict[str, TableInfo]:
    tables = {table.name.lower(): table for table in sorted(schema.tables, key=lambda t: not t.namespace)}
    return tables | {f"{t.namespace}.{t.name}".lower(): t for t in schema.tables if t.namespace}


@dataclass(eq=False)
class _Source:
    node: exp.Expr
    name: Name
    columns: dict[str, Name]
    derived: bool = False
    copy: int = 1  # counts the uses of one table that have to be told apart

    @property
    def label(self) -> Name:
        if self.copy == 1:
            return self.name
        key, text = (f"{name}_{self.copy}" for name in (self.name.key, self.name.text))
        return Name(key, text, key if key.isidentifier() else f"copy_{self.copy}")


@dataclass
class Names:
    """Words that replace spans of the text, by where each span starts."""

    sql: str
    schema: Schema
    lender: Counterparts
    spans: dict[int, list[Word]] = field(default_factory=dict)
    derived: list[NamedQuery] = field(default_factory=list)
    _sources: dict[int, dict[str, _Source]] = field(default_factory=dict)
    _results: dict[int, tuple[Name, dict[str, Name]]] = field(default_factory=dict)
    _uses: list[tuple[Word, _Source]] = field(default_factory=list)
    _reaches: dict[int, set[_Source]] = field(default_factory=dict)

    def resolve(self, tree: exp.Query) -> None:
        self._tables = tables_by_name(self.schema)
        for identifier in tree.find_all(exp.Identifier):
            self._put(WordKind.NAME, self._name(identifier), identifier)
        scopes = traverse_scope(tree)
        self._derived_count = sum(scope.is_cte or scope.is_derived_table for scope in scopes)
        for scope in scopes:
            for column in scope.find_all(exp.Column):
                self._column(column, scope)
            if isinstance(scope.expression, exp.Select):
                self._aliases(scope.expression)
            if scope.is_cte or scope.is_derived_table:
                self._define(scope)
        for scope in reversed(scopes):
            self._label_tables(scope)
        for word, source in self._uses:
            label = source.label
            word.table, word.table_text, word.table_code = label.key, label.text, label.code
            word.key = f"{label.key}.{word.key}"

    def _name(self, node: exp.Expr, spelling: str = "") -> Name:
        raw = self.sql[node.meta["start"] : node.meta["end"] + 1] if "start" in node.meta else node.name
        if self.schema.dialect == "sqlite" and raw.startswith('"'):
            # SQLite takes a misplaced "name" for a string. So the quotes are shown, but not run: they hide mistakes.
            return Name(node.name.lower(), _shown(spelling) if spelling else raw, f"`{node.name}`")
        return Name(node.name.lower(), _shown(spelling or node.name), raw)

    def _put(self, kind: WordKind, name: Name, first: exp.Expr, last: exp.Expr | None = None) -> Word:
        word = Word(kind, name.text, name.key, name.code)
        if "start" in first.meta and "end" in (last or first).meta:
            word.start, word.end = first.meta["start"], (last or first).meta["end"] + 1
            self.spans[word.start] = [word]
        return word

    def _alias(self, name: Name, node: exp.Expr) -> Word:
        text, code = (spelling and f"AS {spelling}" for spelling in (name.text, name.code))
        return self._put(WordKind.ALIAS, Name("", text, code), node)

    def _aliases(self, select: exp.Select) -> None:
        for item in select.expressions:
            if isinstance(item, exp.Alias):
                self._alias(self._name(item.args["alias"]), item.args["alias"])

    def _sources_of(self, scope: Scope) -> dict[str, _Source]:
        if id(scope) not in self._sources:
            self._sources[id(scope)] = {
                alias.lower(): self._source(alias, node, scope) for alias, node in scope.references
            }
        return self._sources[id(scope)]

    def _source(self, alias: str, node: exp.Expr, scope: Scope) -> _Source:
        is_named = _is_named_table(node)
        ctes = {name.lower(): cte for name, cte in scope.cte_sources.items()}
        inner = (None if node.text("db") else ctes.get(node.name.lower())) if is_named else scope.sources.get(alias)
        if isinstance(inner, Scope) and id(inner.expression) in self._results:
            return _Source(node, *self._results[id(inner.expression)], derived=True)
        if not is_named or node.alias_column_names:
            return _Source(node, Name(alias.lower(), alias, alias), {})
        table = self._tables.get(f"{node.text('db')}.{node.name}".lower()) or self._tables.get(node.name.lower())
        if table is None or inner is not None:
            return _Source(node, self._name(node.this), {})
        columns = {c.name.lower(): Name(c.name.lower(), _shown(c.name), "") for c in table.columns}
        return _Source(node, self._name(node.this, table.name), columns)

    def _visible(self, scope: Scope | None) -> Iterator[tuple[Scope, dict[str, _Source]]]:
        while scope:
            yield scope, self._sources_of(scope)
            # A CTE or a subquery in FROM cannot see the tables beside it.
            while scope and (scope.is_cte or scope.is_derived_table):
                scope = scope.parent
            scope = scope and scope.parent

    def _column(self, column: exp.Column, scope: Scope) -> None:
        parts = column.parts
        if isinstance(scope.expression, exp.SetOperation):
            names = [name.lower() for name in scope.expression.named_selects]
            if column.name.lower() in names:
                ordinal = str(names.index(column.name.lower()) + 1)
                self._put(WordKind.NAME, Name(ordinal, column.name, ordinal), parts[0], parts[-1])
                return
        for place in range(len(parts) - 1):
            for owner, sources in self._visible(scope):
                if source := sources.get(parts[place].name.lower()):
                    self._use(column, parts[place + 1], source, scope, owner)
                    return
        if len(parts) == 1:
            self._bare_column(column, scope)

    def _bare_column(self, column: exp.Column, scope: Scope) -> None:
        name, select = column.name.lower(), scope.expression
        items = select.expressions if isinstance(select, exp.Select) else []
        place = next((n for n, item in enumerate(items) if item.alias.lower() == name), None)
        sorts = isinstance(column.parent, exp.Ordered) and column.parent.parent is select.args.get("order")
        if place is None or not sorts:
            for owner, sources in self._visible(scope):
                holders = [source for source in sources.values() if name in source.columns]
                if len(holders) == 1:
                    self._use(column, column.this, holders[0], scope, owner)
                if holders:
                    return
                if place is not None:
                    break
        own = list(self._sources_of(scope).values())
        written = self._name(column.this)
        top: exp.Expr = column
        while top.parent is not None and top.parent is not select:
            top = top.parent
        if place is not None and top.arg_key != "expressions":
            self._put(WordKind.NAME, replace(written, key=str(place + 1)), column.this).stands_for = place
        elif place is not None and place < (top.index or 0):
            self._put(WordKind.NAME, replace(written, key=f"#{place + 1}"), column.this)
        elif self._is_string(column.this, own):
            literal = "'" + column.name.replace("'", "''") + "'"
            self._put(WordKind.STRING, Name(literal, literal, literal), column.this)
        elif len(own) == 1 and not own[0].columns:
            self._use(column, column.this, own[0], scope, scope)

    def _is_string(self, identifier: exp.Expr, sources: list[_Source]) -> bool:
        is_double_quoted = "start" in identifier.meta and self.sql[identifier.meta["start"]] == '"'
        return self.schema.dialect == "sqlite" and is_double_quoted and all(s.columns for s in sources)

    def _use(self, column: exp.Column, part: exp.Expr, source: _Source, scope: Scope, owner: Scope) -> None:
        written, sources = self._name(part), self._sources_of(scope).values()
        known = source.columns.get(written.key, written)
        word = self._put(WordKind.NAME, replace(known, code=known.code or written.code), column.parts[0], part)
        if part.is_star and len(sources) == 1 and owner is scope:
            word.kind = WordKind.OPERATOR
            return
        word.written_with_table = part is not column.parts[0]
        word.qualified = (
            owner is not scope
            or (len(sources) > 1 and written.key not in source.columns)
            or sum(written.key in other.columns for other in sources) > 1
            or isinstance(column.find_ancestor(exp.Join, exp.Select), exp.Join)
        )
        self._uses.append((word, source))
        between: Scope | None = scope
        while between and between is not owner:
            self._reaches.setdefault(id(between), set()).add(source)
            between = between.parent

    def _words_of(self, node: exp.Expr) -> list[Word] | None:
        return self.spans.get(node.parts[0].meta.get("start", -1)) if isinstance(node, exp.Column) else None

    def _made_of(self, node: exp.Expr) -> tuple[str, ...]:
        def part(node: exp.Expr) -> str:
            if words := self._words_of(node):
                return words[0].key
            return node.name.lower() if isinstance(node, exp.Table | exp.Literal) else node.key

        nameless = exp.Identifier | exp.Alias | exp.TableAlias
        return tuple(part(inner) for inner in node.walk(bfs=False) if not isinstance(inner, nameless))

    def _define(self, scope: Scope) -> None:
        """Name a CTE or a subquery in FROM, and its columns."""
        query = first = scope.expression
        holder = query.find_ancestor(exp.CTE, exp.Subquery)
        alias = holder.args.get("alias") if holder else None
        name = self._name(alias.this) if alias and alias.this else Name("subquery", "", "")
        while isinstance(first, exp.SetOperation | exp.Subquery):
            first = first.this
        items = (alias and alias.columns) or [item for item in first.expressions if not item.is_star]
        labels = [item.args.get("alias") or (item.this if isinstance(item, exp.Column) else item) for item in items]
        outputs = [
            (
                self._name(label) if isinstance(label, exp.Identifier) else Name("", "", ""),
                self._made_of(item),
            )
            for item, label in zip(items, labels, strict=True)
        ]
        own = NamedQuery(name, self._made_of(query), outputs)
        self.derived.append(own)
        # A recursive CTE has used its own name already.
        is_recursive = bool(holder and holder.parent and holder.parent.args.get("recursive"))
        names = [output for output, _ in outputs]
        if not is_recursive:
            name, names = self.lender.names_for(own, is_only=self._derived_count == 1)
        columns: dict[str, Name] = {}
        for source in self._sources_of((scope.set_operation_scopes or [scope])[0]).values():
            columns |= source.columns if first.is_star else {}
        for item, label, (written, _), new in zip(items, labels, outputs, names, strict=True):
            columns[written.key] = new
            if isinstance(item, exp.Alias):
                self._alias(new, label).key = new.key if is_recursive else ""
            elif isinstance(item, exp.Identifier):
                self._put(WordKind.NAME, new, label)
            elif (words := self._words_of(item)) and new.key != words[0].key:
                words.append(Word(WordKind.ALIAS, "", "", f"AS {new.code}"))
        if alias and alias.this and isinstance(holder, exp.CTE):
            self._put(WordKind.TABLE, name, alias.this)
        elif alias and alias.this:
            self._alias(name, alias.this).table = name.key
        self._results[id(query)] = name, columns

    def _label_tables(self, scope: Scope) -> None:
        used = {source.label.key for source in self._reaches.get(id(scope), ())}
        for source in self._sources_of(scope).values():
            table = source.node
            if not _is_named_table(table) or table.alias_column_names:
                continue
            while source.label.key in used:
                source.copy += 1
            label = source.label
            used.add(label.key)
            is_in_main = table.db.lower() == "main" and not table.catalog
            word = self._put(WordKind.TABLE, source.name, table.args["db"] if is_in_main else table.this, table.this)
            word.table = label.key
            if table.alias:
                self._alias(Name("", "", ""), table.args["alias"].this)
            if source.copy > 1 and word.start in self.spans:
                self.spans[word.start].append(Word(WordKind.TABLE, f"AS {label.text}", label.key, f"AS {label.code}"))


def _is_named_table(node: exp.Expr) -> TypeGuard[exp.Table]:
    return isinstance(node, exp.Table) and isinstance(node.this, exp.Identifier)


def _shown(name: str) -> str:
    return name if name.isidentifier() or name == "*" else f'"{name}"'
