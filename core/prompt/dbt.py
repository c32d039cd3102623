"""Pairs a dbt project's tables with a database's, and tells a model what the project says of them."""

from collections import Counter, defaultdict
from functools import cached_property, lru_cache

from msgspec.structs import replace

from sqljury.core.domain.context import DbtClaim, DbtMetric, DbtProject, DbtTable, SemanticModel
from sqljury.core.domain.database import ColumnInfo, ForeignKey, Schema, TableInfo
from sqljury.core.prompt.schema_text import one_line
from sqljury.core.sql.dialects import written

_METRICS_NOTE = (
    "To break a metric down, or to limit it to a period, do so in each metric that it is made of before combining "
    "them. Words in [brackets] are instructions, and functions may need this dialect's form."
)
_UNSAID = "(its definition is not given here)"


class DbtDatabase:
    """A whole database with what a dbt project says of it.

    Tables are paired before any is hidden, so that one never takes on the words of a hidden namesake.
    """

    def __init__(self, project: DbtProject, schema: Schema) -> None:
        self._project, self._plain = project, schema
        self.tables = _paired(project, schema)  # the database's, by dbt's id

    @cached_property
    def schema(self) -> Schema:
        """The schema with the descriptions, the accepted values, and the keys that hold for every row."""
        said = {_key(self.tables[one.id]): one for one in self._project.tables if one.id in self.tables}
        tables = (self._table(one, said[_key(one)]) if _key(one) in said else one for one in self._plain.tables)
        return replace(self._plain, tables=tuple(tables))

    def relationships(self, shown: Schema) -> list[str]:
        """The joins between the tables in `shown` that hold only for some rows, and so are no keys."""
        tables, lines = self._among(shown), []
        for said in self._project.tables:
            for claim in said.claims if said.id in tables else ():
                table = tables[said.id]
                if not claim.always_holds and claim.target in tables and (key := self._foreign_key(table, claim)):
                    left = written(shown, table.namespace, table.name, *key.columns)
                    right = written(shown, key.namespace, key.table, *key.references)
                    lines.append(f"{left} = {right}{_reservations(claim)}")
        return lines

    def metrics(self, shown: Schema) -> list[DbtMetric]:
        """The metrics that read only tables in `shown`."""
        tables = self._among(shown)
        names = {model.name for model in self._project.semantic.tables if model.table in tables}
        return [metric for metric in self._project.metrics if metric.reads and names.issuperset(metric.reads)]

    def semantic(self, shown: Schema) -> SemanticModel | None:
        """The semantic models and the metrics of the tables in `shown`."""
        tables, model = self._among(shown), self._project.semantic
        logical = tuple(
            replace(one, table=tables[one.table].name, namespace=tables[one.table].namespace)
            for one in model.tables
            if one.table in tables
        )
        terms = tuple(replace(one.term, expr=_UNSAID) if one.unsaid else one.term for one in self.metrics(shown))
        model = replace(model, tables=logical, metrics=terms, instructions=_METRICS_NOTE if terms else "")
        return model if logical else None

    def _among(self, shown: Schema) -> dict[str, TableInfo]:
        keys = set(map(_key, shown.tables))
        return {name: table for name, table in self.tables.items() if _key(table) in keys}

    def _table(self, table: TableInfo, said: DbtTable) -> TableInfo:
        firm, accepted = defaultdict[str, list[tuple[str, ...]]](list), defaultdict[str, list[str]](list)
        for claim in said.claims:
            columns = _spelt(table, claim.columns)
            if columns and claim.kind == "accepted_values":
                accepted[columns[0]].append(f"one of {one_line(', '.join(claim.values))}{_reservations(claim)}")
            elif columns and claim.always_holds:
                firm[claim.kind].append(columns)
        descriptions = dict(said.columns)
        required = {name for columns in firm["not_null"] for name in columns}

        def column(own: ColumnInfo) -> ColumnInfo:
            comment = descriptions.get(own.name.casefold(), own.comment)
            not_null = own.not_null or own.name in required
            return replace(own, comment=comment, not_null=not_null, accepted="; ".join(accepted.get(own.name, ())))

        keys = (self._foreign_key(table, claim) for claim in said.claims if claim.always_holds)
        # Several columns that are each marked as the primary key may be one key together, so that says nothing.
        primary_keys = set(firm["primary_key"])
        return replace(
            table,
            comment=said.description or table.comment,
            columns=tuple(map(column, table.columns)),
            primary_key=table.primary_key or (primary_keys.pop() if len(primary_keys) == 1 else ()),
            unique=tuple(dict.fromkeys((*table.unique, *firm["unique"]))),
            foreign_keys=tuple(dict.fromkeys((*table.foreign_keys, *filter(None, keys)))),
        )

    def _foreign_key(self, table: TableInfo, claim: DbtClaim) -> ForeignKey | None:
        target = self.tables.get(claim.target)
        if target and (columns := _spelt(table, claim.columns)) and (references := _spelt(target, claim.values)):
            return ForeignKey(columns, target.name, references, target.namespace)
        return None


@lru_cache(maxsize=16)
def dbt_database(project: DbtProject, schema: Schema) -> DbtDatabase:
    return DbtDatabase(project, schema)


def _paired(project: DbtProject, schema: Schema) -> dict[str, TableInfo]:
    """Pairs tables by schema and name.

    The database's default schema has no name here, and a copy may have renamed the others. So a schema that only
    one side has is paired with the one, among those that only the other side has, that shares most tables with it.
    """
    in_dbt = {table.namespace.casefold() for table in project.tables}
    shared = in_dbt.intersection(table.namespace.casefold() for table in schema.tables)

    def place(table: TableInfo | DbtTable) -> tuple[str | None, str]:
        namespace = table.namespace.casefold()
        return namespace if namespace in shared else None, table.name.casefold()

    namesakes = defaultdict[tuple[str | None, str], list[DbtTable]](list)
    for said in project.tables:
        namesakes[place(said)].append(said)
    pairs = [(said, table) for table in schema.tables for said in namesakes.get(place(table), ())]
    overlap = Counter((said.namespace, table.namespace) for said, table in pairs)

    def fit(said: DbtTable, table: TableInfo) -> tuple[bool, int, bool]:
        is_default = not table.namespace and said.namespace.casefold() in ("main", "public")
        return is_default, overlap[said.namespace, table.namespace], said.name == table.name

    fits = defaultdict[object, list[tuple[bool, int, bool]]](list)
    for said, table in pairs:
        fits[said.id].append(fit(said, table))
        fits[_key(table)].append(fit(said, table))

    def is_the_one_best(said: DbtTable, table: TableInfo) -> bool:
        own = fit(said, table)
        return all(sum(other >= own for other in fits[side]) == 1 for side in (said.id, _key(table)))

    return {said.id: table for said, table in pairs if is_the_one_best(said, table)}


def _key(table: TableInfo) -> tuple[str, str]:
    return table.namespace, table.name


def _spelt(table: TableInfo, names: tuple[str, ...]) -> tuple[str, ...]:
    """The columns as the table spells them, or none unless it has them all."""
    own = {column.name.casefold(): column.name for column in table.columns}
    found = tuple(own[name.casefold()] for name in names if name.casefold() in own)
    return found if len(found) == len(names) else ()


def _reservations(claim: DbtClaim) -> str:
    where = f" for rows where {one_line(claim.where)}" if claim.where else ""
    return where + (" (exceptions are allowed)" if claim.allows_exceptions else "")
