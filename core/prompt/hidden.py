"""Finds hidden tables in SQL and in text, and takes them out of a context."""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

from msgspec.structs import replace

from sqljury.core.domain.context import Context, Example, LogicalTable, SemanticModel, Term
from sqljury.core.domain.database import Schema, TableInfo
from sqljury.core.domain.suite import Case
from sqljury.core.prompt.base_tables import physical_table
from sqljury.core.prompt.own_gold import LEFT_OUT
from sqljury.core.prompt.scope import visible_schema

_BEFORE_A_COLUMN = re.compile(r'["`\]]?\.["`\[]?[^\W\d]')
_LIKE_CODE = re.compile(r"[_.\d]")
_COMMENT = re.compile(r"  -- .*")
_ASCII_WORD = re.compile(r"\w", re.ASCII)


class HiddenTables:
    """The tables of a schema that a case does not show. It is false if there are none."""

    def __init__(self, context: Context, case: Case | None, schema: Schema) -> None:
        self.shown = visible_schema(context, case, schema)
        self._context, self._case, self._schema = context, case, schema

    def __bool__(self) -> bool:
        return self.shown is not self._schema

    def read_by(self, sql: str) -> list[str]:
        """Returns the hidden tables that a query reads. A view that is shown may itself read any."""
        if not self:
            return []
        read = _tables_read(sql, self._schema.dialect, self._schema)
        if read is None:
            return list(dict.fromkeys(mention.name for mention in self._mentions(sql)))
        return [table.full_name for table in read if table.full_name not in self._shown_names]

    def masked(self, text: str) -> str:
        """Returns prose without the names of hidden tables. One such as `users` may be a plain word, and stays."""
        for mention in reversed(self._mentions(text)):
            if (mention.has_column or _LIKE_CODE.search(mention.name)) and not self._is_in_a_term(mention, text):
                text = text[: mention.start] + LEFT_OUT + text[mention.start + len(mention.name) :]
        return text

    def masked_comments(self, statement: str) -> str:
        if not self._mentions(statement):
            return statement
        return _COMMENT.sub(lambda comment: self.masked(comment[0]), statement)

    def shows(self, example: Example) -> bool:
        """Whether an example reads no hidden table, under its own name or that of the semantic model."""
        if self._hidden_logical:
            names = _names_read(example.sql, self._schema.dialect)
            if any(name.removeprefix("__") in self._hidden_logical for name in names):
                return False
        if not (read := {name.rpartition(".")[2].casefold() for name in self.read_by(example.sql)}):
            return True
        is_verified = self._context.semantic and example in self._context.semantic.verified
        return not (read - self._shown_logical if is_verified else read)

    @cached_property
    def context(self) -> Context:
        """The context without the relationships, examples and parts of a semantic model that are about them."""
        context = self._context
        if not self and not self._hidden_logical:
            return context
        return replace(
            context,
            relationships=tuple(text for text in context.relationships if not self._joins_hidden(text)),
            examples=tuple(filter(self.shows, context.examples)),
            semantic=context.semantic and self._narrowed(context.semantic),
        )

    def _joins_hidden(self, relationship: str) -> bool:
        return any(
            mention.has_column or (mention.is_word and not self._is_in_a_term(mention, relationship))
            for mention in self._mentions(relationship)
        )

    def _narrowed(self, model: SemanticModel) -> SemanticModel | None:
        def shown(terms: tuple[Term, ...]) -> tuple[Term, ...]:
            return tuple(term for term in terms if not self._draws_on_hidden(term))

        gone = self._hidden_logical
        tables = tuple(replace(one, terms=shown(one.terms)) for one in model.tables if one.name.casefold() not in gone)
        joins = tuple(one for one in model.relationships if not {one.left.casefold(), one.right.casefold()} & gone)
        verified, metrics = tuple(filter(self.shows, model.verified)), shown(model.metrics)
        return (
            replace(model, tables=tables, relationships=joins, verified=verified, metrics=metrics) if tables else None
        )

    def _draws_on_hidden(self, term: Term) -> bool:
        qualifiers = {name.casefold() for name in re.findall(r'(\w+)"?\.', term.expr)}
        return bool(qualifiers & self._hidden_logical or self.read_by(f"SELECT ({term.expr}\n)"))

    @cached_property
    def _hidden_logical(self) -> set[str]:
        tables = self._context.semantic.tables if self._context.semantic else ()
        return {table.name.casefold() for table in tables if self._hides(table)}

    def _hides(self, logical: LogicalTable) -> bool:
        if logical.definition:
            read = _tables_read(logical.definition, "snowflake", self._schema) if self else ()
            return any(table.full_name not in self._shown_names for table in read or ())
        if physical := physical_table(logical, self._schema):
            return physical.full_name not in self._shown_names
        # Only the URL's schema is read from a warehouse, and the patterns hold for its other tables too.
        elsewhere = replace(
            self._schema, tables=(TableInfo(logical.table.strip('"'), (), logical.namespace.strip('"')),)
        )
        return not visible_schema(self._context, self._case, elsewhere).tables

    def _mentions(self, text: str) -> "list[_Mention]":
        found = _mentions_in(text, self._schema) if self else ()
        return [mention for mention in found if mention.name.casefold() not in self._shown_spellings]

    def _is_in_a_term(self, mention: "_Mention", text: str) -> bool:
        """Whether it is the name of a column or a term that is shown, or a part of one."""
        name = mention.name.casefold()
        if mention.is_word:
            return name in self._shown_terms
        starts = ((term, mention.start - term.find(name)) for term in self._shown_terms if name in term)
        return any(text[start : start + len(term)].casefold() == term for term, start in starts)

    @cached_property
    def _shown_names(self) -> set[str]:
        return {table.full_name for table in self.shown.tables}

    @cached_property
    def _shown_spellings(self) -> set[str]:
        return {name for table in self.shown.tables for name in _spellings(table)} | self._shown_logical

    @cached_property
    def _shown_logical(self) -> set[str]:
        tables = self._context.semantic.tables if self._context.semantic else ()
        return {table.name.casefold() for table in tables} - self._hidden_logical

    @cached_property
    def _shown_terms(self) -> set[str]:
        """The names of columns and terms, one of which may also be that of a hidden table."""
        model = self._context.semantic
        tables = [table for table in model.tables if table.name.casefold() not in self._hidden_logical] if model else []
        terms = [*(model.metrics if model else ()), *(term for table in tables for term in table.terms)]
        columns = {column.name for table in self.shown.tables for column in table.columns}
        return {name.casefold() for name in columns | {term.name for term in terms}}


