"""One change to a query's own text, and the signature of the rules that propose such changes."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from sqlglot import exp

from sqljury.core.diagnose.repair.query import Query
from sqljury.core.domain.verdict import Change, Mistake
from sqljury.core.messages import Words


@dataclass(frozen=True, eq=False)
class Edit:
    changes: tuple[Change, ...]
    fault: Mistake  # what was wrong with the query, if this edit mends it
    wording: Words  # reads on from "would pass with"
    likelihood: float  # from 0 to 1: how often such a place is the mistake
    node: exp.Expr  # the part of the query that it changes
    quotes_rows: bool = False  # it holds a value that was read from the database


# A rule is given each node of a query in turn, and yields the edits that it has for that node.
# It may let `NotInTextError` escape, which only ends its edits for the node.
Rule = Callable[[Query, exp.Expr], Iterator[Edit]]


def edited(sql: str, edits: Iterable[Edit]) -> str | None:
    """The SQL with the edits made, or None if two of them change the same text."""
    changes = sorted((change for edit in edits for change in edit.changes), key=lambda one: (one.start, one.end))
    if any(one.end > other.start for one, other in pairwise(changes)):
        return None
    for change in reversed(changes):
        sql = sql[: change.start] + change.text + sql[change.end :]
    return sql
