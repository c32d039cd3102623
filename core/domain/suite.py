"""A suite as a run sees it: one language, paths resolved, files read."""

from sqljury.core.domain.context import Context, Prompt
from sqljury.core.domain.database import Source
from sqljury.core.domain.record import Record


class Case(Record, frozen=True):
    id: str
    question: str
    golds: tuple[str, ...] = ()
    database: str = ""  # a key of Suite.sources
    evidence: str = ""  # a hint that belongs in the prompt
    difficulty: str | None = None
    type: str | None = None
    tags: tuple[str, ...] = ()
    ordered: bool | None = None  # None leaves it to the gold's ORDER BY
    rules_off: tuple[str, ...] = ()
    rules_on: tuple[str, ...] = ()
    drafted_by: str | None = None  # the model that drafted the gold
    translations: tuple[str, ...] = ()  # the question in the suite's other languages


class Suite(Record, frozen=True):
    id: str
    version: int
    path: str
    content_hash: str  # of what the suite says, not of how the file is laid out, and without `version`
    cases: tuple[Case, ...]
    sources: dict[str, Source]  # by the name that the file gives each database
    prompt: Prompt
    context: Context = Context()
    kind: str = "sql"  # the task: sql, smoke or agent
    builtin: bool = False
    language: str | None = None
    encoding: str | None = None  # of the file, if the user had to name it
    synonyms: dict[str, tuple[str, ...]] = {}
    rules_off: tuple[str, ...] = ()
    rules_on: tuple[str, ...] = ()
