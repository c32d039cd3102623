"""Words nested into queries, clauses and items.

sqlglot's own tree forgets how a query was spelled and where its parts stood, so it cannot be shown or
edited without rewriting it. This one keeps every word, and is built from broken SQL too.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from sqljury.core.sql.lexer import Word, WordKind, keys_of, plain, text_of
from sqljury.core.sql.parse import MAX_BRACKETS

CLAUSES = ("WITH", "SELECT", "FROM", "JOIN", "WHERE", "GROUP BY", "HAVING", "WINDOW", "QUALIFY", "ORDER BY", "LIMIT")
CONDITIONS = ("WHERE", "HAVING", "QUALIFY", "ON")
_CLOSERS = {"(": ")", "[": "]", "{": "}", "CASE": "END"}
_ARMS = ("WHEN", "ELSE")
_SYNTAX = (WordKind.KEYWORD, WordKind.PUNCTUATION, WordKind.OPERATOR)


@dataclass(eq=False)
class Node:
    """A query holds blocks, a block clauses, and a clause its keywords and then items.

    An item holds words, bracketed groups, and references to an expression in the SELECT list.
    """

    kind: str  # query, block, item, group, expression, reference, ON, or one of CLAUSES
    parts: list["Part"] = field(default_factory=list)
    lead: Word | None = None  # the comma, AND or UNION that goes before it unless it comes first
    written: Word | None = None  # the alias or ordinal that a reference was written as

    @cached_property
    def words(self) -> list[Word]:
        words = list(words_of(self.parts))
        if self.written:
            alias = self.written if self.written.kind is WordKind.NAME else None
            return [replace(word, start=self.written.start, end=self.written.end, folds_to=alias) for word in words]
        return words

    @cached_property
    def keys(self) -> tuple[str, ...]:
        return keys_of(self.words)

    @cached_property
    def children(self) -> list["Node"]:
        return [part for part in self.parts if isinstance(part, Node)]

    @property
    def head(self) -> list[Word]:
        return [part for part in self.parts if isinstance(part, Word)]

    @property
    def text(self) -> str:
        return text_of(self.words)

    def clause(self, kind: str) -> "Node | None":
        return next((child for child in self.children if child.kind == kind), None)

    def subqueries(self) -> list["Node"]:
        """Returns the nearest queries inside this node."""
        return [
            query for child in self.children for query in ([child] if child.kind == "query" else child.subqueries())
        ]


Part = Word | Node


def with_leads(parts: Sequence[Part]) -> Iterator[Part]:
    first = True
    for part in parts:
        if isinstance(part, Node):
            if part.lead and not first:
                yield part.lead
            first = False
        yield part


def words_of(parts: Sequence[Part]) -> Iterator[Word]:
    for part in with_leads(parts):
        if isinstance(part, Word):
            yield part
        else:
            yield from part.words


def keyword(part: Part) -> str:
    """Returns the text of a keyword, operator or mark; empty for anything else."""
    return part.text if isinstance(part, Word) and part.kind in _SYNTAX else ""


def build_tree(words: list[Word]) -> Node:
    stack: list[list[Part]] = [[]]
    for word in words:
        text = keyword(word)
        if text in _CLOSERS and len(stack) <= MAX_BRACKETS:
            stack.append([word])
        elif len(stack) > 1 and text == _CLOSERS[keyword(stack[-1][0])]:
            opener, *inside = stack.pop()
            stack[-1].append(Node("group", [opener, *_inside(keyword(opener), inside), word]))
        else:
            stack[-1].append(word)
    return _query([part for unclosed in stack for part in unclosed])


def _inside(opener: str, parts: list[Part]) -> list[Node]:
    if opener == "CASE":
        return [Node("item", run) for run in _split_before(parts, [keyword(p) in _ARMS for p in parts])]
    if parts and (keyword(parts[0]) in ("SELECT", "WITH", "FROM") or any(map(is_set_operator, parts))):
        return [_query(parts)]
    items = _items(parts, (",", "AND", "OR"))
    if len(items) > 1 and items[1].lead:
        items[0].lead = plain(items[1].lead.text, items[1].lead.kind)
    return items


def is_set_operator(part: Part) -> bool:
    return keyword(part).startswith(("UNION", "EXCEPT", "INTERSECT"))


def _split_before(parts: list[Part], starts: list[bool]) -> list[list[Part]]:
    runs: list[list[Part]] = []
    for part, start in zip(parts, starts, strict=True):
        if start or not runs:
            runs.append([])
        runs[-1].append(part)
    return runs


def _query(parts: list[Part]) -> Node:
    # In `* EXCEPT (a)` the word is no set operator.
    starts = [is_set_operator(p) and keyword(parts[n - 1]) != "*" for n, p in enumerate(parts)]
    blocks: list[Part] = []
    for run in _split_before(parts, starts):
        lead = run.pop(0) if blocks else None
        # Past the start, WITH is part of a phrase such as WITH TIME ZONE.
        clauses = [_clause(c) for c in _split_before(run, [_clause_kind(p) not in ("", "WITH") for p in run])]
        blocks.append(Node("block", [*clauses], lead if isinstance(lead, Word) else None))
    return Node("query", blocks)


def _clause_kind(part: Part) -> str:
    text = keyword(part)
    return "JOIN" if text.endswith("JOIN") else text if text in CLAUSES else ""


def _clause(parts: list[Part]) -> Node:
    kind = _clause_kind(parts[0])
    if not kind:
        return Node("SELECT", [Node("item", parts)])
    size = 2 if parts[1:] and keyword(parts[1]) in ("DISTINCT", "RECURSIVE") else 1
    if size == 2 and parts[3:] and keyword(parts[2]) == "ON":
        size = 4
    head, rest = list(words_of(parts[:size])), parts[size:]
    if kind != "JOIN":
        return Node(kind, [*head, *_items(rest, ("AND", "OR") if kind in CONDITIONS else (",",))])
    on = next((n for n, part in enumerate(rest) if keyword(part) == "ON"), len(rest))
    condition = [Node("ON", [rest[on], *_items(rest[on + 1 :], ("AND", "OR"))])] if rest[on:] else []
    return Node(kind, [*head, Node("item", rest[:on]), *condition])


def _items(parts: list[Part], separators: tuple[str, ...]) -> list[Node]:
    if not parts:
        return []
    first = plain(",", WordKind.PUNCTUATION) if separators[0] == "," else plain(separators[0])
    items = [Node("item", lead=first)]
    in_between = False
    for part in parts:
        text = keyword(part)
        if isinstance(part, Word) and text in separators and not (in_between and text == "AND"):
            items.append(Node("item", lead=part))
        else:
            items[-1].parts.append(part)
            in_between = text.endswith("BETWEEN") or (in_between and text != "AND")
    return items