def _spellings(table: TableInfo) -> set[str]:
    return {table.name.casefold(), table.full_name.casefold()}


@lru_cache(maxsize=4096)
def _tables_read(sql: str, dialect: str, schema: Schema) -> tuple[TableInfo, ...] | None:
    """Returns None if the query cannot be parsed."""
    from sqljury.core.sql.lineage import Lineage  # slow, and a suite that hides nothing needs no parser
    from sqljury.core.sql.parse import parse

    if (tree := parse(sql, dialect) or parse(sql, "snowflake")) is None:
        return None
    lineage = Lineage(tree, schema)
    return tuple(dict.fromkeys(filter(None, map(lineage.table_of, lineage.table_nodes()))))


@lru_cache(maxsize=4096)
def _names_read(sql: str, dialect: str) -> set[str]:
    from sqljury.core.sql.lineage import Lineage
    from sqljury.core.sql.parse import parse

    tree = parse(sql, "snowflake") or parse(sql, dialect)
    return Lineage(tree, Schema(dialect)).tables_read() if tree else set(re.findall(r"\w+", sql.casefold()))


class _Mention(NamedTuple):
    name: str  # as the text spells it
    start: int
    has_column: bool  # a dot and a name follow it
    is_word: bool  # no letter of any script touches it


@lru_cache(maxsize=1 << 16)
def _mentions_in(text: str, schema: Schema) -> tuple[_Mention, ...]:
    return tuple(_find_mentions(text, *_names_of(schema)))


def _find_mentions(text: str, names: set[str], lengths: list[int], starts: re.Pattern[str]) -> Iterator[_Mention]:
    """Yields the longest table's name at each place. Japanese has no spaces, so any script but ASCII ends a word."""
    position = 0
    while found := starts.search(text, position):
        start, position = found.start(), found.end()
        for end in (start + length for length in lengths if start + length <= len(text)):
            if text[start:end].casefold() in names and not _ASCII_WORD.match(text, end):
                around, position = text[start - 1 : start] + text[end : end + 1], end
                if around != "''":  # which would make it a value
                    is_word = not re.search(r"\w", around)
                    yield _Mention(text[start:end], start, bool(_BEFORE_A_COLUMN.match(text, end)), is_word)
                break


@lru_cache(maxsize=64)
def _names_of(schema: Schema) -> tuple[set[str], list[int], re.Pattern[str]]:
    """Returns the tables' names, their lengths from the longest, and a pattern for where one may begin."""
    names = {name for table in schema.tables for name in _spellings(table) if name}
    initials = re.escape("".join({name[0] for name in names}))
    starts = re.compile(f"(?<![A-Za-z0-9_])[{initials}]", re.IGNORECASE)
    return names, sorted(set(map(len, names)), reverse=True), starts
