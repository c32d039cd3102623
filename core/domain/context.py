"""What a model is told beside the question."""

from sqljury.core.domain.record import Record


class Example(Record, frozen=True):
    question: str
    sql: str
    name: str = ""  # of a verified query; a case imported from it has this id


class Term(Record, frozen=True):
    """A business name for an expression over a table's columns."""

    kind: str  # dimension, time dimension, fact, metric or filter
    name: str
    expr: str
    description: str = ""
    synonyms: tuple[str, ...] = ()
    samples: tuple[str, ...] = ()
    is_date: bool = False  # a day, with no time


class LogicalTable(Record, frozen=True):
    name: str
    table: str  # the physical one
    namespace: str = ""
    description: str = ""
    synonyms: tuple[str, ...] = ()
    primary_key: tuple[str, ...] = ()
    terms: tuple[Term, ...] = ()
    definition: str = ""  # a query that stands in the physical table's place


class Relationship(Record, frozen=True):
    left: str
    right: str
    columns: tuple[tuple[str, str], ...]
    remark: str = ""  # such as "many to one"


class SemanticModel(Record, frozen=True):
    name: str
    tables: tuple[LogicalTable, ...]
    description: str = ""
    instructions: str = ""
    relationships: tuple[Relationship, ...] = ()
    verified: tuple[Example, ...] = ()  # written over the logical names
    metrics: tuple[Term, ...] = ()  # those derived from the tables' metrics


class Context(Record, frozen=True):
    notes: str = ""
    examples: tuple[Example, ...] = ()
    keys: bool = True  # whether the schema shows its keys
    comments: bool = True  # whether the schema shows its comments
    relationships: tuple[str, ...] = ()
    descriptions: dict[str, str] = {}  # by `table` or `table.column`
    samples: dict[str, tuple[str, ...]] = {}  # by `table.column`; never read from the database
    semantic: SemanticModel | None = None
    learnt_from: tuple[str, ...] = ()  # the questions that taught its lessons (see learnt.py); never sent
    tables: tuple[str, ...] = ()  # patterns of the only tables that a model sees (see prompt/scope.py)
    exclude_tables: tuple[str, ...] = ()


class Prompt(Record, frozen=True):
    """Templates that only fill in text."""

    system: str
    user: str
