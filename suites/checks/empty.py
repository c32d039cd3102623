"""A gold that returns nothing, which any answer that returns nothing would match."""

from collections.abc import Iterator

from sqljury.suites.checks.gold import Finding, Gold


def check(gold: Gold) -> Iterator[Finding]:
    rows = gold.result.table.rows
    if len(rows) <= 1 and all(value is None for row in rows for value in row):
        cause = f"The query returns {'only NULL' if rows else 'no rows'}, and so would many wrong answers."
        yield Finding("empty", cause, "Check its filters and joins, or ask about something that the data holds.")
