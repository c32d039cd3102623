"""Whether a question itself asks for a filter, in English or Japanese."""

import re
from collections.abc import Iterable

from sqljury.core.domain.cells import normal
from sqljury.core.domain.suite import Case
from sqljury.sessions.improve.query_facts import Condition

# Parts of a column's name that say what type it has, and nothing of what it means.
_TYPE_WORDS = {"is", "has", "at", "on", "flag", "flg", "date", "time", "id"}
_TYPE_ENDING = re.compile("(フラグ|日時|日付|区分|日)$")
_SHORTEST_STEM = 4
_DAY = re.compile(r"\d{4}[-/]\d\d")


def states(case: Case, condition: Condition, names: Iterable[str]) -> bool:
    """Whether it names one of the filter's values or, for a flag or a test for NULL, its column.

    `names` are the columns that the gold reads. A value within one of them, as paid is in paid_at, is not asked for.
    """
    text = normal("\n".join([case.asked_so_far, case.evidence, *case.translations]))
    own = {field.column for field in condition.fields}
    values = [normal(value).strip("% ") for value in condition.texts] + list(condition.numbers)
    for name in {normal(name) for name in names if name not in own}.difference(values):
        text = text.replace(name, " ") if any(value in name for value in values if len(value) > 1) else text
    # A date is asked for by its year.
    telling = [re.sub(r"^(\d{4})-\d\d.*", r"\1", value) for value in values if value not in ("", "0", "1")]
    if telling:
        return any(_holds(text, value.replace("_", " ")) or _holds(text, value) for value in telling)
    return any((words := _words_of(name)) and all(_holds(text, word) for word in words) for name in own)


def bounds_a_period(condition: Condition, conditions: Iterable[Condition]) -> bool:
    """Whether it is one end of a period that has two.

    Such a period is the question's own, however that words it: "2024年度" names no day, nor the year in which it ends.
    """
    days = {text for one in conditions if one.fields == condition.fields for text in one.texts if _DAY.match(text)}
    return len(days) > 1 and not days.isdisjoint(condition.texts)


def spells(case: Case, value: str) -> bool:
    """Whether the question gives the value letter for letter, as a word of its own, so there is nothing to guess."""
    return bool(
        re.search(rf"(?<![A-Za-z0-9_]){re.escape(value)}(?![A-Za-z0-9_])", f"{case.asked_so_far}\n{case.evidence}")
    )


def _words_of(name: str) -> list[str]:
    words = normal(re.sub("(?<=[a-z])(?=[A-Z])", "_", _TYPE_ENDING.sub("", name))).replace(" ", "_").split("_")
    return [word for word in words if word and word not in _TYPE_WORDS]


def _holds(text: str, word: str) -> bool:
    """A longer word may go on, as complete does in completed. Japanese has no spaces to look for."""
    if not word.isascii():
        return word in text
    end = "" if len(word) >= _SHORTEST_STEM and word[-1].isalpha() else "(?![a-z0-9])"
    return bool(re.search(f"(?<![a-z0-9]){re.escape(word)}{end}", text))
