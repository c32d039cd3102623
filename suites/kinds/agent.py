"""An agent suite's file as the suite that a run sees."""

from typing import TypeVar

from msgspec.structs import replace

from sqljury.core.domain.agent import Collection, Document, Need, Turn
from sqljury.core.domain.record import digest_of
from sqljury.core.domain.suite import Suite
from sqljury.core.suggestion import suggestion
from sqljury.core.yaml_file import Location
from sqljury.suites.kinds.agent_file import AgentFile, DocumentsFile, TurnEntry
from sqljury.suites.kinds.smoke import builtin_tasks
from sqljury.suites.load import choose_language, suite_from
from sqljury.suites.opened_file import OpenedFile

T = TypeVar("T")


def load(file: OpenedFile, language: str | None) -> Suite:
    entry = file.parse(AgentFile)
    language = choose_language(entry, language, file)
    database = entry.databases.get(language or "", entry.database)
    suite = suite_from(entry.model_copy(update={"database": database}), file, language)
    reader = _Reader(entry, suite, file, language)
    cases = []
    for position, (case, written) in enumerate(zip(suite.cases, entry.cases, strict=True)):
        at = ("cases", position)
        later = (reader.turn(turn, (*at, "then", number)) for number, turn in enumerate(written.then))
        cases.append(replace(case, turns=(reader.turn(written, at), *later)))
    said = entry.model_dump(exclude={"format", "version", "description"}, exclude_defaults=True)
    return replace(
        suite,
        kind="agent",
        content_hash=digest_of([said, suite.prompt, suite.context, reader.documents_as_written]),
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
            hint = "Add `context: {semantic_model: FILE}`, `search:`, or both."
            raise file.error(("kind",), "the agent has no tool.", hint)

    def turn(self, entry: TurnEntry, at: Location) -> Turn:
        tools = self._named(entry.tools or [], (*at, "tools"))
        order = self._named(entry.order, (*at, "order"))
        if stray := [need.name for need in order if need not in tools]:
            raise self._file.error((*at, "order"), f"{stray[0]!r} is not among `tools`.", "Add it there.")
        for name in entry.documents:
            if name not in self._homes:
                cause = f"there is no document with the id {name!r}."
                raise self._file.error((*at, "documents"), cause, suggestion(name, self._homes))
        turn = Turn(
            self.translated(entry.question, "", (*at, "question")),
            None if entry.tools is None else tools,
            self._named(entry.may_use, (*at, "may_use")),
            order,
            tuple(entry.gold),
            tuple(dict.fromkeys(entry.documents)),
            tuple(tuple(fact) for fact in self.translated(entry.must, [], (*at, "must")) if fact),
            tuple(self.translated(entry.must_not, [], (*at, "must_not"))),
        )
        if turn.tools is None and not (turn.golds or turn.documents or turn.must or turn.must_not):
            raise self._file.error(at, "this question expects nothing.", "Add `tools`, `must`, `gold` or `documents`.")
        return turn

    def translated(self, texts: dict[str, T], default: T, at: Location, file: OpenedFile | None = None) -> T:
        """Another language never stands in: its facts would fail every answer, or forbid none."""
        if not texts or self._language is None:
            return next(iter(texts.values()), default)
        if self._language not in texts and "" not in texts:
            raise (file or self._file).error(at, f"`{at[-1]}` has nothing in {self._language!r}.", "Add it.")
        return texts[self._language if self._language in texts else ""]

    def _named(self, names: list[str], at: Location) -> tuple[Need, ...]:
        for name in names:
            if name.casefold() not in self._needs:
                cause = f"{name!r} is no table of the semantic model, and no collection under `search`."
                raise self._file.error(at, cause, suggestion(name, self._needs))
        return tuple(dict.fromkeys(self._needs[name.casefold()] for name in names))

    def _collection(self, name: str, entry: AgentFile) -> Collection:
        at, search = ("search", name), entry.search[name]
        if name.casefold() in self._needs:
            raise self._file.error(at, f"{name!r} names a table or another collection already.", "Rename it.")
        self._needs[name.casefold()] = Need(name)
        file = self._file.open(search.documents, (*at, "documents"))
        documents = []
        for position, written in enumerate(file.parse(DocumentsFile).root):
            if written.id in self._homes:
                cause = f"the id {written.id!r} is used in {self._homes[written.id]} already."
                raise file.error((position, "id"), cause, "Give each document an id of its own.")
            self._homes[written.id] = name
            self.documents_as_written.append((written.id, written.title, written.text))
            title = self.translated(written.title, "", (position, "title"), file)
            documents.append(Document(written.id, title, self.translated(written.text, "", (position, "text"), file)))
        return Collection(name, self.translated(search.description, "", (*at, "description")), tuple(documents))
