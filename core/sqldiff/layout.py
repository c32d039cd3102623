"""A query laid out compactly: a clause to a line, and an item to a line where a clause is long."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from sqljury.core.sqldiff.tree import Node, with_leads
from sqljury.core.sqldiff.words import Word

_LONG_CLAUSE = 100
_LONG_REFERENCE = 6
Place = tuple[int, str]  # how deep a clause is, and its kind


@dataclass
class WordLine:
    indent: int
    words: list[Word] = field(default_factory=list)

    @property
    def keys(self) -> tuple[str, ...]:
        return tuple(word.key for word in self.words if word.key)


def long_clauses(query: Node, depth: int = 0) -> Iterator[Place]:
    for block in query.children:
        for clause in block.children:
            inner = clause.subqueries()
            if len(clause.children) > 1 and _length(clause) - sum(map(_length, inner)) > _LONG_CLAUSE:
                yield depth, clause.kind
            for subquery in inner:
                yield from long_clauses(subquery, depth + 1)


def _length(node: Node) -> int:
    return sum({word.start: len(word.shown) + 1 for word in node.words}.values())


def lay_out(query: Node, long: set[Place]) -> list[WordLine]:
    """Queries that are laid out with the same `long` break in the same places."""
    lines: list[WordLine] = []

    def write_query(query: Node, depth: int, indent: int) -> None:
        for block in with_leads(query.parts):
            if isinstance(block, Word):
                lines.append(WordLine(indent, [block]))
                continue
            for clause in block.children:
                lines.append(WordLine(indent))
                write_clause(clause, depth, indent)

    def write_clause(clause: Node, depth: int, indent: int) -> None:
        breaks = clause.kind == "WITH" or ((depth, clause.kind) in long and clause.kind != "JOIN")
        for part in with_leads(clause.parts):
            if isinstance(part, Node):
                write(part, depth, indent)
            elif part in clause.head:
                lines[-1].words.append(part)
            else:
                is_comma = part.text == ","
                if is_comma:
                    # Whether a line ends in a comma depends only on what follows it.
                    lines[-1].words.append(replace(part, key=""))
                if breaks or lines[-1] is not first_lines.get(clause, lines[-1]):
                    lines.append(WordLine(indent + (clause.kind != "WITH")))
                if not is_comma:
                    lines[-1].words.append(part)
            first_lines.setdefault(clause, lines[-1])

    def write(node: Node, depth: int, indent: int) -> None:
        if node.kind == "query":
            write_query(node, depth + 1, indent + 1)
        elif node.written:
            is_long = len(node.words) > _LONG_REFERENCE
            lines[-1].words += [replace(w, folds_to=node.written if is_long else None) for w in node.words]
        else:
            holds_query = node.kind == "group" and node.clause("query")
            for part in with_leads(node.parts):
                if isinstance(part, Node):
                    write(part, depth, indent)
                elif part.text:
                    closes = holds_query and part is node.parts[-1]
                    lines[-1].words.append(replace(part, key="") if closes else part)

    first_lines: dict[Node, WordLine] = {}
    write_query(query, 0, 0)
    return [line for line in lines if line.words]
