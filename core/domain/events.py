"""What can happen in a session. A session is the list of these, in order, and begins with its plan."""

from itertools import compress

from msgspec.structs import replace

from sqljury.core.domain.answer import Answer
from sqljury.core.domain.context import Context, Prompt
from sqljury.core.domain.database import Database
from sqljury.core.domain.model import OWN, Column, ModelKind, Profile, Variant
from sqljury.core.domain.names import DEFAULT_RULES, RULE_NAMES
from sqljury.core.domain.record import Record
from sqljury.core.domain.suite import Case, Suite
from sqljury.core.domain.table import QueryFailure, ResultRef
from sqljury.core.domain.verdict import Diagnosis, Verdict
from sqljury.core.messages import Words

# Raise it in each release that may give the same answer, gold and rules another outcome.
JUDGE_VERSION = 2


class Part(Record, frozen=True):
    """How a run took only some of its suite's questions."""

    left_out: tuple[str, ...]  # the ids of the others
    tags: tuple[str, ...] = ()
    limit: int | None = None


class Plan(Record, frozen=True):
    suite: Suite
    columns: tuple[Column, ...]
    databases: dict[str, Database]  # by the keys of suite.sources
    started: str  # ISO 8601, with an offset
    metrics: tuple[str, ...] = ()
    gated: bool = True  # whether a model must pass the smoke gate first
    model_files: dict[str, dict[str, str]] = {}  # by profile, the digest of each file behind a function or a script
    # Those that columns name in place of the suite's own. Each is stored once, however many columns use it.
    prompts: dict[str, Prompt] = {}
    contexts: dict[str, Context] = {}
    synonyms: dict[str, dict[str, tuple[str, ...]]] = {}  # by context, where they are not the suite's
    part: Part | None = None
    context_files: tuple[str, ...] = ()  # where `contexts` were read from

    @property
    def profiles(self) -> tuple[Profile, ...]:
        """Each model once, however many columns it has."""
        return tuple({column.profile.name: column.profile for column in self.columns}.values())

    @property
    def is_varied(self) -> bool:
        """Whether models are asked with more than one prompt or context, or both with tools to explore and without."""
        return len({variant._replace(split=False) for variant in self.variant_labels()}) > 1

    @property
    def explores(self) -> bool:
        return any(column.explores for column in self.columns)

    def suite_for(self, column: Column) -> Suite:
        """The suite with the column's prompt and context, from which its requests are built."""
        prompt = self.prompts[column.prompt] if column.prompt else self.suite.prompt
        context = self.contexts[column.context] if column.context else self.suite.context
        synonyms = self.synonyms.get(column.context, self.suite.synonyms)
        return replace(self.suite, prompt=prompt, context=context, synonyms=synonyms)

    def variant_labels(self) -> dict[Variant, str]:
        """Each variant that a model is asked in, named by what sets it apart. The only one has an empty name."""
        variants = dict.fromkeys(c.variant for c in self.columns if c.profile.kind is not ModelKind.PREDICTIONS)
        parts = [(v.context or OWN, v.prompt or OWN, "split" if v.split else "merged", v.tools) for v in variants]
        varies = [len(set(values)) > 1 for values in zip(*parts, strict=True)]
        return {variant: " + ".join(compress(own, varies)) for variant, own in zip(variants, parts, strict=True)}

    def database(self, name: str) -> Database:
        """As queries see it. Unless the suite pins the clock, it stands at the start of the run."""
        database = self.databases[name]
        return replace(database, source=replace(database.source, started=self.started))


class Started(Record, frozen=True, tag="started"):
    plan: Plan
    format: int = 1  # of the release that began the session


class Answered(Record, frozen=True, tag="answered"):
    model: str
    answers: dict[str, Answer]  # by case


class Ruling(Record, frozen=True):
    """What judging one case found."""

    case: str
    verdicts: dict[str, Verdict]  # by model; only those that were waiting for one
    golds: tuple[ResultRef | None, ...] = ()
    gold_failure: QueryFailure | None = None
    groups: tuple[tuple[str, ...], ...] = ()  # models that did not pass, and whose results agree
    turns: "tuple[Ruling, ...]" = ()  # with follow-ups, each turn's, without verdicts; `golds` then has every turn's


# `as_of` is the last event that the work knew of. What has been overtaken since is ignored.
class Judged(Record, frozen=True, tag="judged"):
    as_of: int
    rulings: tuple[Ruling, ...]
    judge: int = 1  # the JUDGE_VERSION of the release that reached them


class Timed(Record, frozen=True, tag="timed"):
    as_of: int
    case: str
    metrics: dict[str, dict[str, float | None]]  # by model


class Diagnosed(Record, frozen=True, tag="diagnosed"):
    as_of: int
    case: str
    diagnoses: dict[str, Diagnosis]  # by model


class DataAccepted(Record, frozen=True, tag="data_accepted"):
    """The user chose to judge everything again on data that has changed or moved."""

    databases: dict[str, Database]


class Review(Record, frozen=True):
    """A person's word on an answer, kept beside the machine's."""

    passed: bool | None = None  # None agrees with the machine
    note: str = ""


class SetCase(Record, frozen=True, tag="case"):
    case: Case


class SetReview(Record, frozen=True, tag="review"):
    case: str
    model: str
    review: Review | None


class SetRules(Record, frozen=True, tag="rules"):
    rules: tuple[str, ...]  # those that are on
    # The rules that there were to choose from. The default is those of format 1.
    known: tuple[str, ...] = (
        *("column_order", "extra_columns", "float_noise", "value_type", "rounding", "percent"),
        *("date_format", "date_grain", "null_fill", "tie_order", "tie_at_limit", "duplicate_rows"),
    )

    @classmethod
    def to(cls, rules: frozenset[str]) -> "SetRules":
        return cls(tuple(sorted(rules)), RULE_NAMES)

    @property
    def in_force(self) -> frozenset[str]:
        """The rules that are on. One that a later release added was never switched, so it has its default."""
        return DEFAULT_RULES.difference(self.known).union(self.rules)


class SetConclusion(Record, frozen=True, tag="conclusion"):
    """What the person makes of the run, for the report's first page."""

    text: str


Change = SetCase | SetReview | SetRules | SetConclusion


class WrittenBack(Record, frozen=True, tag="written_back"):
    """The suite's file now has these cases, so a later change to them is no conflict with it."""

    path: str
    cases: tuple[Case, ...]
    suite_id: str = ""  # as the file has it; empty leaves it as it was
    builtin: bool = False


class Edited(Record, frozen=True, tag="edited"):
    """One action by a person."""

    summary: Words
    changes: tuple[Change, ...]
    taken_from: WrittenBack | None = None  # the suite's file, if the changes were read from it


class Undone(Record, frozen=True, tag="undone"):
    """Takes back the last edit that still stands."""


class Named(Record, frozen=True, tag="named"):
    """The run is called this from now on. Empty takes its name away."""

    name: str


Event = Started | Named | Answered | Judged | Timed | Diagnosed | DataAccepted | Edited | Undone | WrittenBack
