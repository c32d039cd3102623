"""An agent suite's file and its documents, as people write them and as the suite that a run sees."""

from typing import Annotated, Literal, TypeVar

from msgspec.structs import replace
from pydantic import BeforeValidator, Field, RootModel

from sqljury.core.domain.agent import Collection, Document, Need, Turn
from sqljury.core.domain.record import digest_of
from sqljury.core.domain.suite import Suite
from sqljury.core.errors import suggestion
from sqljury.core.files.yaml_file import Location
from sqljury.core.messages import msg
from sqljury.suites.format.evidence import documents_in
from sqljury.suites.format.file import CaseEntry, Section, SuiteFile, Text, Texts, Translated, as_list
from sqljury.suites.format.opened_file import OpenedFile
from sqljury.suites.format.smoke import builtin_tasks
from sqljury.suites.format.sql import choose_language, suite_from

# Each fact is text, or a list of its wordings.
_Facts = Annotated[list[Texts], BeforeValidator(as_list)]


class TurnEntry(Section):
    question: Translated[Text] = Field(min_length=1)
    gold: Texts = Field(default_factory=list, description="The right SQL, or a list of which any one passes.")
    tools: Texts | None = Field(None, description="The tables and collections to consult, and no others.")
    may_use: Texts = Field(default_factory=list, description="Those that may be consulted as well.")
    order: Texts = Field(default_factory=list, description="Those of `tools` that must come in this order.")
    documents: Texts = Field(default_factory=list, description="The ids that a search must find.")
    must: Translated[_Facts] = Field(default_factory=dict, description="Facts that the answer must hold.")
    must_not: Translated[Texts] = Field(default_factory=dict, description="Text that it must not hold.")


class AgentCase(TurnEntry, CaseEntry):  # type: ignore[misc]  # its gold is a turn's, which is only SQL
    then: list[TurnEntry] = Field(default_factory=list, description="The later turns of a conversation.")  # type: ignore[assignment]


class SearchEntry(Section):
    description: Translated[Text] = Field(min_length=1, description="What the agent is told of the tool.")
    documents: Text = Field(description="A YAML or JSON file of documents.")


class AgentFile(SuiteFile):
    databases: dict[str, Text] = Field({}, description="In place of `database`, by language.")
    instruction: Translated[str] = Field({}, description="The agent's system message.")
    semantic_models: Literal["merged", "split", "both"] = "merged"
    tool_choice: Literal["auto", "required", "none"] = "auto"
    max_rounds: int = Field(8, ge=1, le=50, description="Of tool calls, in one turn.")
    search: dict[str, SearchEntry] = Field({}, description="The collections of documents, by name.")
    cases: list[AgentCase] = Field(min_length=1)  # type: ignore[assignment]


class DocumentEntry(Section):
    id: Text
    title: Translated[str] = Field(default_factory=dict)
    text: Translated[Text] = Field(min_length=1)


T = TypeVar("T")


def load(file: OpenedFile, language: str | None) -> Suite:
    entry = file.parse(AgentFile)
    language = choose_language(entry, language, file)
    database = entry.databases.get(language or "", entry.database)
    suite = suite_from(entry.model_copy(update={"database": database}), file, language)
    for position, case in enumerate(suite.cases):
        if case.golds != case.queries:
            raise file.error(
                ("cases", position, "gold"), msg("an agent's gold must be SQL."), msg("Put figures under `must`.")
            )
    reader = _Reader(entry, suite, file, language)
    cases = []
    for position, (case, written) in enumerate(zip(suite.cases, entry.cases, strict=True)):
        at = ("cases", position)
        later = (reader.turn(turn, (*at, "then", number)) for number, turn in enumerate(written.then))
        cases.append(replace(case, turns=(reader.turn(written, at), *later)))
    said = entry.model_dump(exclude={"format", "version", "description"}, exclude_defaults=True)
    evidence = documents_in(entry, file)
    return replace(
        suite,
        kind="agent",
        content_hash=digest_of([said, suite.prompt, suite.context, reader.documents_as_written, *evidence]),
        cases=tuple(cases),
        requires=builtin_tasks(["tool_call", *entry.requires]),
        collections=reader.collections,
        instruction=reader.translated(entry.instruction, "", ("instruction",)),
        semantic_models=entry.semantic_models,
        tool_choice=entry.tool_choice,
        max_rounds=entry.max_rounds,
    )


