"""Breaks a query into lines, a clause to each or as it was typed, and turns their marked words into tokens."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

from sqljury.core.domain.inspection import Blame
from sqljury.core.sql.lexer import Word, WordKind, keys_of, read_words, spaced
from sqljury.core.sqldiff.records import DiffToken, Line, Mark
from sqljury.core.sqldiff.tree import Node, with_leads

_LONG_CLAUSE = 100
_LONG_REFERENCE = 6
_MISSING = "[…]"
Place = tuple[str, ...]  # the clauses and CTE names that lead to a clause, and then its kind


@dataclass
class WordLine:
    indent: int
    words: list[Word] = field(default_factory=list)

    @property
    def keys(self) -> tuple[str, ...]:
        return keys_of(self.words)


def long_clauses(query: Node, path: Place = ()) -> Iterator[Place]:
    for block in query.children:
        for clause in block.children:
            inner = clause.subqueries()
            if len(clause.children) > 1 and _length(clause) - sum(map(_length, inner)) > _LONG_CLAUSE:
                yield (*path, clause.kind)
            for item in clause.children:
                for subquery in item.subqueries():
                    yield from long_clauses(subquery, _inside(path, clause, item))


def _inside(path: Place, clause: Node, item: Node) -> Place:
    return (*path, clause.kind, *(item.keys[:1] if clause.kind == "WITH" else ()))


def _length(node: Node) -> int:
    return sum({word.start: len(word.shown) + 1 for word in node.words}.values())


def lay_out(query: Node, long: set[Place]) -> list[WordLine]:
    """Queries that are laid out with the same `long` break in the same places."""
    lines: list[WordLine] = []

    def write_query(query: Node, path: Place, indent: int) -> None:
        for block in with_leads(query.parts):
            if isinstance(block, Word):
                lines.append(WordLine(indent, [block]))
                continue
            for clause in block.children:
                lines.append(WordLine(indent))
                write_clause(clause, path, indent)

    def write_clause(clause: Node, path: Place, indent: int) -> None:
        breaks = clause.kind == "WITH" or ((*path, clause.kind) in long and clause.kind != "JOIN")
        head, first_line = clause.head, lines[-1]
        for part in with_leads(clause.parts):
            if isinstance(part, Node):
                hangs = clause.kind != "WITH" and lines[-1] is not first_line and clause.kind != "JOIN"
                write(part, _inside(path, clause, part), indent + hangs)
            elif part in head:
                lines[-1].words.append(part)
            else:
                is_comma = part.text == ","
                if is_comma:
                    # Whether a line ends in a comma depends only on what follows it.
                    lines[-1].words.append(replace(part, key=""))
                if breaks or lines[-1] is not first_line:
                    lines.append(WordLine(indent + (clause.kind != "WITH")))
                if not is_comma:
                    lines[-1].words.append(part)

    def write(node: Node, path: Place, indent: int) -> None:
        if node.kind == "query":
            write_query(node, path, indent + 1)
        elif node.written:
            is_long = len(node.words) > _LONG_REFERENCE
            lines[-1].words += [replace(w, folds_to=node.written if is_long else None) for w in node.words]
        else:
            holds_query = node.kind == "group" and node.clause("query")
            for part in with_leads(node.parts):
                if isinstance(part, Node):
                    write(part, path, indent)
                elif part.text:
                    closes = holds_query and part is node.parts[-1]
                    lines[-1].words.append(replace(part, key="") if closes else part)

    write_query(query, (), 0)
    return [line for line in lines if line.words]


Marks = dict[Word, Mark]
_BY_WEIGHT = (Mark.SAME, Mark.CHANGED, Mark.CULPRIT, Mark.ERROR)


def formatted(line: WordLine, marks: Marks, qualify: set[str]) -> Line:
    shown: Marks = {}
    for alias, group in groupby(line.words, lambda word: word.folds_to):
        if alias:
            shown[alias] = _heaviest(group, marks)
        else:
            shown |= {word: marks.get(word, Mark.SAME) for word in group}
    keyed = {shown[word] for word in shown if word.key}
    tokens = [DiffToken("  " * line.indent, WordKind.SPACE)] if line.indent else []
    for space, word in spaced(shown):
        # Commas and aliases go with a line that is marked throughout.
        mark = next(iter(keyed)) if not word.key and len(keyed) == 1 else shown[word]
        text = replace(word, qualified=True).shown if word.key in qualify else word.shown
        tokens += [DiffToken(" ", WordKind.SPACE)] * space + [DiffToken(text, word.kind, mark)]
    return _bridged(tokens)


def as_typed(
    sql: str, dialect: str, lines: list[WordLine], marks: Marks, blames: Sequence[Blame] = ()
) -> list[tuple[WordLine, Line]]:
    """Returns each line of the text, with the normal form's words that start on it. A sign marks missing text."""
    starting: dict[int, list[Word]] = {}
    for line in lines:
        for word in line.words:
            starting.setdefault(word.start, []).append(word)
    result: list[tuple[WordLine, list[DiffToken]]] = [(WordLine(0), [])]

    def add(text: str, kind: WordKind, mark: Mark = Mark.SAME) -> None:
        for n, piece in enumerate(re.split(r"\r?\n", text)):
            if n:
                result.append((WordLine(0), []))
            if piece:
                result[-1][1].append(DiffToken(piece.replace("\t", "    "), kind, mark))

    def add_gap(before: int) -> None:
        if gaps and gaps[0] <= before:
            add(_MISSING, WordKind.PUNCTUATION, Mark.CULPRIT)
            gaps[:] = [gap for gap in gaps if gap > before]

    end, gaps = 0, sorted(blame.start for blame in blames if blame.start == blame.end >= 0)
    for raw in read_words(sql, dialect):
        if raw.start < end:
            continue
        add_gap(raw.start - 1)
        add(sql[end : raw.start], WordKind.SPACE)
        add_gap(raw.start)
        words = starting.get(raw.start, [])
        result[-1][0].words += words
        end = words[0].end if words else raw.end
        is_blamed = any(raw.start < blame.end and blame.start < end for blame in blames)
        mark = max(_heaviest(words, marks), Mark.CULPRIT if is_blamed else Mark.SAME, key=_BY_WEIGHT.index)
        add(sql[raw.start : end], words[0].kind if len(words) == 1 else raw.kind, mark)
    add_gap(len(sql))
    return [(words, _bridged(tokens)) for words, tokens in result] if end else []


def _heaviest(words: Iterable[Word], marks: Marks) -> Mark:
    return max((marks.get(word, Mark.SAME) for word in words), key=_BY_WEIGHT.index, default=Mark.SAME)


def _bridged(tokens: list[DiffToken]) -> Line:
    """Gives a space the mark that the words on both sides of it share."""
    for n in range(1, len(tokens) - 1):
        if tokens[n].kind is WordKind.SPACE and tokens[n - 1].mark is tokens[n + 1].mark is not Mark.SAME:
            tokens[n] = DiffToken(tokens[n].text, WordKind.SPACE, tokens[n + 1].mark)
    return tuple(tokens)
