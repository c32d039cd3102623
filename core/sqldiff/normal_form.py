"""A query's normal form, in which two spellings of one query have the same keys."""

from dataclasses import dataclass
from functools import lru_cache

from sqljury.core.domain.database import Schema
from sqljury.core.sql.lexer import Word, WordKind, plain, read_words
from sqljury.core.sql.lineage import Lineage
from sqljury.core.sql.parse import parse
from sqljury.core.sqldiff.counterparts import Counterparts, NamedQuery
from sqljury.core.sqldiff.names import Names
from sqljury.core.sqldiff.tree import Node, Part, build_tree, keyword


@dataclass(frozen=True)
class NormalForm:
    tree: Node
    resolved: bool = False  # it parsed, and its names were looked up
    named_queries: tuple[NamedQuery, ...] = ()


def same_query(a: str, b: str, schema: Schema) -> bool:
    """Whether two texts differ only in layout, aliases, letter case, quoting and the like."""
    return a == b or _keys(a, schema, "") == _keys(b, schema, _names_from(a, schema))


@lru_cache(maxsize=4096)
def _keys(sql: str, schema: Schema, like: str) -> tuple[str, ...]:
    return normal_form(sql, schema, like).tree.keys


@lru_cache(maxsize=4096)
def _names_from(sql: str, schema: Schema) -> str:
    """Returns the query if it names a CTE or a subquery, and else nothing, so that more keys come from the cache."""
    return sql if normal_form(sql, schema, "").named_queries else ""


@lru_cache(maxsize=64)
def normal_form(sql: str, schema: Schema, like: str = "", *, shows_their_names: bool = False) -> NormalForm:
    """Returns the normal form. CTEs, subqueries and their columns take the names of their counterparts in `like`.

    The result is cached, so do not change it.
    """
    parsed = parse(sql, schema.dialect)
    lineage = parsed and Lineage(parsed, schema)
    if not lineage or not lineage.scopes:
        return unresolved(sql, schema.dialect)
    theirs = list(normal_form(like, schema, "").named_queries) if like else []
    names = Names(sql, lineage, Counterparts(theirs, shows_their_names))
    names.spell()
    tree = build_tree(_without_noise(_with_names(read_words(sql, schema.dialect), names.spans)))
    _tidy(tree)
    return NormalForm(tree, True, tuple(names.named_queries))


def unresolved(sql: str, dialect: str) -> NormalForm:
    """Returns the form of a query whose names stay as they were written."""
    return NormalForm(build_tree(_without_noise(read_words(sql, dialect))))


def _with_names(words: list[Word], spans: dict[int, list[Word]]) -> list[Word]:
    result: list[Word] = []
    end = 0
    for word in words:
        if word.start < end or word.kind is WordKind.COMMENT:
            continue
        if named := spans.get(word.start):
            end = named[0].end
            if named[0].kind is WordKind.ALIAS and result and keyword(result[-1]) == "AS":
                result.pop()
            result += [name for name in named if name.text or name.key]
        elif word.kind is WordKind.NAME and word.text.isidentifier():
            # The parser saw no name here, so it is a type, a unit or the like.
            result.append(plain(word.text.upper(), WordKind.KEYWORD, word.start, word.end))
        else:
            result.append(word)
    return result


def _without_noise(words: list[Word]) -> list[Word]:
    kept = [word for word in words if word.kind is not WordKind.COMMENT and keyword(word) != "ASC"]
    while kept and keyword(kept[-1]) == ";":
        kept.pop()
    return kept


def _tidy(node: Node, is_compound: bool = False) -> None:
    """Orders the sides of `a = b`, and expands aliases and ordinals. Call it before any node's words are cached."""
    children = [part for part in node.parts if isinstance(part, Node)]
    for child in children:
        _tidy(child, node.kind == "query" and len(children) > 1)
    match node.parts:
        case [Word(kind=WordKind.NAME) as a, Word(key="=") as equals, Word(kind=WordKind.NAME) as b] if a.key > b.key:
            if b.table or not b.text.startswith('"'):  # or else it may be a string
                node.parts = [b, equals, a]
    if node.kind == "block" and (select := node.clause("SELECT")):
        expressions = [_expression(item) for item in select.children]
        for clause in children:
            if clause.kind in ("GROUP BY", "ORDER BY") and not (is_compound and clause.kind == "ORDER BY"):
                _number_ordinals(clause, select)
            if clause.kind not in ("WITH", "SELECT"):
                _refer(clause, expressions)


def _expression(item: Node) -> Node:
    """Sets a selected expression apart from its alias, so that references can share it."""
    aliases: list[Part] = [p for p in item.parts if isinstance(p, Word) and p.kind is WordKind.ALIAS]
    expression = Node("expression", [part for part in item.parts if part not in aliases])
    item.parts = [expression, *aliases]
    return expression


def _number_ordinals(clause: Node, select: Node) -> None:
    if any(item.keys[-1:] and item.keys[-1].endswith("*") for item in select.children):
        return
    for item in clause.children:
        match item.parts:
            case [Word(kind=WordKind.NUMBER) as number, *rest] if number.text.isdecimal():
                if all(isinstance(part, Word) and part.kind is WordKind.KEYWORD for part in rest):
                    number.stands_for = int(number.text[:9]) - 1


def _refer(node: Node, expressions: list[Node]) -> None:
    """Puts the selected expression in place of each alias and ordinal."""
    for n, part in enumerate(node.parts):
        if isinstance(part, Node):
            if part.kind != "query":
                _refer(part, expressions)
        elif part.stands_for is not None and 0 <= part.stands_for < len(expressions):
            target = expressions[part.stands_for]
            # A constant would be read as an ordinal, and copies of subqueries could multiply without end.
            if target.subqueries() or [word.kind for word in target.words] == [WordKind.NUMBER]:
                continue
            inside: list[Part] = [target]
            if _has_operator(target) and _has_operator(node):
                inside = [plain("(", WordKind.PUNCTUATION), target, plain(")", WordKind.PUNCTUATION)]
            node.parts[n] = Node("reference", inside, written=part)


def _has_operator(node: Node) -> bool:
    return any(isinstance(part, Word) and part.kind is WordKind.OPERATOR for part in node.parts)
