"""The request for a case: the suite's templates, filled in. It is the same for every model."""

from datetime import datetime
from functools import cache, lru_cache
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from sqljury.core.domain.context import Example
from sqljury.core.domain.database import Database, Schema
from sqljury.core.domain.model import Request
from sqljury.core.domain.suite import Case, Suite
from sqljury.core.prompt.dbt import dbt_database
from sqljury.core.prompt.described import described_schema
from sqljury.core.prompt.hidden import HiddenTables
from sqljury.core.prompt.own_gold import examples_for, without_golds
from sqljury.core.prompt.schema_text import overview, semantic_text, statement_writer
from sqljury.core.prompt.templates import fill
from sqljury.core.sql.dialects import dialect_named

Patterns = tuple[str, ...]
_SCOPES_KEPT = 64  # each holds the text of a schema


class Prompter:
    def __init__(self, suite: Suite, databases: dict[str, Database], *, names_only: bool = False) -> None:
        """`names_only` is for a model that can look the tables up."""
        self._names_only = names_only
        self._prompt = suite.prompt
        self._context = suite.context
        self._databases = databases
        self._described = cache(lambda name: described_schema(suite.context, name, databases[name].schema))
        self._writer = cache(lambda name: statement_writer(databases[name].schema, suite.context))
        self._shared = lru_cache(_SCOPES_KEPT)(self._values_for)

    def request(self, case: Case) -> Request:
        database = self._databases[case.database]
        hidden, shared = self._shared(case.database, case.tables, case.exclude_tables)
        context = _paragraphs(shared["context"], *self._examples(case, database.schema, hidden))
        values = shared | {"question": case.question, "evidence": case.evidence, "context": context}
        templates = {"system": self._prompt.system, "user": self._prompt.user}
        # Part by part, so that a large schema is prepared for the search once, and not with every question.
        values = {name: without_golds(text, case) for name, text in values.items()}
        filled = {role: fill(without_golds(template, case), values) for role, template in templates.items()}
        messages = tuple({"role": role, "content": content} for role, content in filled.items() if content)
        dialect = database.schema.dialect
        return Request(messages, case=case.id, question=case.question, database=case.database, dialect=dialect)

    def hidden(self, case: Case) -> HiddenTables:
        """Returns what the case hides of its database. The tables that it shows have the context's descriptions."""
        return self._shared(case.database, case.tables, case.exclude_tables)[0]

    def _values_for(self, name: str, tables: Patterns, excluded: Patterns) -> tuple[HiddenTables, dict[str, str]]:
        """Returns what is the same for all the cases that have this database and these patterns."""
        database = self._databases[name]
        scope = Case("", "", tables=tables, exclude_tables=excluded)
        dbt = dbt_database(self._context.dbt, database.schema) if self._context.dbt else None
        hidden = HiddenTables(self._context, scope, self._described(name))
        context, schema = hidden.context, database.schema
        zone, clock = ZoneInfo(database.source.timezone), database.source.clock
        now = datetime.fromisoformat(clock) if clock else datetime.now(zone)
        today = (now.astimezone(zone) if now.tzinfo else now).date().isoformat()
        joins = [f"- {join}" for join in (*context.relationships, *(dbt.relationships(hidden.shown) if dbt else ()))]
        told = _paragraphs(
            "\n".join(["Relationships:", *joins]) if joins else "",
            semantic_text(context.semantic, schema) if context.semantic else "",
            f"Notes:\n{context.notes}" if context.notes else "",
            # The real date is stated only on request, since it makes every day's prompt a new one.
            f"Today is {today}." if clock else "",
        )
        dialect = dialect_named(schema.dialect).title
        statements = map(hidden.masked_comments, map(self._writer(name), hidden.shown.tables))
        described = overview(hidden.shown) if self._names_only else _paragraphs(*statements)
        told = hidden.masked(told)
        if dbt and (model := dbt.semantic(hidden.shown)):
            # Masked by itself, since one of its names may also be that of a hidden table.
            its_own = HiddenTables(replace(self._context, semantic=model), scope, schema)
            told = _paragraphs(its_own.masked(semantic_text(model, schema)), told)
        return hidden, {"dialect": dialect, "schema": described, "today": today, "context": told}

    def _examples(self, case: Case, schema: Schema, hidden: HiddenTables) -> list[str]:
        def shown(examples: tuple[Example, ...]) -> list[Example]:
            return list(filter(hidden.shows, examples_for(case, examples, schema)))

        verified = self._context.semantic.verified if self._context.semantic else ()
        return [
            _examples_text("Examples:", shown(self._context.examples)),
            _examples_text("Verified queries, in the semantic model's terms:", shown(verified)),
        ]


def _examples_text(heading: str, examples: list[Example]) -> str:
    shown = [f"{example.question}\n```sql\n{example.sql}\n```" for example in examples]
    return _paragraphs(heading, *shown) if shown else ""


def _paragraphs(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))
