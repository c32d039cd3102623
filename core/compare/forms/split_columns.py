"""A text that one side has in one column and the other in two, such as a first and a last name."""

import re
from collections.abc import Iterator
from itertools import permutations
from typing import Any

from sqljury.core.compare.column_pair import RuleUse, named
from sqljury.core.compare.forms.reading import Reading, translated
from sqljury.core.compare.forms.reshaped import doubted
from sqljury.core.compare.label_words import likeness
from sqljury.core.compare.result import Column, Result
from sqljury.core.compare.settings import Settings
from sqljury.core.domain.cells import normal
from sqljury.core.messages import listed, msg

_RULE = "split_columns"
_MOST_TEXTS = 8
_BETWEEN = re.compile(r"[\s,/・()_:-]+")


def readings(gold: Column, answer: Result, settings: Settings) -> Iterator[Reading]:
    if str in gold.types:
        yield from _from_parts(gold, _texts(answer))
        yield from _from_whole(gold, _texts(answer))


def joined_up(*parts: Any) -> str:
    return _BETWEEN.sub("", normal("".join(str(part) for part in parts if part is not None)))


def _texts(result: Result) -> list[Column]:
    return [column for column in result.columns if str in column.types][:_MOST_TEXTS]


def _one_to_one(keys: list[str], values: Any) -> dict[str, Any]:
    pairs = set(zip(keys, values, strict=True))
    return dict(pairs) if len(pairs) == len(set(keys)) else {}


def _joined(first: Column, second: Column) -> list[str]:
    return list(map(joined_up, first.values, second.values))


def _from_parts(gold: Column, texts: list[Column]) -> Iterator[Reading]:
    if len(texts) < 2 or gold.is_as_stored:
        return
    value_of = _one_to_one(list(map(joined_up, gold.values)), gold.values)
    for parts in permutations(texts, 2):
        keys = parts[0].derived(_joined, parts[1])
        if value_of.keys().isdisjoint(keys):
            continue
        words = {"columns": listed([named(part) for part in parts]), "gold": named(gold)}
        use = RuleUse(_RULE, msg("{columns} are the parts of the gold's {gold}", **words))
        if not all(part.is_as_stored for part in parts):
            use = doubted(
                _RULE, msg("{columns} make up the gold's {gold}, but may not be cut where their names say", **words)
            )
        if _are_swapped(*parts):
            use = RuleUse(_RULE, refusal=msg("{columns} hold each other's values", **words))
        yield Reading(
            gold, parts, [value_of.get(key, old) for key, old in zip(keys, parts[0].values, strict=True)], use
        )


def _are_swapped(first: Column, second: Column) -> bool:
    if not (first.is_as_stored and second.is_as_stored):
        return first.position > second.position
    one, other = (next((stored.name for stored in part.stored), "") for part in (first, second))
    crossed = likeness(first.name, other) + likeness(second.name, one)
    return crossed > likeness(first.name, one) + likeness(second.name, other)


def _from_whole(gold: Column, texts: list[Column]) -> Iterator[Reading]:
    for other in _texts(gold.result):
        for parts in permutations((gold, other)) if other is not gold else ():
            keys, known = parts[0].derived(_joined, parts[1]), parts[0].derived(_key_set, parts[1])
            for source in texts:
                read = {old: key for old, key in source.derived(_wholes).items() if key in known}
                if read and not source.is_as_stored and (value_of := _one_to_one(keys, gold.values)):
                    golds = listed([named(part) for part in parts])
                    use = RuleUse(_RULE, msg("{column} joins the gold's {golds}", column=named(source), golds=golds))
                    yield translated(gold, source, {old: value_of[key] for old, key in read.items()}, use)


def _wholes(column: Column) -> dict[Any, str]:
    return {value: joined_up(value) for value in column.bag if value is not None}


def _key_set(first: Column, second: Column) -> set[str]:
    return set(first.derived(_joined, second))
