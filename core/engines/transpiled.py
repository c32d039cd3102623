"""Queries in a warehouse's dialect, translated to run on a local DuckDB copy."""

import re

import sqlglot
from sqlglot import exp
from sqlglot.errors import ErrorLevel, ParseError

from sqljury.core.domain.database import Schema
from sqljury.core.domain.outcome import Outcome
from sqljury.core.domain.table import QueryFailure, Table
from sqljury.core.engines import base
from sqljury.core.engines.mistranslations import MENDED_DIALECTS, mended
from sqljury.core.errors import SqlJuryError
from sqljury.core.messages import msg, plain_text
from sqljury.core.sql.parse import SQLGLOT_FAULTS, parse

# What DuckDB lacks, the warehouse may well have.
_DUCKDB_LACKS = re.compile(r"Parser Error|Not implemented|(Function|Type) with name|No function matches")


class TranspiledEngine:
    def __init__(self, local: base.Engine, dialect: str) -> None:
        if local.dialect != "duckdb":
            raise SqlJuryError("Transpiled queries run only on DuckDB.", "Name a DuckDB copy of the data.")
        if dialect not in MENDED_DIALECTS:
            raise SqlJuryError(
                f"SQL in {dialect!r} cannot be judged on a DuckDB copy: it may give other results there.",
                f"--transpile-from takes {' or '.join(MENDED_DIALECTS)}. Judge other SQL on its own engine.",
            )
        self.dialect = dialect
        self._local = local

    def run(self, sql: str) -> Table | QueryFailure:
        if failure := base.unsendable(sql):
            return failure
        tree = parse(sql, self.dialect)
        if tree is None:
            return why_not_a_query(sql, self.dialect)
        try:
            translated = mended(self._localised(tree.copy()), self.dialect).sql(
                "duckdb", unsupported_level=ErrorLevel.RAISE
            )
        except SQLGLOT_FAULTS as error:
            cause = error.args[0] if error.args else error  # a Message, if it is ours
            return QueryFailure(Outcome.UNTRANSLATABLE, msg("Cannot be translated for DuckDB: {cause}", cause=cause))
        result = self._local.run(translated)
        if isinstance(result, Table) or result.outcome is not Outcome.SQL_ERROR:
            return result
        lacking = _DUCKDB_LACKS.search(plain_text(result.message))
        return QueryFailure(Outcome.UNTRANSLATABLE if lacking else Outcome.SQL_ERROR, result.message)

    def schema(self) -> Schema:
        return Schema(self.dialect, self._local.schema().tables)

    def close(self) -> None:
        self._local.close()

    def _localised(self, tree: exp.Query) -> exp.Query:
        """A copy has no project, and often no dataset, in its tables' names."""
        namespaces = {table.namespace.lower() for table in self._local.schema().tables}
        for table in tree.find_all(exp.Table):
            table.set("catalog", None)
            if table.db and table.db.lower() not in namespaces:
                table.set("db", exp.to_identifier("main"))
        return tree


def why_not_a_query(sql: str, dialect: str) -> QueryFailure:
    try:
        statements = [tree for tree in sqlglot.parse(sql, dialect=dialect) if tree]
    except SQLGLOT_FAULTS as error:
        cause = error.errors[0]["description"] if isinstance(error, ParseError) and error.errors else error
        return QueryFailure(
            Outcome.SQL_ERROR, msg("This is not valid {dialect} SQL: {cause}", dialect=dialect, cause=cause)
        )
    return base.SEVERAL_STATEMENTS if len(statements) > 1 else base.NOT_A_QUERY
