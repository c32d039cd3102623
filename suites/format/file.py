"""The suite file, the context file and the prompt file, as people write them."""

from datetime import datetime
from typing import Annotated, Any, Literal, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Discriminator, Field, Tag, model_validator

from sqljury.core.domain.database import Limits
from sqljury.core.domain.names import RULE_NAMES
from sqljury.core.errors import BadValueError, suggestion
from sqljury.core.messages import msg

FORMAT = 1
# The keys of a case that change no score of the machine's, and so neither the suite's hash nor its version.
UNVERSIONED = frozenset({"added_from", "gold_confirmed", "judgements"})
T = TypeVar("T")


def as_list(value: object) -> object:
    return value if isinstance(value, list) else [value]


def _by_language(value: object) -> object:
    return value if isinstance(value, dict) else {"": value}


def _known_rule(name: str) -> str:
    if name not in RULE_NAMES:
        raise BadValueError(msg("there is no rule named {name}.", name=repr(name)), suggestion(name, RULE_NAMES))
    return name


def _not_newer(stated: int) -> int:
    if stated > FORMAT:
        raise BadValueError(
            msg("this suite has format {stated}, and this release reads {format}.", stated=stated, format=FORMAT),
            msg("Upgrade sqljury."),
        )
    return stated


def _moment(text: str) -> str:
    try:
        return datetime.fromisoformat(text).isoformat()
    except ValueError:
        raise BadValueError(
            msg("{text} is not a date or a time.", text=repr(text)), msg("Write it like 2025-01-31T09:00:00.")
        ) from None


def _known_zone(name: str) -> str:
    from zoneinfo import ZoneInfo

    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise BadValueError(
            msg("there is no time zone named {name}.", name=repr(name)), msg("Write it like Asia/Tokyo or UTC.")
        ) from None
    return name


Text = Annotated[str, Field(min_length=1)]
# One value stands for a list of one.
Texts = Annotated[list[Text], BeforeValidator(as_list, json_schema_input_type=str | list[str])]
Rule = Annotated[str, AfterValidator(_known_rule), Field(json_schema_extra={"enum": list(RULE_NAMES)})]
Rules = Annotated[list[Rule], BeforeValidator(as_list, json_schema_input_type=Rule | list[Rule])]
SmokeTask = Literal["coding", "json_schema", "tool_call"]
SmokeTasks = Annotated[list[SmokeTask], BeforeValidator(as_list, json_schema_input_type=SmokeTask | list[SmokeTask])]
# Text that is the same in every language has the key "".
Translated = Annotated[dict[str, T], BeforeValidator(_by_language, json_schema_input_type=str | dict[str, str])]


class Section(BaseModel):
    # Deferred, so that a run builds only the validators that it uses, and each of them once.
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True, defer_build=True, frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _skip_blanks(cls, given: Any) -> Any:
        """A key with nothing after it says nothing."""
        if isinstance(given, dict) and None in given.values():
            known = cls.model_fields
            return {key: value for key, value in given.items() if value is not None or key not in known}
        return given


class PromptFile(Section):
    system: str | None = Field(None, description="The system message's template, or a .txt or .md file.")
    user: Text | None = Field(None, description="The user message's template, or a .txt or .md file.")


class ExampleEntry(Section):
    question: Text = Field(description="What the example answers.")
    sql: Text = Field(description="The example's query.")


class ContextFile(Section):
    tables: Texts = Field([], description="The only tables that a model sees. * stands for any text.")
    exclude_tables: Texts = Field([], description="Tables that a model does not see. * stands for any text.")
    keys: bool = Field(True, description="Whether the schema shows primary, unique and foreign keys.")
    comments: bool = Field(True, description="Whether the schema shows comments and descriptions.")
    descriptions: dict[str, str | None] = Field({}, description="Comments, by `table` or `table.column`.")
    descriptions_by_database: dict[str, dict[str, Text]] = Field(
        {}, description="Descriptions for one database only, by its path or URL as the suite has it."
    )
    samples: dict[str, Texts] = Field({}, description="Sample values, by `table.column`.")
    relationships: Texts = Field([], description="Joins that the keys do not show.")
    notes: Texts = Field([], description="Business notes, or a .txt or .md file.")
    examples: list[ExampleEntry] = Field([], description="Questions with their SQL.")
    semantic_model: Text | None = Field(None, description="A file in Snowflake's semantic model format.")
    dbt: Text | None = Field(None, description="A dbt project's folder, or its manifest.json.")
    learnt_from: Texts = Field([], description="The questions that its lessons were learnt from. It is never sent.")


# The discriminator keeps an error in an inline context from also being "not a file's name".
ContextOrFile = Annotated[
    Annotated[ContextFile, Tag("(inline)")] | Annotated[Text, Tag("(file)")],
    Discriminator(lambda value: "(file)" if isinstance(value, str) else "(inline)"),
]


class LimitsEntry(Section):
    seconds: float = Field(Limits().seconds, gt=0, le=86_400, description="The time that a query may take.")
    rows: int = Field(Limits().rows, gt=0, le=10**9, description="The rows that a query may return.")
    memory_mb: int = Field(Limits().memory_mb, gt=0, le=2**24, description="The memory that a query may use.")


_Cell = str | None
_Row = Annotated[
    Annotated[dict[str, _Cell], Tag("(named)")]
    | Annotated[list[_Cell], Tag("(listed)")]
    | Annotated[_Cell, Tag("(one)")],
    Discriminator(lambda row: {dict: "(named)", list: "(listed)"}.get(type(row), "(one)")),
]


