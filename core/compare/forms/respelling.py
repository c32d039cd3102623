"""The gold's texts in another spelling: letter case, a space for `_`, or the same words around each."""

import re
from collections.abc import Iterator
from typing import Any

from sqljury.core.compare.column_pair import RuleUse, named
from sqljury.core.compare.forms.keys import keys_of
from sqljury.core.compare.forms.periods import periods_of
from sqljury.core.compare.forms.reading import Reading, example, translated
from sqljury.core.compare.label_words import names_a_total, negates, unspelt
from sqljury.core.compare.result import Column, Result
from sqljury.core.compare.settings import Settings
from sqljury.core.domain.cells import normal, quoted
from sqljury.core.messages import msg

_LONGEST = 200
_MOST_SEARCHED = 2000  # pairs of texts; beyond that it is quicker to parse the query
_KINDS = "id tier level group type class grade region area plan segment category days years stars"
_QUALIFIES = re.compile(r"[\d<>≤≥%+~千万億旧元前翌準副外超]|以[上下]|未満|ない|から|まで|より|ほぼ|約|^-$")
# P1 - Urgent, P1 (urgent) and 1. basic
_GLOSSED = re.compile(r"(.+?)(?: - | – |: ?| ?\().+|\d\d?[.:_)] ?(\D.*)")


def readings(gold: Column, answer: Result, settings: Settings) -> Iterator[Reading]:
    if not gold.types - {type(None)} <= {str} and not (gold.types <= {int, type(None)} and len(gold.bag) > 1):
        return
    for source in answer.columns:
        if str not in source.types or source.bag.keys() <= gold.bag.keys():
            continue
        read = max(_ways(gold, source, settings), key=len, default={})
        if not (shown := example(gold, read)) or len(set(read.values())) < len(read):
            continue
        # Two stored texts that differ are different data.
        if source.is_as_stored and (gold.is_as_stored or gold.numbers):
            continue
        if gold.numbers and (
            gold.position not in gold.result.derived(keys_of) or gold.derived(periods_of, settings.timezone)
        ):
            continue
        effect = msg(
            "{column} spells the same values in another way ({text} for {value})",
            column=named(source),
            text=quoted(shown[0]),
            value=quoted(shown[1]),
        )
        yield translated(gold, source, read, RuleUse("respelling", effect))


def _spellings(column: Column) -> dict[Any, str]:
    return {value: unspelt(str(value)) for value in column.bag if value is not None and len(str(value)) <= _LONGEST}


def _totals(column: Column) -> set[Any]:
    return {value for value in column.derived(_spellings) if names_a_total(str(value))}


def _may_add_words(gold: Column, source: Column) -> bool:
    """Whether a text may be one of the gold's with words added: a loose test that spares parsing the query."""
    theirs, own = gold.derived(_spellings), source.derived(_spellings)
    if len(theirs) * len(own) > _MOST_SEARCHED or any(_GLOSSED.fullmatch(normal(str(old))) for old in own):
        return True
    return any(text in longer and text != longer for text in theirs.values() for longer in own.values())


def _ways(gold: Column, source: Column, settings: Settings) -> Iterator[dict[Any, Any]]:
    theirs, own = gold.derived(_spellings), source.derived(_spellings)
    value_of = {text: value for value, text in theirs.items()}
    if len(value_of) < len(theirs):
        return
    same = {old: value_of[text] for old, text in own.items() if text in value_of and not gold.numbers}
    # Only beside other rows that agree is a text with "all" or "sum" in it a total.
    if same and len(their_totals := gold.derived(_totals)) == 1:
        totals = source.derived(_totals) - same.keys()
        if len(totals) == 1 and not (source.is_as_stored or gold.is_as_stored):
            same[totals.pop()] = next(iter(their_totals))
    yield same
    if len(same) >= min(len(theirs), len(own)) or not _may_add_words(gold, source) or source.is_as_stored:
        return
    glossed = {}
    for old in (one for one in own if one not in same):  # in order, since the first is the example
        found = _GLOSSED.fullmatch(normal(str(old)))
        if found and (code := unspelt(found[1] or found[2])) in value_of and not gold.numbers:
            others = set(map(unspelt, re.split(r"[-–:()]", normal(old)))) - {code}
            if others.isdisjoint(value_of) and negates(old) == negates(str(value_of[code])):
                glossed[old] = value_of[code]
    yield same | glossed
    labels = {old: text for old, text in own.items() if not names_a_total(str(old)) and old not in source.origin.fills}
    texts, wanted = list(labels.values()), list(value_of)
    if len(labels) > 1:
        before = _common_start(texts).removesuffix(_common_start(wanted))
        after = _common_end(texts).removeprefix(_common_end(wanted))
    elif len(labels) == len(wanted) == 1 and ":" in texts[0]:
        before, after = texts[0][: texts[0].index(":") + 1], ""
    else:
        return
    bare = {old: text.removeprefix(before).removesuffix(after) for old, text in labels.items()}
    read = {old: value_of[text] for old, text in bare.items() if text in value_of}
    if before and any(_changes_the_word(before, str(old), str(new), gold, settings) for old, new in read.items()):
        return
    if read and (before or after) and all(_only_names_it(affix, gold, settings) for affix in (before, after)):
        yield read


def _changes_the_word(prefix: str, text: str, value: str, gold: Column, settings: Settings) -> bool:
    """Whether the prefix makes another word of the value, as in `subtask` or 再出荷, and is not set apart from it."""
    if not prefix[-1].isalpha() or not value[:1].isalpha() or prefix[-1].isascii() != value[0].isascii():
        return False
    if not re.match(re.escape(prefix) + r"[^\W_]", normal(text)):
        return False
    return prefix.isascii() or len(prefix) == 1 or prefix not in f"{gold.name} {settings.question}"


def _only_names_it(affix: str, gold: Column, settings: Settings) -> bool:
    """Whether the added words say what kind of thing the value is, as `Store` does and `partially` does not."""
    if negates(affix) or _QUALIFIES.search(affix):
        return False
    sources = (f"{one.table} {one.name}" for one in gold.stored)
    said = re.findall("[a-z]{2,}", normal(" ".join([_KINDS, gold.name, settings.question, *sources])))
    nouns = "|".join(word.removesuffix("s") or word for word in said if word not in ("in", "un"))
    return all(re.fullmatch(f"(?:(?:{nouns})s?){{1,3}}", words) for words in re.findall("[a-z]+", affix))


def _common_end(texts: list[str]) -> str:
    return _common_start([text[::-1] for text in texts])[::-1]


def _common_start(texts: list[str]) -> str:
    first, last = min(texts), max(texts)
    return next((first[:n] for n, letter in enumerate(first) if letter != last[n]), first)
