"""The request for a case: the suite's templates, filled in. It is the same for every model."""

from datetime import datetime
from zoneinfo import ZoneInfo

from sqljury.core.domain.context import Example
from sqljury.core.domain.database import Database, Schema
from sqljury.core.domain.model import Request
from sqljury.core.domain.suite import Case, Suite
from sqljury.core.prompt.own_gold import examples_for, without_golds
from sqljury.core.prompt.schema_text import schema_text, semantic_text
from sqljury.core.prompt.templates import fill
from sqljury.core.sql.dialects import dialect_named


class Prompter:
    def __init__(self, suite: Suite, databases: dict[str, Database]) -> None:
        self._prompt = suite.prompt
        self._context = suite.context
        self._databases = databases
        self._shared: dict[str, dict[str, str]] = {}

    def request(self, case: Case) -> Request:
        database = self._databases[case.database]
        if case.database not in self._shared:
            self._shared[case.database] = self._values_for(database)
        shared = self._shared[case.database]
        context = _paragraphs(shared["context"], *self._examples(case, database.schema))
        values = shared | {"question": case.question, "evidence": case.evidence, "context": context}
        templates = {"system": self._prompt.system, "user": self._prompt.user}
        filled = {role: without_golds(fill(template, values), case) for role, template in templates.items()}
        messages = tuple({"role": role, "content": content} for role, content in filled.items() if content)
        dialect = database.schema.dialect
        return Request(messages, case=case.id, question=case.question, database=case.database, dialect=dialect)

    def _values_for(self, database: Database) -> dict[str, str]:
        context, schema = self._context, database.schema
        zone, clock = ZoneInfo(database.source.timezone), database.source.clock
        now = datetime.fromisoformat(clock) if clock else datetime.now(zone)
        today = (now.astimezone(zone) if now.tzinfo else now).date().isoformat()
        joins = [f"- {relationship}" for relationship in context.relationships]
        told = _paragraphs(
            "\n".join(["Relationships:", *joins]) if joins else "",
            semantic_text(context.semantic, schema) if context.semantic else "",
            f"Notes:\n{context.notes}" if context.notes else "",
            # The real date is stated only on request, since it makes every day's prompt a new one.
            f"Today is {today}." if clock else "",
        )
        dialect = dialect_named(schema.dialect).title
        return {"dialect": dialect, "schema": schema_text(schema, context), "today": today, "context": told}

    def _examples(self, case: Case, schema: Schema) -> list[str]:
        verified = self._context.semantic.verified if self._context.semantic else ()
        return [
            _examples_text("Examples:", examples_for(case, self._context.examples, schema)),
            _examples_text("Verified queries, in the semantic model's terms:", examples_for(case, verified, schema)),
        ]


def _examples_text(heading: str, examples: list[Example]) -> str:
    shown = [f"{example.question}\n```sql\n{example.sql}\n```" for example in examples]
    return _paragraphs(heading, *shown) if shown else ""


def _paragraphs(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))
