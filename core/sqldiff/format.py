"""A query laid out compactly: a clause to a line, and an item to a line where a clause is long."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from sqljury.core.sqldiff.tree import Node, with_leads
from sqljury.core.sqldiff.words import Word, keys_of

_LONG_CLAUSE = 100
_LONG_REFERENCE = 6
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
