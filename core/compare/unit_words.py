"""The words for units of money, time and measure, in English and Japanese."""

import re
import unicodedata

from sqlglot import exp

from sqljury.core.compare.result import Column
from sqljury.core.sql.column_names import names_a_count
from sqljury.core.sql.origin import ValueKind

YEN = "¥|jpy|yen|円"
# Each line is one quantity, and each pattern one of its units.
QUANTITIES = (
    (r"\$|usd|dollars?|ドル", YEN, "€|eur|euros?|ユーロ", "£|gbp|ポンド"),
    (
        "s|secs?|seconds?|秒",
        "mins?|minutes?|分",
        "h|hrs?|hours?|時間",
        "d|days?|日",
        "weeks?|週間",
        "months?|[かヶカ]月",
    ),
    ("g|grams?|グラム", "kgs?|kilograms?|キログラム", "t|tons?|tonnes?|トン", "lbs?|pounds?"),
    ("cm|センチ", "met(?:er|re)s?|メートル", "km|kilomet(?:er|re)s?|キロメートル", "mi|miles?|マイル"),
    ("ml|millilit(?:er|re)s?", "l|lit(?:er|re)s?|リットル", "gal|gallons?"),
    ("kb", "mb", "gb", "tb"),
    ("wh", "kwh", "mwh"),
)
MONEY, TIME = QUANTITIES[:2]
COUNT = (
    "[人名件個回台本枚点社店冊軒泊]|店舗|people|persons?|pcs|pieces?|times?"
    "|(?:item|unit|order|member|customer|user|visit)s?",
)
_AGE = ("歳|才",)
_MONEY_NAME = re.compile(
    r"(?:(?<![a-z])(?:revenue|price|fee|cost|salary|profit|spend)s?|売上高?|[金総]額|単価|価格|料金|利益|給与)$"
)
_CONDITION = re.compile(r"[$¥€£]\d|\d[万千億]?[円日分]|(?<![(（])(時間|[かヶカ]月|週間)")
# These look like units and measure no figure: a letter, a minimum, a period ("30 days", "per day"), 平日 and 返品分.
_NOT_MEASURES = re.compile(
    r"\b[a-z]\b|^min\b|(?:\d ?|\b(?:per|each|by|last|this|first) )[a-z]+"
    r"|\d+(?:日|分|時間)|(?<![ (何を均])[日分](?![数単])"
)


def names_another_unit(answer: Column, gold: Column, question: str) -> bool:
    """Whether a figure's name says hours where the gold's name, or else the question, says only days."""
    for units in QUANTITIES if gold.numbers else ():
        if own := _units_in(answer.name, units):
            if len(own) == 1 and answer.name.endswith("時間"):  # which is also a length of time in any unit
                own |= _units_in("seconds minutes", units)
            wanted = _units_in(gold.given_name, units) or _units_in(question, units)
            if wanted and own.isdisjoint(wanted) and answer.given_name:
                return True
    return False


def quantity_of_unit(unit: str) -> tuple[str, ...] | None:
    """What a unit written beside a number measures. A rate, such as 円/人, goes by its first part."""
    own = unit.partition("/")[0]
    quantities = (*QUANTITIES, COUNT, _AGE)
    return next((units for units in quantities if re.fullmatch(f"(?:us)?(?:{'|'.join(units)})間?", own)), None)


def quantities_of(gold: Column, question: str) -> list[tuple[str, ...]]:
    """What a figure may measure, by the first of its aggregate, its name, its source and the question to say."""
    aggregates = {type(node) for node in gold.nodes if isinstance(node, exp.AggFunc)}
    is_computed = any(isinstance(node, exp.Mul | exp.Div | exp.SafeDivide | exp.Case | exp.If) for node in gold.nodes)
    is_count = gold.origin.kind is ValueKind.TOTAL and aggregates and aggregates <= {exp.Count, exp.CountIf}
    if (is_count and not is_computed) or names_a_count(gold.given_name):
        return [COUNT, TIME, *_quantities_in(gold.given_name)]  # days and months are counted too
    sources = [one.name for one in gold.stored] if len(gold.stored) == 1 and not is_computed else []
    for name in (gold.given_name, *sources):
        if found := _quantities_in(name) or ([MONEY] if _MONEY_NAME.search(name.lower()) else []):
            return found
    # With several figures, the question's unit may be another's. After a number, it belongs to a condition.
    is_alone = sum(bool(one.numbers) for one in gold.result.columns) == 1
    return _quantities_in(_CONDITION.sub(" ", question)) if is_alone else []


def _quantities_in(text: str) -> list[tuple[str, ...]]:
    counted = [COUNT] if re.search(f"[(（](?:{COUNT[0]})[)）]|何[人名件個回]|(?i:how many)", text) else []
    return [*(units for units in QUANTITIES if _units_in(text, units)), *counted]


def _units_in(text: str, units: tuple[str, ...]) -> set[str]:
    words = _NOT_MEASURES.sub(" ", unicodedata.normalize("NFKC", text).lower().replace("_", " "))
    return {unit for unit in units if re.search(f"(?<![a-z])(?:{unit})(?![a-z])", words)}
