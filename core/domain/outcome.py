"""How an answer ended."""

from enum import StrEnum
from functools import cached_property

from sqljury.core.messages import Message, msg


class Outcome(StrEnum):
    PASS = "pass"
    WRONG_RESULT = "wrong_result"
    NEEDS_REVIEW = "needs_review"
    SQL_ERROR = "sql_error"
    TIMEOUT = "timeout"
    TOO_MANY_ROWS = "too_many_rows"
    OUT_OF_MEMORY = "out_of_memory"
    NO_SQL = "no_sql"
    DECLINED = "declined"  # the model said that it cannot answer a question that has an answer
    TRUNCATED = "truncated"
    BAD_REPLY = "bad_reply"  # a smoke or agent task was failed
    UNREACHABLE = "unreachable"
    PROMPT_TOO_LONG = "prompt_too_long"  # for the model's context window
    GOLD_ERROR = "gold_error"
    NO_GOLD = "no_gold"  # a question typed on the spot
    DATABASE_ERROR = "database_error"  # the database, not the query, was at fault
    UNTRANSLATABLE = "untranslatable"  # could not be transpiled for a local copy

    @cached_property
    def judged(self) -> bool:
        """Whether the outcome says anything about the model."""
        return self not in _NOT_JUDGED

    @property
    def label(self) -> Message:
        return _LABELS[self]


_LABELS = {
    Outcome.PASS: msg("pass"),
    Outcome.WRONG_RESULT: msg("wrong result"),
    Outcome.NEEDS_REVIEW: msg("needs review"),
    Outcome.SQL_ERROR: msg("SQL error"),
    Outcome.TIMEOUT: msg("timeout"),
    Outcome.TOO_MANY_ROWS: msg("too many rows"),
    Outcome.OUT_OF_MEMORY: msg("out of memory"),
    Outcome.NO_SQL: msg("no SQL"),
    Outcome.DECLINED: msg("declined"),
    Outcome.TRUNCATED: msg("truncated"),
    Outcome.BAD_REPLY: msg("bad reply"),
    Outcome.UNREACHABLE: msg("unreachable"),
    Outcome.PROMPT_TOO_LONG: msg("prompt too long"),
    Outcome.GOLD_ERROR: msg("gold error"),
    Outcome.NO_GOLD: msg("no gold"),
    Outcome.DATABASE_ERROR: msg("database error"),
    Outcome.UNTRANSLATABLE: msg("untranslatable"),
}
_NOT_JUDGED = {
    Outcome.UNREACHABLE,
    Outcome.PROMPT_TOO_LONG,
    Outcome.GOLD_ERROR,
    Outcome.NO_GOLD,
    Outcome.DATABASE_ERROR,
    Outcome.UNTRANSLATABLE,
}
