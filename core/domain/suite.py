"""A suite as a run sees it: one language, paths resolved, files read."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from msgspec.structs import asdict, replace

from sqljury.core.domain.agent import Collection, Turn
from sqljury.core.domain.context import Context, Prompt
from sqljury.core.domain.database import Source
from sqljury.core.domain.gold import Gold, queries_in
from sqljury.core.domain.record import Record


class Features(NamedTuple):
    """What a kind of suite has. Code asks for the feature that it needs, and never for the kind's name."""

    golds: bool = False  # each answer is one query, held against a gold's result: EX, rules, diffs and drafts
    diagnoses: bool = False  # repairs for failures, and witnesses against passes
    ranks: bool = False  # enough questions for ranks, intervals and paired tests
    database: bool = False  # and so a prompt and a context that describe it, and rows that a report may quote
    tools: bool = False  # each answer is a conversation of several calls, in which the model uses tools
    endpoint_checks: bool = False  # its tasks test the endpoint itself, as the gate before a run does


KINDS = {
    "sql": Features(golds=True, diagnoses=True, ranks=True, database=True),
    "smoke": Features(endpoint_checks=True),
    "agent": Features(ranks=True, database=True, tools=True),
}


class SmokeCheck(Record, frozen=True):
    scorer: str  # coding, json_schema or tool_call
    system: str = ""
    name: str = ""  # of the function to write, or of the tool to call
    required: tuple[str, ...] = ()  # fragments of code, keys or arguments, by scorer
    forbidden: tuple[str, ...] = ()
    tools: tuple[dict[str, Any], ...] = ()  # in OpenAI's format
    tool_choice: str | None = None


class Judgement(Record, frozen=True):
    """A person's verdict or note on some SQL, which the suite keeps for later runs."""

    sql: str
    for_gold: str  # the fingerprint of the golds that it was held against
    passed: bool | None = None  # None leaves the verdict to the machine
    note: str = ""
    model: str = ""  # whose answer it was, for the reader; it holds for any model


class FollowUp(Record, frozen=True):
    """A later turn of a SQL case. It has the fields of `Case` that differ from turn to turn."""

    question: str
    golds: tuple[Gold, ...] = ()
    unanswerable: bool = False
    evidence: str = ""
    ordered: bool | None = None
    translations: tuple[str, ...] = ()
    drafted_by: str | None = None
    added_from: tuple[str, ...] = ()


class Case(Record, frozen=True):
    id: str
    question: str
    golds: tuple[Gold, ...] = ()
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
    smoke: SmokeCheck | None = None
    turns: tuple[Turn, ...] = ()  # of an agent's case
    added_from: tuple[str, ...] = ()  # for each gold after the first, the model whose answer it was, if any
    judgements: tuple[Judgement, ...] = ()
    gold_confirmed: str = ""  # the fingerprint of the golds that a person said are right
    tables: tuple[str, ...] = ()  # in place of the context's
    exclude_tables: tuple[str, ...] = ()  # beside the context's
    unanswerable: bool = False  # the right answer is to decline, so it has no gold
    then: tuple[FollowUp, ...] = ()
    earlier: tuple[str, ...] = ()  # the questions before this one, in a case that `at` made

    def at(self, turn: int) -> "Case":
        """One turn, counted from 0, as a case without follow-ups."""
        if not self.then:
            return self
        earlier = (self.question, *(later.question for later in self.then))[:turn]
        return replace(self, then=(), earlier=earlier, **(asdict(self.then[turn - 1]) if turn else {}))

    def with_turn(self, turn: int, edited: "Case") -> "Case":
        """Puts back a turn that `at` took out."""
        own = {name: getattr(edited, name) for name in FollowUp.__struct_fields__}
        if not turn:
            return replace(self, **own)
        return replace(self, then=(*self.then[: turn - 1], FollowUp(**own), *self.then[turn:]))

    @property
    def each_turn(self) -> list["Case"]:
        return [self.at(turn) for turn in range(1 + len(self.then))]

    @property
    def asked_so_far(self) -> str:
        """What the judge reads, since a follow-up seldom repeats the columns or the order that were asked for."""
        return "\n".join([*self.earlier, self.question])

    @property
    def has_right_answer(self) -> bool:
        """False for a question that was typed on the spot, until it gets a gold."""
        return bool(self.golds) or self.unanswerable

    @property
    def authors(self) -> tuple[str, ...]:
        """For each gold, the model that wrote it, or nothing."""
        return (self.drafted_by or "", *self.added_from, *[""] * len(self.golds))[: len(self.golds)]

    def with_authors(self, authors: Iterable[str]) -> "Case":
        first, *later = list(authors) or [""]
        while later and not later[-1]:
            later.pop()
        return replace(self, drafted_by=first or None, added_from=tuple(later))

    @property
    def queries(self) -> tuple[str, ...]:
        """The golds that are SQL."""
        return queries_in(self.golds)

    def query_to_time(self, gold: int) -> str:
        """The SQL of the gold at this position or, for a table, of the first that has any. It may be empty."""
        return next(iter(queries_in(self.golds[gold : gold + 1]) or self.queries), "")

    @property
    def conversation(self) -> tuple[Turn, ...]:
        """The turns. The first takes the case's own question and queries, which a person may have edited."""
        first, *later = self.turns or (Turn(self.question),)
        later += [Turn(one.question, golds=queries_in(one.golds)) for one in self.then]
        return replace(first, question=self.question, golds=self.queries), *later


class Suite(Record, frozen=True):
    id: str
    version: int
    path: str
    content_hash: str  # of what the suite says, not of how the file is laid out, and without `version`
    cases: tuple[Case, ...]
    sources: dict[str, Source]  # by the name that the file gives each database
    prompt: Prompt
    context: Context = Context()
    kind: str = "sql"  # a key of KINDS
    builtin: bool = False
    language: str | None = None
    encoding: str | None = None  # of the file, if the user had to name it
    synonyms: dict[str, tuple[str, ...]] = {}
    rules_off: tuple[str, ...] = ()
    rules_on: tuple[str, ...] = ()
    requires: tuple[Case, ...] = ()  # smoke tasks that a model must pass first
    may_decline: bool = False  # a question of the whole suite is unanswerable, so every prompt allows declining
    # The rest are for agents.
    collections: tuple[Collection, ...] = ()
    instruction: str = ""
    semantic_models: str = "merged"  # or split, with one for each table, or both
    tool_choice: str = "auto"
    max_rounds: int = 8

    @property
    def has(self) -> Features:
        """A kind from a later release has none, and its session can still be browsed."""
        return KINDS.get(self.kind, Features())
