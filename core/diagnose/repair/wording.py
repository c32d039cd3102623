"""Words for an edit: whole for the record, and for a sentence with long SQL named rather than cut."""

from dataclasses import dataclass

from sqljury.core.sql.lexer import Word, WordKind, text_of
from sqljury.core.sqldiff.quoting import elided, redirection, told_apart
from sqljury.core.sqldiff.tree import CLAUSES, is_set_operator

GOLD, ANSWER = "the gold's", "the answer's"
_LONGEST = 100
_COMPARISONS = {"=", "!=", "<", "<=", ">", ">=", "LIKE", "NOT LIKE", "ILIKE", "NOT ILIKE"}
_TESTS = _COMPARISONS | {"IN", "NOT IN", "BETWEEN", "NOT BETWEEN", "IS", "IS NOT"}


@dataclass(frozen=True)
class Phrase:
    whole: str
    short: str

    def __add__(self, other: "Phrase | str") -> "Phrase":
        other = said(other) if isinstance(other, str) else other
        return Phrase(self.whole + other.whole, self.short + other.short)


def said(text: str) -> Phrase:
    return Phrase(text, text)


def quote(owner: str, words: list[Word], noun: str = "", longest: int = _LONGEST) -> Phrase:
    """`noun` goes before the SQL, and is left out when the SQL is named."""
    words = [word for word in words if word.kind is not WordKind.ALIAS]
    text = text_of(words)
    return Phrase(noun + text, noun + text if len(text) <= longest else f"{owner} {_name(words)}")


def instead(new: list[Word], old: list[Word], clause: str = "") -> Phrase:
    """`clause` goes before each side."""
    new, old = told_apart(new, old)
    if directions := redirection(new, old):
        return quote(ANSWER, min(new, old, key=len), clause) + f" {directions}"
    if _differ_in_the_value_tested(new, old) and len(text_of(new)) <= _LONGEST:
        return quote(GOLD, new, clause) + " instead of " + quote(ANSWER, old[-1:])
    fix = quote(GOLD, new, clause)
    # Beside a fix that is only named, a long quotation would draw the eye to the wrong side.
    phrase = fix + " instead of " + quote(ANSWER, old, clause, _LONGEST if fix.short == fix.whole else _LONGEST // 2)
    sides = [text_of(side) for side in elided(new, old)]
    if phrase.short != phrase.whole and max(map(len, sides)) <= _LONGEST:
        return Phrase(phrase.whole, " instead of ".join(clause + side for side in sides))
    return phrase


def _differ_in_the_value_tested(new: list[Word], old: list[Word]) -> bool:
    """As in `a = 1 instead of 2`, which nobody takes to mean that all of `a = 1` was 2."""
    return (
        bool(new and old)
        and [word.key for word in new[:-1]] == [word.key for word in old[:-1]]
        and {new[-1].kind, old[-1].kind} <= {WordKind.STRING, WordKind.NUMBER}
        and (len(new) == 1 or new[-2].key in _COMPARISONS)
    )


def _name(words: list[Word]) -> str:
    first = words[0]
    if first.key.endswith("JOIN"):
        return f"join with {'a subquery' if words[1].text == '(' else words[1].text}"
    if is_set_operator(first):
        return f"{first.text} part"
    if first.key in (*CLAUSES, "ON"):
        return f"{first.text} clause"
    if first.key == "CASE" or first.kind is WordKind.FUNCTION:
        return f"{first.text} expression"
    noun = "condition" if any(word.key in _TESTS for word in words) else "expression"
    column = next((word.text for word in words if word.kind is WordKind.NAME), "")
    return f"{noun} on {column}" if column else noun
