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


class DbtClaim(Record, frozen=True):
    """What a dbt test or constraint says of some columns."""

    kind: str  # primary_key, unique, not_null, foreign_key or accepted_values
    columns: tuple[str, ...]
    values: tuple[str, ...] = ()  # those accepted, as SQL, or the columns referred to
    target: str = ""  # the id of the table referred to
    where: str = ""  # the rows that are tested
    allows_exceptions: bool = False  # the test only warns, or lets some rows fail

    @property
    def always_holds(self) -> bool:
        return not (self.where or self.allows_exceptions)


class DbtTable(Record, frozen=True):
    id: str  # dbt's
    name: str  # in the warehouse
    namespace: str = ""
    description: str = ""
    columns: tuple[tuple[str, str], ...] = ()  # each name in lower case, with its description
    claims: tuple[DbtClaim, ...] = ()


class DbtMetric(Record, frozen=True):
    term: Term
    reads: tuple[str, ...]  # the semantic models that it needs
    unsaid: str = ""  # the part of its definition that cannot be expressed; the term then has no expression


class DbtProject(Record, frozen=True, cache_hash=True):
    tables: tuple[DbtTable, ...]
    semantic: SemanticModel  # each logical table has the id of one of `tables` as its `table`
    metrics: tuple[DbtMetric, ...] = ()


class Context(Record, frozen=True):
    notes: str = ""
    examples: tuple[Example, ...] = ()
    keys: bool = True  # whether the schema shows its keys
    comments: bool = True  # whether the schema shows its comments
    relationships: tuple[str, ...] = ()
    descriptions: dict[str, str] = {}  # by `table` or `table.column`
    samples: dict[str, tuple[str, ...]] = {}  # by `table.column`; never read from the database
    semantic: SemanticModel | None = None
    dbt: DbtProject | None = None
    descriptions_by_database: dict[str, dict[str, str]] = {}  # by a key of Suite.sources
    learnt_from: tuple[str, ...] = ()  # the questions that taught its lessons (see learnt.py); never sent
    tables: tuple[str, ...] = ()  # patterns of the only tables that a model sees (see prompt/scope.py)
    exclude_tables: tuple[str, ...] = ()


class Prompt(Record, frozen=True):
    """Templates that only fill in text."""

    system: str
    user: str
