"""Queries in a warehouse's dialect, translated to run on a local DuckDB copy."""

import re

import sqlglot
from sqlglot import Dialect, exp
from sqlglot.errors import ErrorLevel, ParseError, UnsupportedError

from sqljury.core.domain.database import Schema
from sqljury.core.domain.outcome import Outcome
from sqljury.core.domain.table import QueryFailure, Table
from sqljury.core.engines import base
from sqljury.core.errors import SqlJuryError
from sqljury.core.messages import either, msg, plain_text
from sqljury.core.sql.parse import SQLGLOT_FAULTS, parse

# What DuckDB lacks, the warehouse may well have.
_DUCKDB_LACKS = re.compile(r"Parser Error|Not implemented|(Function|Type) with name|No function matches")


class TranspiledEngine:
    def __init__(self, local: base.Engine, dialect: str) -> None:
        if local.dialect != "duckdb":
            raise SqlJuryError(msg("Transpiled queries run only on DuckDB."), msg("Name a DuckDB copy of the data."))
        if dialect not in MENDED_DIALECTS:
            hint = msg(
                "--transpile-from takes {names}. Judge other SQL on its own engine.", names=either(MENDED_DIALECTS)
            )
            message = msg(
                "SQL in {dialect} cannot be judged on a DuckDB copy: it may give other results there.",
                dialect=repr(dialect),
            )
            raise SqlJuryError(message, hint)
        self.dialect = dialect
        self._local = local

    def run(self, sql: str) -> Table | QueryFailure:
        if failure := base.unsendable(sql):
            return failure
        tree = parse(sql, self.dialect)
        if tree is None:
            return why_not_a_query(sql, self.dialect)
        try:
            local = mended(self._localised(tree.copy()), self.dialect)
            translated = local.sql("duckdb", unsupported_level=ErrorLevel.RAISE)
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
        message = msg("This is not valid {dialect} SQL: {cause}", dialect=dialect, cause=cause)
        return QueryFailure(Outcome.SQL_ERROR, message)
    return base.SEVERAL_STATEMENTS if len(statements) > 1 else base.NOT_A_QUERY


_DATE_FORMAT = re.compile("YY|MM|DD|HH", re.IGNORECASE)


def mended(tree: exp.Query, dialect: str) -> exp.Query:
    """Rewrites in place what sqlglot would mistranslate. Raises UnsupportedError for what DuckDB has no equal of."""
    for node in reversed(list(tree.walk())):
        if isinstance(node, exp.ApproxQuantile | exp.ApproxQuantiles | exp.ApproxDistinct):
            raise UnsupportedError(msg("each engine approximates in its own way"))
        if better := MENDED_DIALECTS[dialect](node):
            node.replace(better)
    return tree


def _bigquery(node: exp.Expr) -> exp.Expr | None:
    if isinstance(node, exp.Extract) and node.name.upper() == "DAYOFWEEK":
        return exp.Paren(this=exp.Add(this=node.copy(), expression=exp.Literal.number(1)))  # Sunday is 1, not 0
    if isinstance(node, exp.Extract) and node.name.upper() == "WEEK":
        from_sunday = exp.TimeToStr(this=node.expression.copy(), format=exp.Literal.string("%U"))
        return exp.cast(from_sunday, "bigint")
    if isinstance(node, exp.DataType) and not node.expressions:
        if node.is_type("bigdecimal"):
            raise UnsupportedError(msg("BIGNUMERIC has more digits than DuckDB's DECIMAL"))
        if node.is_type("decimal"):
            return exp.DataType.build("decimal(38, 9)")
    if isinstance(node, exp.CountIf):
        # Over no rows DuckDB's count_if is NULL, and COUNT is 0.
        return exp.Count(this=exp.If(this=node.this.copy(), true=exp.Literal.number(1)))
    return None


def _snowflake(node: exp.Expr) -> exp.Expr | None:
    if isinstance(node, exp.ToChar) and (form := node.args.get("format")) and _DATE_FORMAT.search(form.name):
        return exp.TimeToStr(this=node.this.copy(), format=Dialect.get_or_raise("snowflake").format_time(form))
    return None


# Others differ from DuckDB in ways that no translation shows: MySQL, for one, compares text without regard to case.
MENDED_DIALECTS = {"bigquery": _bigquery, "snowflake": _snowflake}
