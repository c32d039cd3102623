"""Words an edit twice: whole for the record, and short for a sentence, where long SQL is named rather than cut."""

from collections.abc import Callable
from typing import NamedTuple

from sqljury.core.messages import Message, Words, msg
from sqljury.core.sql.lexer import Word, WordKind, text_of
from sqljury.core.sqldiff.changes import differ_in_direction, elided, instead_of, reversal, told_apart
from sqljury.core.sqldiff.tree import CLAUSES, is_set_operator

GOLD, ANSWER = "gold", "answer"
_LONGEST = 100
_COMPARISONS = {"=", "!=", "<", "<=", ">", ">=", "LIKE", "NOT LIKE", "ILIKE", "NOT ILIKE"}
_TESTS = _COMPARISONS | {"IN", "NOT IN", "BETWEEN", "NOT BETWEEN", "IS", "IS NOT"}


class Phrase(NamedTuple):
    whole: Words
    short: Words = ""  # empty when the whole is short enough

    @property
    def brief(self) -> Words:
        return self.short or self.whole

    def within(self, say: Callable[[Words], Words]) -> "Phrase":
        return Phrase(say(self.whole), self.short and say(self.short))

    def with_noun(self, say: Callable[[Words], Words]) -> "Phrase":
        """Puts a noun before the SQL. SQL that is only named has one already."""
        return Phrase(say(self.whole), self.short)


def quote(owner: str, words: list[Word], prefix: str = "", longest: int = _LONGEST) -> Phrase:
    """The SQL after a `prefix` of keywords, or past `longest` characters a name for it."""
    words = [word for word in words if word.kind is not WordKind.ALIAS]
    text = text_of(words)
    if len(text) <= longest:
        return Phrase(prefix + text)
    part = _name(words)
    named = msg("the gold's {part}", part=part) if owner == GOLD else msg("the answer's {part}", part=part)
    return Phrase(prefix + text, named)


def added(what: Phrase, clause: str = "") -> Phrase:
    if clause:
        return what.within(lambda sql: msg("{sql} added to {clause}", sql=sql, clause=clause))
    return what.within(lambda sql: msg("{sql} added", sql=sql))


def removed(what: Phrase, clause: str = "") -> Phrase:
    if clause:
        return what.within(lambda sql: msg("{sql} removed from {clause}", sql=sql, clause=clause))
    return what.within(lambda sql: msg("{sql} removed", sql=sql))


def swapped(new: Phrase, old: Phrase) -> Phrase:
    return Phrase(instead_of(new.whole, old.whole), (new.short or old.short) and instead_of(new.brief, old.brief))


def instead(new: list[Word], old: list[Word], prefix: str = "") -> Phrase:
    """Says "`new` instead of `old`", with `prefix` before each side."""
    new, old = told_apart(new, old)
    if differ_in_direction(new, old):
        key = quote(ANSWER, min(new, old, key=len), prefix)
        return key.within(lambda sql: reversal(sql, is_descending=len(new) > len(old)))
    fix = quote(GOLD, new, prefix)
    if _differ_in_the_value_tested(new, old) and len(text_of(new)) <= _LONGEST:
        return swapped(fix, quote(ANSWER, old[-1:]))
    # Beside a fix that is only named, a long quotation would draw the eye to the wrong side.
    phrase = swapped(fix, quote(ANSWER, old, prefix, _LONGEST // 2 if fix.short else _LONGEST))
    now, was = map(text_of, elided(new, old))
    if phrase.short and max(len(now), len(was)) <= _LONGEST:
        return Phrase(phrase.whole, instead_of(prefix + now, prefix + was))
    return phrase


def _differ_in_the_value_tested(new: list[Word], old: list[Word]) -> bool:
    """Whether only a compared constant differs, so that `a = 1 instead of 2` cannot be misread."""
    return (
        bool(new and old)
        and [word.key for word in new[:-1]] == [word.key for word in old[:-1]]
        and {new[-1].kind, old[-1].kind} <= {WordKind.STRING, WordKind.NUMBER}
        and (len(new) == 1 or new[-2].key in _COMPARISONS)
    )


def _name(words: list[Word]) -> Message:
    first = words[0]
    if first.key.endswith("JOIN"):
        return msg("join with a subquery") if words[1].text == "(" else msg("join with {table}", table=words[1].text)
    if is_set_operator(first):
        return msg("{keyword} part", keyword=first.text)
    if first.key in (*CLAUSES, "ON"):
        return msg("{keyword} clause", keyword=first.text)
    if first.key == "CASE" or first.kind is WordKind.FUNCTION:
        return msg("{keyword} expression", keyword=first.text)
    column = next((word.text for word in words if word.kind is WordKind.NAME), "")
    if any(word.key in _TESTS for word in words):
        return msg("condition on {column}", column=column) if column else msg("condition")
    return msg("expression on {column}", column=column) if column else msg("expression")
