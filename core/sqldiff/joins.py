"""A block's FROM and JOINs as tables and conditions, whatever order they were written in."""

from sqljury.core.sqldiff.records import Kind
from sqljury.core.sqldiff.tree import Node


def label_of(table: Node) -> str:
    """What the columns of a table, or of a subquery in FROM, are qualified by."""
    named = next((word.table for word in table.head if word.table), "")
    return named or next((word.key for word in table.head if word.kind is Kind.NAME), "subquery")


def tables_in(node: Node) -> set[str]:
    """The tables whose columns a node uses."""
    return {word.table for word in node.words if word.table and word.kind is Kind.NAME}


class Joins:
    def __init__(self, block: Node) -> None:
        self.block = block
        self.clauses = [clause for clause in block.children if clause.kind in ("FROM", "JOIN")]
        # Each table and each condition, with the node that holds it.
        self.tables = {t: clause for clause in self.clauses for t in clause.children if t.kind == "item"}
        self.conditions = {item: on for clause in self.clauses if (on := clause.clause("ON")) for item in on.children}
        self.labels = {label_of(table): table for table in self.tables}

    @property
    def is_plain(self) -> bool:
        """Whether every join is an inner join with ON, so that their order means nothing."""
        return all(
            clause.kind == "FROM" or (clause.keys[0] == "JOIN" and clause.clause("ON")) for clause in self.clauses
        )

    def linking(self, label: str, others: set[str]) -> list[Node]:
        """The conditions that tie a table to these others."""
        return [c for c in self.conditions if label in tables_in(c) and tables_in(c) <= others | {label}]
