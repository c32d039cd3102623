"""A number with a currency sign or a unit that its query adds."""

import re
import unicodedata
from collections.abc import Iterator
from decimal import Decimal
from typing import Any, NamedTuple

from sqljury.core.compare.column_pair import ColumnPair, RuleUse
from sqljury.core.compare.result import Column
from sqljury.core.compare.rule import Rule
from sqljury.core.compare.settings import Settings
from sqljury.core.compare.unit_words import COUNT, QUANTITIES, YEN, quantities_of, quantity_of_unit
from sqljury.core.compare.values import comparable
from sqljury.core.domain.cells import quoted
from sqljury.core.messages import Words, msg
from sqljury.core.sql.origin import ValueKind
from sqljury.core.sql.vocabulary import POWERS

_AMOUNT = re.compile(
    r"(?P<sign>[-+−▲△(]?) ?(?P<currency>(?:US)?[$¥€£]|USD|JPY|EUR|GBP|) ?(?P<minus>-?)"
    r"(?P<number>(?:0|[1-9]\d{0,30}|[1-9]\d{0,2}(?:,\d{3}){1,10})(?:\.\d+)?) ?"
    r"(?P<scale>百万|千万|[百千万億兆]|(?i:thousands?|millions?|billions?|mm|mn|bn|[kmb])(?![A-Za-z])|) ?"
    r"(?P<unit>[$¥€£]|[^\W\d]{1,14}(?:/[^\W\d]{1,8})?|)\)?"
)
# These change what the number means, and other rules read some of them.
_NO_UNITS = re.compile(
    r"割|分の.*|パーセント|percent|pct|bps?|cents?|銭|年度?|月[度分]?|時台?|.*(以上|以下|未満|超|代|台後半)|[ap]m"
)


class Amount(NamedTuple):
    number: Any
    unit: str
    power: int  # of ten, that a word such as 万 has multiplied it by


def amount(text: str) -> Amount | None:
    found = _AMOUNT.fullmatch(unicodedata.normalize("NFKC", text).strip())
    if not found or _NO_UNITS.fullmatch(found["unit"].lower()) or (found["sign"] == "(") != found[0].endswith(")"):
        return None
    power = POWERS[found["scale"].lower().removesuffix("s")] if found["scale"] else 0
    number = Decimal(found["number"].replace(",", "")).scaleb(power)
    is_negative = found["sign"] not in ("", "+") or found["minus"]
    return Amount(comparable(-number if is_negative else number), (found["currency"] + found["unit"]).lower(), power)


class _Amounts(NamedTuple):
    numbers: Column
    unit: str
    example: str


class Units(Rule):
    name = "units"
    stage = 1

    def rewrite(self, pair: ColumnPair, settings: Settings) -> Iterator[ColumnPair]:
        gold, answer = (one.derived(amounts) if str in one.types else None for one in (pair.gold, pair.answer))
        shown = answer or gold
        if not shown or not (gold or pair.gold.numbers) or not (answer or pair.answer.numbers):
            return
        if any(map(_is_part_of_a_date, (pair.gold, pair.answer))):
            return
        column = pair.answer if answer else pair.gold
        effect = msg("is written with its unit, as in {example}", example=quoted(shown.example))
        said = [gold.unit] if gold else [pair.gold.given_name.replace("_", " "), settings.question]
        refusal = _other_unit(pair, answer, said, is_unit=bool(gold)) if answer else ""
        powers = {found.numbers.scale if found else 0 for found in (gold, answer)}
        use = RuleUse(self.name, effect, column, refusal)
        words = {"column": pair.label(column), "example": quoted(shown.example)}
        own = quantity_of_unit(answer.unit) if answer else None
        wanted = [quantity_of_unit(gold.unit)] if gold else quantities_of(pair.gold, settings.question)
        is_other = bool(answer and answer.unit and any(wanted) and own not in wanted)
        if not refusal and is_other and own:
            use = use._replace(refusal=msg("{column} is in another unit than the gold's, as in {example}", **words))
        elif not refusal and is_other and COUNT not in wanted:
            doubt = msg("{column} has a unit that may not be the gold's, as in {example}", **words)
            use = use._replace(refusal=doubt, needs_review=True)
        elif not refusal and len(powers) > 1:
            doubt = msg("{column} gives the same amounts on another scale, as in {example}", **words)
            use = use._replace(refusal=doubt, needs_review=True)
        elif not refusal and answer and not gold and _is_unlikely_currency(answer.unit, pair.gold, said):
            doubt = msg("{column} is in a currency that nothing in the question names, as in {example}", **words)
            use = use._replace(refusal=doubt, needs_review=True)
        yield pair.then(use, *(found.numbers for found in (gold, answer) if found))


def _is_part_of_a_date(column: Column) -> bool:
    """Whether it numbers months, weekdays or the like, which have labels and no units."""
    kinds = {node.key for node in column.nodes} if column.numbers and column.origin.kind is ValueKind.OTHER else set()
    return bool(kinds & {"month", "quarter", "dayofweek", "hour"}) and kinds.isdisjoint(("sub", "add", "count", "sum"))


def amounts(column: Column) -> _Amounts | None:
    read: dict[str, Amount] = {}
    unread = 0
    for text in (value for value in column.bag if isinstance(value, str)):
        if found := amount(text):
            read[text] = found
        elif (unread := unread + 1) > 1:  # one may be the text that stands for NULL
            return None
    units = {found.unit.removesuffix("s") or found.unit for found in read.values() if found.unit or found.number}
    power = max((found.power for found in read.values()), default=0)
    is_signed = any(text.startswith(("+", "▲", "△", "(")) for text in read)
    # In stored text, such as the seat 12A, the letter is data.
    if len(units) > 1 or not (any(units) or power or is_signed) or column.is_as_stored:
        return None
    numbers = [read[value].number if value in read else value for value in column.values]
    return _Amounts(column.rewritten(numbers, scale=power), next(iter(read.values())).unit, next(iter(read)))


def _is_unlikely_currency(unit: str, gold: Column, said: list[str]) -> bool:
    """Whether it is not yen, though the question or the tables are Japanese, and nobody has asked for it."""
    currency = next((one for one in QUANTITIES[0] if re.fullmatch(f"(?:us)?(?:{one})", unit)), YEN)
    texts = " ".join([*said, *(table.name for table in gold.result.schema.tables)]).lower()
    return currency != YEN and not re.search(currency, texts) and bool(re.search("[ぁ-ヶ一-龥]", texts))


def _other_unit(pair: ColumnPair, answer: _Amounts, said: list[str], *, is_unit: bool) -> Words:
    """The refusal for hours where the gold, its name or else the question says minutes."""
    for units in QUANTITIES:
        own = next((unit for unit in units if re.fullmatch(f"(?:us)?(?:{unit})間?", answer.unit)), None)
        for text in said if own else ():
            # Outside a unit, a letter alone says nothing.
            words = text.lower() if is_unit else re.sub(r"\b[a-z]\b", "", text.lower())
            if named := [unit for unit in units if re.search(f"(?<![a-z])(?:{unit})(?![a-z])", words)]:
                if own in named:
                    break
                return msg(
                    "{column} is in another unit than the gold's, as in {example}",
                    column=pair.label(pair.answer),
                    example=quoted(answer.example),
                )
    return ""


RULE = Units()
