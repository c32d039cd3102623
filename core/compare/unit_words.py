"""The words for units of money, time and measure, in English and Japanese."""

import re
import unicodedata

from sqljury.core.compare.result import Column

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


def _units_in(text: str, units: tuple[str, ...]) -> set[str]:
    words = _NOT_MEASURES.sub(" ", unicodedata.normalize("NFKC", text).lower().replace("_", " "))
    return {unit for unit in units if re.search(f"(?<![a-z])(?:{unit})(?![a-z])", words)}
