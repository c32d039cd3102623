"""Spells each name in a query by what it refers to, so that aliases, quoting and qualification stop mattering."""

from dataclasses import dataclass, field, replace

from sqlglot import exp
from sqlglot.optimizer.scope import Scope

from sqljury.core.sql.dialects import dialect_named
from sqljury.core.sql.lexer import Word, WordKind
from sqljury.core.sql.lineage import Lineage, Source, is_named_table, part_of
from sqljury.core.sqldiff.counterparts import Counterparts, Name, NamedQuery


@dataclass(eq=False)
class _Spelling:
    """How a source and its columns are spelled."""

    name: Name
    columns: dict[str, Name]
    copy: int = 1  # counts the uses of one table that have to be told apart

    @property
    def label(self) -> Name:
        if self.copy == 1:
            return self.name
        return Name(f"{self.name.key}_{self.copy}", f"{self.name.text}_{self.copy}")


@dataclass
class Names:
    """Words that replace spans of the text, by where each span starts."""

    sql: str
    lineage: Lineage
    counterparts: Counterparts
    spans: dict[int, list[Word]] = field(default_factory=dict)
    named_queries: list[NamedQuery] = field(default_factory=list)
    _spellings: dict[Source, _Spelling] = field(default_factory=dict)
    _results: dict[int, tuple[Name, dict[str, Name]]] = field(default_factory=dict)
    _uses: list[tuple[Word, _Spelling]] = field(default_factory=list)
    _reaches: dict[int, set[_Spelling]] = field(default_factory=dict)  # the outer sources that each scope uses

    def spell(self) -> None:
        """Fills `spans` and `named_queries`."""
        for identifier in self.lineage.tree.find_all(exp.Identifier):
            self._put(WordKind.NAME, self._name(identifier), identifier)
        scopes = list(self.lineage.scopes.values())
        self._named_count = sum(scope.is_cte or scope.is_derived_table for scope in scopes)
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
            word.table, word.table_text = label.key, label.text
            word.key = f"{label.key}.{word.key}"

    def _name(self, node: exp.Expr, spelling: str = "") -> Name:
        raw = self.sql[node.meta["start"] : node.meta["end"] + 1] if "start" in node.meta else node.name
        if dialect_named(self.lineage.schema.dialect).quoted_name_may_be_string and raw.startswith('"'):
            # SQLite takes a misplaced "name" for a string. So the quotes are shown: they hide mistakes.
            return Name(node.name.lower(), _shown(spelling) if spelling else raw)
        return Name(node.name.lower(), _shown(spelling or node.name))

    def _put(self, kind: WordKind, name: Name, first: exp.Expr, last: exp.Expr | None = None) -> Word:
        word = Word(kind, name.text, name.key)
        if "start" in first.meta and "end" in (last or first).meta:
            word.start, word.end = first.meta["start"], (last or first).meta["end"] + 1
            self.spans[word.start] = [word]
        return word

    def _alias(self, name: Name, node: exp.Expr) -> Word:
        return self._put(WordKind.ALIAS, Name("", f"AS {name.text}" if name.text else ""), node)

    def _aliases(self, select: exp.Select) -> None:
        for item in select.expressions:
            if isinstance(item, exp.Alias):
                self._alias(self._name(item.args["alias"]), item.args["alias"])

    def _spelling(self, source: Source) -> _Spelling:
        if source not in self._spellings:
            node, table = source.node, source.table
            if id(source.query) in self._results:
                spelling = _Spelling(*self._results[id(source.query)])
            elif not is_named_table(node) or node.alias_column_names:
                spelling = _Spelling(Name(source.alias.lower(), source.alias), {})
            elif table:
                columns = {c.name.lower(): Name(c.name.lower(), _shown(c.name)) for c in table.columns}
                spelling = _Spelling(self._name(node.this, table.name), columns)
            else:
                spelling = _Spelling(self._name(node.this), {})
            self._spellings[source] = spelling
        return self._spellings[source]

    def _column(self, column: exp.Column, scope: Scope) -> None:
        query, parts = scope.expression, column.parts
        if isinstance(query, exp.SetOperation):
            names = [name.lower() for name in query.named_selects]
            if column.name.lower() in names:
                ordinal = str(names.index(column.name.lower()) + 1)
                self._put(WordKind.NAME, Name(ordinal, column.name), parts[0], parts[-1])
                return
        found, own = self.lineage.refers_to(column), self.lineage.sources(scope)
        if len(found.sources) == 1:
            self._use(column, found.name, found.sources[0], scope)
        elif found.sources or len(parts) > 1:
            return
        elif found.item and found.item.parent is query:
            written, place = self._name(column.this), found.item.index or 0
            if part_of(query, column).arg_key == "expressions":
                self._put(WordKind.NAME, replace(written, key=f"#{place + 1}"), column.this)
            else:
                self._put(WordKind.NAME, replace(written, key=str(place + 1)), column.this).stands_for = place
        elif self.lineage.is_string(column) and self.sql.startswith('"', column.this.meta.get("start", -1)):
            literal = "'" + column.name.replace("'", "''") + "'"
            self._put(WordKind.STRING, Name(literal, literal), column.this)
        elif len(own) == 1 and not self.lineage.columns_of(own[0]):
            self._use(column, column.this, own[0], scope)

    def _use(self, column: exp.Column, part: exp.Expr, used: Source, scope: Scope) -> None:
        source, owner = self._spelling(used), used.scope
        written, sources = self._name(part), list(map(self._spelling, self.lineage.sources(scope)))
        known = source.columns.get(written.key, written)
        word = self._put(WordKind.NAME, known, column.parts[0], part)
        if part.is_star and len(sources) == 1 and owner is scope:
            word.kind = WordKind.OPERATOR
            return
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
        """Names a CTE or a subquery in FROM, and its columns."""
        query = first = scope.expression
        holder = query.find_ancestor(exp.CTE, exp.Subquery)
        alias = holder.args.get("alias") if holder else None
        name = self._name(alias.this) if alias and alias.this else Name("subquery", "")
        while isinstance(first, exp.SetOperation | exp.Subquery):
            first = first.this
        items = (alias and alias.columns) or [item for item in first.expressions if not item.is_star]
        labels = [item.args.get("alias") or (item.this if isinstance(item, exp.Column) else item) for item in items]
        outputs = [
            (self._name(label) if isinstance(label, exp.Identifier) else Name("", ""), self._made_of(item))
            for item, label in zip(items, labels, strict=True)
        ]
        own = NamedQuery(name, self._made_of(query), outputs)
        self.named_queries.append(own)
        # A recursive CTE has used its own name already.
        is_recursive = bool(holder and holder.parent and holder.parent.args.get("recursive"))
        names = [output for output, _ in outputs]
        if not is_recursive:
            name, names = self.counterparts.names_for(own, is_only=self._named_count == 1)
        columns: dict[str, Name] = {}
        for source in self.lineage.sources((scope.set_operation_scopes or [scope])[0]):
            columns |= self._spelling(source).columns if first.is_star else {}
        for item, label, (written, _), new in zip(items, labels, outputs, names, strict=True):
            columns[written.key] = new
            if isinstance(item, exp.Alias):
                self._alias(new, label).key = new.key if is_recursive else ""
            elif isinstance(item, exp.Identifier):
                self._put(WordKind.NAME, new, label)
        if alias and alias.this and isinstance(holder, exp.CTE):
            self._put(WordKind.TABLE, name, alias.this)
        elif alias and alias.this:
            self._alias(name, alias.this).table = name.key
        self._results[id(query)] = name, columns

    def _label_tables(self, scope: Scope) -> None:
        used = {source.label.key for source in self._reaches.get(id(scope), ())}
        aliases: set[str] = set()
        for use in self.lineage.sources(scope):
            table, source = use.node, self._spelling(use)
            if not is_named_table(table) or table.alias_column_names:
                continue
            # Two uses under one alias are not told apart, since the query itself does not.
            while source.label.key in used and use.alias.lower() not in aliases:
                source.copy += 1
            label = source.label
            used.add(label.key)
            aliases.add(use.alias.lower())
            is_in_main = table.db.lower() == "main" and not table.catalog
            word = self._put(WordKind.TABLE, source.name, table.args["db"] if is_in_main else table.this, table.this)
            word.table = label.key
            if table.alias:
                self._alias(Name("", ""), table.args["alias"].this)
            if source.copy > 1 and word.start in self.spans:
                self.spans[word.start].append(Word(WordKind.TABLE, f"AS {label.text}", label.key))


def _shown(name: str) -> str:
    return name if name.isidentifier() or name == "*" else f'"{name}"'
