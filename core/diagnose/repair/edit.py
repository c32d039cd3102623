"""One change to an answer, and the SQL that a set of changes makes of it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from sqljury.core.diagnose import Cause
from sqljury.core.diagnose.repair.wording import Phrase
from sqljury.core.domain.database import TableInfo
from sqljury.core.sql.lexer import Word, WordKind, spaced
from sqljury.core.sqldiff.tree import CLAUSES, CONDITIONS, Node, Part, label_of, with_leads, words_of

_STRICT = {"<=": "<", ">=": ">"}


@dataclass(frozen=True)
class Splice:
    node: Node
    start: int
    stop: int
    parts: Sequence[Part] = ()

    @property
    def old(self) -> list[Part]:
        return self.node.parts[self.start : self.stop]

    @property
    def place(self) -> tuple[int, int]:
        """A key that sorts splices as the answer's text reads."""
        if starts := [word.start for word in words_of(self.old) if word.start >= 0]:
            return min(starts), 0
        before, rank = self.node.parts[: self.start], 0
        if self.node.kind == "block" and isinstance(added := self.parts[0], Node):
            rank = CLAUSES.index(added.kind)
            before = [clause for clause in self.node.children if CLAUSES.index(clause.kind) <= rank]
        return max(word.end for word in [*words_of(before), *self.node.words[:1]]), rank


def replacing(node: Node, old: Part, *new: Part) -> Splice:
    place = node.parts.index(old)
    return Splice(node, place, place + 1, new)


def relinking(node: Node, old: Node, lead: Word) -> Splice:
    """Another AND, OR or set operator before a node, which itself stays open to other edits."""
    return replacing(node, old, Node("link", [old], lead))


def appending(node: Node, *new: Part) -> Splice:
    return Splice(node, len(node.parts), len(node.parts), new)


@dataclass(eq=False)
class Edit:
    text: Phrase  # reads on from "Passes with"
    cause: Cause
    size: float
    splices: Sequence[Splice]
    is_whole: bool = False  # it makes a clause the gold's, so all such edits together tend to pass
    is_one_column: bool = False  # it swaps one selected expression, which is a repair however long that is
    renames: str = ""  # a table that it swaps for another, whose columns then come from that one

    @cached_property
    def removed(self) -> set[Part]:
        removed: set[Part] = set()
        for splice in self.splices:
            is_relinked = any(isinstance(part, Node) and part.kind == "link" for part in splice.parts)
            removed.update(splice.old if is_relinked else _within(splice.old))
        return removed

    def overlaps(self, other: "Edit") -> bool:
        """Whether one might do the other's work."""
        return self.clashes(other) or self.cause is other.cause

    def clashes(self, other: "Edit") -> bool:
        return (
            not self.removed.isdisjoint(other.removed)
            or any(splice.node in other.removed for splice in self.splices)
            or any(splice.node in self.removed for splice in other.splices)
        )


def _within(parts: Sequence[Part]) -> Iterator[Part]:
    for part in parts:
        yield part
        if isinstance(part, Node) and part.kind != "reference":
            yield from _within(part.parts)


class _SenselessError(Exception):
    """The edits make a query that no engine would run."""


class Edited:
    """An answer with some edits made."""

    def __init__(self, query: Node, edits: Sequence[Edit], tables: Mapping[str, TableInfo]) -> None:
        self._query, self._tables = query, tables
        self._renamed = {edit.renames for edit in edits}
        self._splices: dict[Node, list[Splice]] = {}
        for splice in sorted((s for edit in edits for s in edit.splices), key=lambda s: (s.start, s.stop)):
            self._splices.setdefault(splice.node, []).append(splice)
        self.words: list[Word] = []
        self.repeats = 0  # conditions that say again what one beside them says
        self._code: list[str] = []
        self._scopes: list[tuple[set[str], set[str]]] = []  # the tables and aliases of each open block

    def sql(self) -> str | None:
        """The edited query, or None when it is not worth running. It also fills in `words` and `repeats`."""
        try:
            self._write(self._query)
        except _SenselessError:
            return None
        return "".join(" " * gap + code for (gap, _), code in zip(spaced(self.words), self._code, strict=True))

    def width(self) -> int | None:
        """How many columns it selects, where that is plain to see."""
        blocks = self._children(self._query)
        selects = [c for block in blocks[:1] for c in self._children(block) if c.kind == "SELECT"]
        items = [item for select in selects for item in self._children(select)]
        is_starred = any(word.text in ("*", "COLUMNS") for item in items for word in item.words[:1])
        return None if is_starred or not items else len(items)

    def _parts(self, node: Node) -> list[Part]:
        if node not in self._splices:
            return node.parts
        parts = list(node.parts)
        for splice in reversed(self._splices[node]):
            parts[splice.start : splice.stop] = splice.parts
        return parts

    def _children(self, node: Node) -> list[Node]:
        return [part for part in self._parts(node) if isinstance(part, Node)]

    def _write(self, node: Node) -> None:
        if node.kind == "block":
            self._write_block(node)
            return
        items = []
        for part in with_leads(self._parts(node)):
            if isinstance(part, Node):
                start = len(self.words)
                self._write(part)
                if node.kind in CONDITIONS:
                    items.append(tuple(_STRICT.get(word.key, word.key) for word in self.words[start:]))
            elif part.code:
                self.words.append(part)
                self._code.append(self._column(part) if part.kind is WordKind.NAME and part.table else part.code)
        self.repeats += len(items) - len(set(items))

    def _write_block(self, block: Node) -> None:
        clauses = [clause for clause in self._children(block) if self._children(clause)]
        clauses.sort(key=lambda clause: CLAUSES.index(clause.kind))
        kinds = [clause.kind for clause in clauses if clause.kind != "JOIN"]
        tables = [
            label_of(table)
            for clause in clauses
            if clause.kind in ("FROM", "JOIN")
            for table in self._children(clause)
            if table.kind == "item"
        ]
        if len(set(kinds)) < len(kinds) or any(tables.count(t) > 1 for t in tables if t != "subquery"):
            raise _SenselessError
        items = [item for clause in clauses if clause.kind == "SELECT" for item in self._children(clause)]
        self._scopes.append((set(tables), {word.code.lower() for item in items for word in item.head}))
        for clause in clauses:
            self._write(clause)
        self._scopes.pop()

    def _column(self, word: Word) -> str:
        tables, aliases = self._scopes[-1]
        if any(word.table in outer for outer, _ in self._scopes):
            is_clear = tables == {word.table} and f"as {word.code.lower()}" not in aliases
            is_bare = not word.table_code or (is_clear and not word.written_with_table)
            return word.code if is_bare else f"{word.table_code}.{word.code}"
        # Its table has gone. It may come from another only if the edits, as worded, leave that open.
        name = word.key.removeprefix(f"{word.table}.")
        holders = [table for table in tables if _may_have(self._tables.get(table), name)]
        if not holders or (word.qualified and word.table not in self._renamed):
            raise _SenselessError
        return word.code


def _may_have(table: TableInfo | None, column: str) -> bool:
    """Whether the table may have the column. One that the schema does not know, such as a CTE, may have any."""
    return table is None or column == "*" or any(c.name.lower() == column for c in table.columns)
