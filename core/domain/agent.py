"""What an agent is given, what is expected of it, and what it did."""

import re
import zlib

from sqljury.core.domain.record import Record
from sqljury.core.messages import Words

ANALYST = "analyst"
RUN_SQL = "run_sql"
NOTE = "note"  # a step that the user's own system reports without a tool or SQL
SCORES = ("tools", "sql", "retrieval", "answer")


class Document(Record, frozen=True):
    id: str
    title: str = ""
    text: str = ""


class Collection(Record, frozen=True):
    """The documents behind one search tool."""

    name: str
    description: str
    documents: tuple[Document, ...]


class Need(Record, frozen=True):
    """A table or a collection. Which tool reaches a table depends on the run."""

    name: str
    is_table: bool = False

    def tool(self, split: bool) -> str:
        name = self.name
        if not re.fullmatch(r"[A-Za-z0-9_-]{1,56}", name):  # what providers allow, less the prefix
            name = re.sub(r"[^A-Za-z0-9_-]", "", name)[:40] + f"{zlib.crc32(name.encode()):08x}"
        if not self.is_table:
            return f"search_{name}"
        return f"{ANALYST}_{name}" if split else ANALYST


class Turn(Record, frozen=True):
    """One message from the user, and what should follow it."""

    question: str
    tools: tuple[Need, ...] | None = None  # None leaves the choice unscored, and () expects no call
    may_use: tuple[Need, ...] = ()
    order: tuple[Need, ...] = ()
    golds: tuple[str, ...] = ()
    documents: tuple[str, ...] = ()
    must: tuple[tuple[str, ...], ...] = ()  # each fact with its wordings
    must_not: tuple[str, ...] = ()


class Call(Record, frozen=True):
    """One use of a tool."""

    tool: str
    input: str
    round: int = 0  # calls of one round were made together, so none of them knew another's result
    error: Words = ""
    sql: str = ""
    columns: tuple[str, ...] = ()
    rows: tuple[tuple[str | None, ...], ...] = ()  # those that the agent was shown
    row_count: int = 0
    types: tuple[str, ...] | None = None  # Snowflake's, when the query ran there
    documents: tuple[Document, ...] = ()  # the best first; their text is in the transcript
    ran: str = ""  # the SQL as it was rewritten to hold it to the semantic model's columns
    has_more: bool = False  # whether counting stopped at `row_count`
    output: str = ""  # what a tool that runs no query gave back
    rows_unknown: bool = False  # the user's own system reported the step without its result


class Response(Record, frozen=True):
    """What the agent did in one turn."""

    calls: tuple[Call, ...] = ()
    text: str = ""
    stopped: Words = ""  # why it gave no final answer
    sql: str = ""  # what the user's own system gave as its answer, so that no other query of the turn is judged

    @property
    def prose(self) -> str:
        """The text without that SQL, whose names and literals state no fact."""
        return self.text.replace(self.sql, " ") if self.sql else self.text


class Conversation(Record, frozen=True):
    responses: tuple[Response, ...]  # fewer than the turns, if one of them was stopped
    split: bool = False  # whether each table had an analyst tool of its own
    opaque: bool = False  # a function or an endpoint did not report its steps
