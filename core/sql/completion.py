"""Suggests tables and columns at a place in a query. It reads words and brackets, since unfinished SQL has no tree."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from sqljury.core.domain.cells import normal
from sqljury.core.domain.database import Schema, TableInfo
from sqljury.core.sql.dialects import written
from sqljury.core.sql.lexer import Word, WordKind, plain, read_words

MOST_CHOICES = 50
_DEEPEST = 50  # brackets; those within count as their parent's
_QUOTES = ('"', "`")
_CLAUSES = ("SELECT", "FROM", "WHERE", "GROUP BY", "HAVING", "WINDOW", "QUALIFY", "ORDER BY", "LIMIT", "ON", "USING")
_CURSOR = plain("", WordKind.SPACE)


class Choice(NamedTuple):
    name: str
    detail: str = ""  # a column's type, or the table that an alias stands for
    is_table: bool = False
    namespace: str = ""
    as_typed: str = ""  # how the query itself writes a name that it has made up


class Completion(NamedTuple):
    start: int  # of the text that a choice replaces
    end: int
    choices: list[Choice]


class _Bracket(list["Word | _Bracket"]):
    """What stands between two brackets. It has a `key`, as a word does."""

    key, kind = "()", WordKind.PUNCTUATION


class _Relation(NamedTuple):
    """A table, a CTE or a subquery, under the name that the query has for it."""

    name: Choice
    columns: list[Choice]


_Relations = dict[str, _Relation]


class Completer:
    def __init__(self, schema: Schema) -> None:
        self._schema = schema
        self._tables: dict[tuple[str, str], TableInfo] = {}
        for table in sorted(schema.tables, key=lambda table: not table.namespace):  # the default schema's win
            self._tables[table.namespace.lower(), table.name.lower()] = self._tables["", table.name.lower()] = table
        self._table_choices = _searchable(Choice(t.name, t.namespace, True, t.namespace) for t in schema.tables)
        types = {column.name: column.type for table in schema.tables for column in table.columns}
        self._column_choices = _searchable(Choice(*pair) for pair in types.items())

    def text_of(self, choice: Choice) -> str:
        """Returns the name as the query has to write it."""
        return choice.as_typed or written(self._schema, choice.namespace, choice.name)

    def at(self, sql: str, position: int, *, asked: bool = False) -> Completion | None:
        """Returns the names that fit what is typed before `position`. Unless `asked`, that has to be something."""
        before = read_words(sql[:position], self._schema.dialect)
        last = before[-1] if before and before[-1].end == position else None
        if last and last.kind in (WordKind.STRING, WordKind.COMMENT, WordKind.NUMBER):
            return None
        start, end = position, position
        if quote := next((word for word in reversed(before) if word.key in _QUOTES and _is_sign(word)), None):
            start, end = quote.start, position + sql.startswith(quote.key, position)
        elif last and last.kind not in (WordKind.OPERATOR, WordKind.PUNCTUATION):
            start = last.start
        before = [word for word in before if word.start < start and word.kind is not WordKind.COMMENT]
        is_dotted = len(before) > 1 and before[-1].key == "."
        typed = sql[start:position]
        if "\n" in typed or not (typed or is_dotted or asked) or (before and before[-1].key == "AS"):
            return None
        after = (word for word in read_words(sql[end:], self._schema.dialect) if word.kind is not WordKind.COMMENT)
        offered = self._offered([*before, _CURSOR, *after], before[-2].key.lower() if is_dotted else None)
        choices = _matching(offered, normal(typed.lstrip("".join(_QUOTES))))
        is_whole = any(self.text_of(choice) == typed for choice in choices)
        is_keyword = last is not None and last.kind is WordKind.KEYWORD and not is_dotted and len(typed) > 2
        return Completion(start, end, choices) if choices and (asked or not (is_whole or is_keyword)) else None

    def _offered(self, words: list[Word], qualifier: str | None) -> list[tuple[str, Choice]]:
        ctes: _Relations = {}
        in_scope: _Relations = {}
        wants_table = False
        for bracket in _path_to_cursor(words):
            ctes = self._ctes(bracket, ctes)
            branch = next((part for part in _branches(bracket) if any(map(_holds_cursor, part))), [])
            own = self._relations(branch, ctes)
            in_scope = own | {key: relation for key, relation in in_scope.items() if key not in own}
            wants_table = any(item is _CURSOR for source in _sources(branch) for item in _name_of(source))
        if qualifier is not None:
            if not wants_table and (relation := in_scope.get(qualifier) or self._named(["", qualifier], ctes)):
                return _searchable(relation.columns)
            inside = (choice for _, choice in self._table_choices if choice.namespace.lower() == qualifier)
            return _searchable(choice._replace(namespace="") for choice in inside)
        if wants_table:
            return _searchable(cte.name for cte in ctes.values()) + self._table_choices
        if not in_scope:
            return self._column_choices + self._table_choices
        columns = (column for relation in in_scope.values() for column in relation.columns)
        return _searchable(chain(columns, (relation.name for relation in in_scope.values() if relation.name.name)))

    def _ctes(self, bracket: _Bracket, outer: _Relations) -> _Relations:
        ctes = dict(outer)
        for at, body in enumerate(bracket):
            if isinstance(body, _Bracket) and at > 2 and bracket[at - 1].key in ("AS", "MATERIALIZED"):
                name, *listed = _cte_head(bracket[:at])
                if isinstance(name, Word):
                    named = [word for each in listed if isinstance(each, _Bracket) for word in each if _is_name(word)]
                    columns = [_made_up(word) for word in named if isinstance(word, Word)] or self._outputs(body, ctes)
                    ctes[name.key.lower()] = _Relation(_made_up(name)._replace(is_table=True), columns)
        return ctes

    def _relations(self, branch: list[Word | _Bracket], ctes: _Relations) -> _Relations:
        relations: _Relations = {}
        for source in _sources(branch):
            name = _name_of(source)
            if isinstance(source[0], _Bracket):
                found: _Relation | None = _Relation(Choice(""), self._outputs(source[0], ctes))
            else:
                found = self._named(["", *(part.key.lower() for part in name if part.key != ".")], ctes)
            alias = next((item for item in source[len(name) :] if item.key != "AS"), None)
            if found and isinstance(alias, Word) and _is_name(alias):
                called = _made_up(alias)._replace(detail=found.name.name, is_table=True)
                relations[alias.key.lower()] = found._replace(name=called)
            elif found:
                relations[found.name.name.lower()] = found
        return relations

    def _named(self, parts: list[str], ctes: _Relations) -> _Relation | None:
        *_, namespace, name = ["", *".".join(parts).split(".")]  # BigQuery quotes a whole path as one name
        if not namespace and name in ctes:
            return ctes[name]
        table = self._tables.get((namespace, name)) or self._tables.get(("", name))
        if table is None:
            return None
        return _Relation(Choice(table.name, "", True), [Choice(c.name, c.type) for c in table.columns])

    def _outputs(self, query: _Bracket, ctes: _Relations) -> list[Choice]:
        """Returns the columns of a subquery that have a name."""
        branch = next(_branches(query))
        relations, columns = self._relations(branch, self._ctes(query, ctes)), []
        for item in (item for clause, item in _items(branch) if clause == "SELECT"):
            if item[-1].key == "*":
                owner = item[-3].key.lower() if len(item) > 2 else None
                columns += [c for key, each in relations.items() if owner in (None, key) for c in each.columns]
            elif isinstance(item[-1], Word) and _is_name(item[-1]):
                columns.append(_made_up(item[-1]))
        return list(dict.fromkeys(columns))


def _searchable(choices: Iterable[Choice]) -> list[tuple[str, Choice]]:
    return [(normal(choice.name), choice) for choice in choices]


def _matching(offered: list[tuple[str, Choice]], typed: str) -> list[Choice]:
    """Returns the names that begin with what is typed, and then those that hold it. One Latin letter must begin."""
    beginning = (choice for name, choice in offered if name.startswith(typed))
    is_telling = len(typed) > 1 or not typed.isascii()
    holding = (choice for name, choice in offered if typed in name and not name.startswith(typed))
    found = islice(chain(beginning, holding if is_telling else ()), MOST_CHOICES)
    return list({(choice.namespace, choice.name): choice for choice in found}.values())


def _is_sign(word: Word) -> bool:
    return word.kind is WordKind.OPERATOR


def _is_name(item: Word | _Bracket) -> bool:
    return item.kind in (WordKind.NAME, WordKind.FUNCTION)


def _made_up(word: Word) -> Choice:
    text = word.text if word.kind is WordKind.NAME else word.text.lower()
    return Choice(text.strip('"`[]'), as_typed=text)


def _path_to_cursor(words: list[Word]) -> list[_Bracket]:
    """Nests the words by their brackets, and returns the brackets around the cursor, outermost first."""
    opened, path = [_Bracket()], []
    for word in words:
        if word.key == "(" and word.kind is WordKind.PUNCTUATION and len(opened) < _DEEPEST:
            opened[-1].append(inner := _Bracket())
            opened.append(inner)
        elif word.key == ")" and word.kind is WordKind.PUNCTUATION and len(opened) > 1:
            opened.pop()
        else:
            opened[-1].append(word)
        if word is _CURSOR:
            path = list(opened)
    return path


def _holds_cursor(item: Word | _Bracket) -> bool:
    return item is _CURSOR or (isinstance(item, _Bracket) and any(map(_holds_cursor, item)))


def _cte_head(before: list[Word | _Bracket]) -> list[Word | _Bracket]:
    """Returns a CTE's name with what follows it, given all that stands before its body."""
    starts = (at for at in reversed(range(len(before))) if before[at].key in ("WITH", "RECURSIVE", ","))
    return before[next(starts, -1) + 1 :]