class TableEntry(Section):
    file: Text | None = Field(None, description="A CSV file in the suite's folder.")
    rows: list[_Row] | None = Field(None, description="The rows, each a mapping, a list or one value.")
    value: Text | None = Field(None, description="The one right value.")
    columns: Texts = Field([], description="The columns that count, by name or by number from 1. By default all.")
    text: Texts = Field([], description="Columns that are not to be read as numbers or dates.")

    @model_validator(mode="after")
    def _has_one_source(self) -> "TableEntry":
        if sum(given is not None for given in (self.file, self.rows, self.value)) != 1:
            raise BadValueError(
                msg("a gold that is not SQL needs one of `file`, `rows` and `value`."), msg("Give exactly one.")
            )
        return self


_Gold = Annotated[
    Annotated[Text, Tag("(text)")] | Annotated[TableEntry, Tag("(table)")],
    Discriminator(lambda gold: "(table)" if isinstance(gold, dict | TableEntry) else "(text)"),
]
Golds = Annotated[
    list[_Gold], BeforeValidator(as_list, json_schema_input_type=str | TableEntry | list[str | TableEntry])
]


class JudgementEntry(Section):
    verdict: Literal["pass", "fail"] | None = Field(None, description="A person's, for the reviewed score.")
    note: str = Field("", description="For readers. It is not sent to a model.")
    model: str = Field("", description="Whose answer it was. It holds for any model that gives this SQL.")
    sql: Text = Field(description="The answer that was judged.")
    for_gold: Text = Field(description="The fingerprint of the gold. With another gold, the judgement lapses.")


_UNANSWERABLE = "The database cannot answer it, so it has no gold and passes if the model declines."


class FollowUpEntry(Section):
    question: Translated[Text] = Field(min_length=1, description="Text, or text by language.")
    gold: Golds = Field(default_factory=list, min_length=1, description="As for the first question.")
    unanswerable: bool = Field(False, description=_UNANSWERABLE)
    evidence: Translated[str] | None = Field(None, description="A hint that is sent with it, or hints by language.")
    evidence_file: Translated[Text] | None = Field(None, description="A document that is sent with it.")
    ordered: bool | None = Field(None, description="Whether row order counts. By default its gold decides.")
    drafted_by: str | None = Field(None, description="The model that drafted the gold.")
    added_from: dict[Annotated[int, Field(ge=2)], Text] = Field(
        default_factory=dict, description="By a later gold's number, the model whose answer it was."
    )


class CaseEntry(Section):
    id: Text = Field(description="Unique in the suite.")
    question: Translated[Text] = Field(min_length=1, description="Text, or text by language.")
    gold: Golds = Field(
        default_factory=list, min_length=1, description="SQL, a CSV file, a value or rows. Of a list, any one passes."
    )
    unanswerable: bool = Field(False, description=_UNANSWERABLE)
    then: list[FollowUpEntry] = Field(default_factory=list, description="Follow-ups. It passes if every turn does.")
    evidence: Translated[str] | None = Field(None, description="A hint for the prompt, or hints by language.")
    evidence_file: Translated[Text] | None = Field(None, description="A document for the prompt, or one by language.")
    difficulty: str | None = Field(None, description="Any label.")
    type: str | None = Field(None, description="The kind of question; any label.")
    tags: Texts = Field(default_factory=list, description="Any labels.")
    ordered: bool | None = Field(None, description="Whether row order counts. By default the gold decides.")
    rules_off: Rules = Field(default_factory=list, description="Rules of custom EX to switch off.")
    rules_on: Rules = Field(default_factory=list, description="Rules of custom EX to switch on.")
    database: Text | None = Field(None, description="In place of the suite's database.")
    tables: Texts = Field(default_factory=list, description="In place of the context's `tables`.")
    exclude_tables: Texts = Field(default_factory=list, description="Beside the context's `exclude_tables`.")
    drafted_by: str | None = Field(None, description="The model that drafted the gold.")
    added_from: dict[Annotated[int, Field(ge=2)], Text] = Field(
        default_factory=dict, description="By a later gold's number, the model whose answer it was."
    )
    gold_confirmed: str = Field("", description="The fingerprint of the gold that a person said is right.")
    judgements: list[JudgementEntry] = Field(default_factory=list, description="A person's verdicts and notes.")


class SuiteHead(Section):
    """What every kind of suite begins with."""

    format: Annotated[int, AfterValidator(_not_newer)] = Field(FORMAT, ge=1, description="Of this file.")
    kind: Literal["sql", "smoke", "agent"] = Field("sql", description="The other two have keys of their own.")
    id: Text | None = Field(None, description="The suite's name. By default the file's.")
    version: int = Field(1, ge=0, le=10**15, description="Raise it whenever the content changes.")
    description: str = Field("", description="For readers of the file. It is not sent to a model.")


class SuiteFile(SuiteHead):
    database: Text | None = Field(None, description="A file, a folder of CSV or Parquet files, or a URL.")
    encoding: Text | None = Field(None, description="The encoding of the database's script or CSV files.")
    clock: Annotated[str, AfterValidator(_moment)] | None = Field(None, description="What now() returns.")
    timezone: Annotated[str, AfterValidator(_known_zone)] = Field("UTC", description="Of every query.")
    limits: LimitsEntry | None = Field(None, description="What a query may cost.")
    synonyms: dict[str, Texts] = Field({}, description="Column names that mean the same.")
    rules_off: Rules = Field([], description="Rules of custom EX to switch off.")
    rules_on: Rules = Field([], description="Rules of custom EX to switch on.")
    prompt: PromptFile | None = Field(None, description="In place of the default prompt.")
    context: ContextOrFile | None = Field(None, description="What a model is told, or a file of it.")
    requires: SmokeTasks = Field([], description="Smoke tasks that a model must pass first.")
    cases: list[CaseEntry] = Field(description="The questions.")