class _Reader:
    def __init__(self, entry: AgentFile, suite: Suite, file: OpenedFile, language: str | None) -> None:
        self._file, self._language = file, language
        self.documents_as_written: list[object] = []
        self._homes: dict[str, str] = {}  # each document's collection
        tables = suite.context.semantic.tables if suite.context.semantic else ()
        self._needs = {table.name.casefold(): Need(table.name, is_table=True) for table in tables}
        self.collections = tuple(self._collection(name, entry) for name in entry.search)
        if not self._needs:
            hint = msg("Add `context: {semantic_model: FILE}`, `search:`, or both.")
            raise file.error(("kind",), msg("the agent has no tool."), hint)

    def turn(self, entry: TurnEntry, at: Location) -> Turn:
        tools = self._named(entry.tools or [], (*at, "tools"))
        order = self._named(entry.order, (*at, "order"))
        if stray := [need.name for need in order if need not in tools]:
            raise self._file.error(
                (*at, "order"), msg("{stray} is not among `tools`.", stray=repr(stray[0])), msg("Add it there.")
            )
        for name in entry.documents:
            if name not in self._homes:
                cause = msg("there is no document with the id {name}.", name=repr(name))
                raise self._file.error((*at, "documents"), cause, suggestion(name, self._homes))
        question = self.translated(entry.question, "", (*at, "question"))
        may_use, documents = self._named(entry.may_use, (*at, "may_use")), tuple(dict.fromkeys(entry.documents))
        must = tuple(tuple(fact) for fact in self.translated(entry.must, [], (*at, "must")) if fact)
        must_not = tuple(self.translated(entry.must_not, [], (*at, "must_not")))
        needed = None if entry.tools is None else tools
        turn = Turn(question, needed, may_use, order, tuple(entry.gold), documents, must, must_not)
        if turn.tools is None and not (turn.golds or turn.documents or turn.must or turn.must_not):
            raise self._file.error(
                at, msg("this question expects nothing."), msg("Add `tools`, `must`, `gold` or `documents`.")
            )
        return turn

    def translated(self, texts: dict[str, T], default: T, at: Location, file: OpenedFile | None = None) -> T:
        """Picks the run's language only: another's facts would fail every answer, or forbid none."""
        if not texts or self._language is None:
            return next(iter(texts.values()), default)
        if self._language not in texts and "" not in texts:
            raise (file or self._file).error(
                at, msg("`{at}` has nothing in {language}.", at=at[-1], language=repr(self._language)), msg("Add it.")
            )
        return texts[self._language if self._language in texts else ""]

    def _named(self, names: list[str], at: Location) -> tuple[Need, ...]:
        for name in names:
            if name.casefold() not in self._needs:
                cause = msg(
                    "{name} is no table of the semantic model, and no collection under `search`.", name=repr(name)
                )
                raise self._file.error(at, cause, suggestion(name, self._needs))
        return tuple(dict.fromkeys(self._needs[name.casefold()] for name in names))

    def _collection(self, name: str, entry: AgentFile) -> Collection:
        at, search = ("search", name), entry.search[name]
        if name.casefold() in self._needs:
            raise self._file.error(
                at, msg("{name} names a table or another collection already.", name=repr(name)), msg("Rename it.")
            )
        self._needs[name.casefold()] = Need(name)
        file = self._file.open(search.documents, (*at, "documents"))
        documents = []
        for position, written in enumerate(file.parse(RootModel[list[DocumentEntry]]).root):
            if written.id in self._homes:
                cause = msg(
                    "the id {written} is used in {homes} already.",
                    written=repr(written.id),
                    homes=self._homes[written.id],
                )
                raise file.error((position, "id"), cause, msg("Give each document an id of its own."))
            self._homes[written.id] = name
            self.documents_as_written.append((written.id, written.title, written.text))
            title = self.translated(written.title, "", (position, "title"), file)
            documents.append(Document(written.id, title, self.translated(written.text, "", (position, "text"), file)))
        return Collection(name, self.translated(search.description, "", (*at, "description")), tuple(documents))
