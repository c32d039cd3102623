"""Quotes SQL in a sentence: briefly, and so that two pieces can be told apart."""

from dataclasses import replace
from itertools import groupby

from rapidfuzz.distance import Indel

from sqljury.core.messages import Message, Words, msg
from sqljury.core.sql.lexer import Word, WordKind, plain, text_of

_LONGEST = 90
_CONTEXT = 2  # words kept at each end of a stretch that both sides share


def brief(words: list[Word]) -> str:
    """The words as SQL text, cut to fit in a sentence."""
    return _cut(_as_written(words))


def replacement(new: list[Word], old: list[Word]) -> Message:
    """Says "`new` instead of `old`", each cut so that what differs stays in sight."""
    new, old = told_apart(new, old)
    if differ_in_direction(new, old):
        return reversal(brief(min(new, old, key=len)), is_descending=len(new) > len(old))
    # One alias can stand for two things.
    if text_of(_as_written(new)) != text_of(_as_written(old)):
        new, old = _as_written(new), _as_written(old)
    if max(len(text_of(new)), len(text_of(old))) > _LONGEST:
        new, old = elided(new, old)
    return instead_of(_cut(new), _cut(old))


def instead_of(new: Words, old: Words) -> Message:
    return msg("{new} instead of {old}", new=new, old=old)


def other_connective(new: Word, old: Word, condition: Words) -> Message:
    return msg("{new} instead of {old} before {condition}", new=new.text, old=old.text, condition=condition)


def told_apart(new: list[Word], old: list[Word]) -> tuple[list[Word], list[Word]]:
    """The words that count, with a table's name wherever two columns would look the same."""
    twins = lookalikes(new, old)
    new, old = ([replace(w, qualified=True) if w.key in twins else w for w in side if w.key] for side in (new, old))
    return new, old


def elided(new: list[Word], old: list[Word]) -> tuple[list[Word], list[Word]]:
    """Both sides without the middle of each long stretch that both share."""
    new, old = list(new), list(old)
    for run in reversed(Indel.opcodes([word.key for word in new], [word.key for word in old]).as_matching_blocks()):
        if run.size > 2 * _CONTEXT + 1:
            for words, start in ((new, run.a), (old, run.b)):
                words[start + _CONTEXT : start + run.size - _CONTEXT] = [plain("…")]
    return new, old


def differ_in_direction(new: list[Word], old: list[Word]) -> bool:
    """Whether they are one sort key, ascending on one side and descending on the other."""
    shorter, longer = sorted(([word.key for word in words] for words in (new, old)), key=len)
    return longer == [*shorter, "DESC"]


def reversal(key: Words, *, is_descending: bool) -> Message:
    if is_descending:
        return msg("{key} descending instead of ascending", key=key)
    return msg("{key} ascending instead of descending", key=key)


def _as_written(words: list[Word]) -> list[Word]:
    return [word for alias, run in groupby(words, lambda word: word.folds_to) for word in ([alias] if alias else run)]


def _cut(words: list[Word]) -> str:
    text = text_of(word for word in words if word.kind is not WordKind.ALIAS)
    return text if len(text) <= _LONGEST else text[: _LONGEST - 1].rstrip() + "…"


def lookalikes(left: list[Word], right: list[Word]) -> set[str]:
    """Columns of different tables that would look the same without their table's name."""
    old, new = ({w.key: w.text.lower() for w in side if w.kind is WordKind.NAME} for side in (left, right))
    only_old, only_new = old.keys() - new.keys(), new.keys() - old.keys()
    names = {old[key] for key in only_old} & {new[key] for key in only_new}
    return {key for key in only_old | only_new if (old.get(key) or new[key]) in names}