def _branches(bracket: _Bracket) -> Iterator[list[Word | _Bracket]]:
    """Yields each SELECT of a set operation, since each has its own tables."""
    branch: list[Word | _Bracket] = []
    for item in bracket:
        if item.key.partition(" ")[0] in ("UNION", "EXCEPT", "INTERSECT", ";") and branch and branch[-1].key != "*":
            yield branch
            branch = []
        else:
            branch.append(item)
    yield branch


def _items(branch: list[Word | _Bracket]) -> list[tuple[str, list[Word | _Bracket]]]:
    """Returns what stands between commas, each with its clause. A JOIN counts as a FROM."""
    items: list[tuple[str, list[Word | _Bracket]]] = [("", [])]
    for item in branch:
        clause = items[-1][0]
        if item.kind is WordKind.KEYWORD and item.key.endswith("JOIN"):
            items.append(("FROM", []))
        elif item.key in _CLAUSES and (item.key != "FROM" or clause or not items[-1][1]):  # not EXTRACT(… FROM
            items.append((item.key, []))
        elif item.key == ",":
            items.append(("FROM" if clause in ("ON", "USING") else clause, []))
        else:
            items[-1][1].append(item)
    return [(clause, item) for clause, item in items if item]


def _sources(branch: list[Word | _Bracket]) -> Iterator[list[Word | _Bracket]]:
    return (item for clause, item in _items(branch) if clause == "FROM")


def _name_of(source: list[Word | _Bracket]) -> list[Word | _Bracket]:
    """Returns the start of a source up to its alias: the parts of a name and their dots, or a bracket."""
    end = 1
    while end < len(source) and source[end].key == ".":
        end += 2
    return source[:end]
