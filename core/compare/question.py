"""What the words of a question ask for, in English and Japanese."""

import re

from sqljury.core.domain.cells import normal

_ENDS = (
    "highest|lowest|largest|smallest|biggest|most|least|fewest|best|worst|newest|oldest|latest|earliest|youngest|"
    "longest|shortest|cheapest|fastest|slowest|busiest|greatest|recent|high|low|top|bottom|old|young|more|less"
)
_ORDER = re.compile(
    r"\b(sort(ed|ing|s)?|rank(ed|ing|ings|s)?|arranged?|ascending|descending|asc|desc|leaderboard|"
    r"(alphabetic|chronologic|lexicographic)(al|ally)?|ordered (by|from|in|according)|in order|order(ing)? by|"
    r"(in|by) (\w+[ -]){1,3}order\b(?! (to|date|id|count|value|amount|number|total))|"
    r"order (the|them|these|it|results?|rows)|(increasing|decreasing|reversed?) order|a ?(to|-) ?z|"
    rf"(top|bottom)[ -](\d+|three|five|ten)|({_ENDS})\b[^.?!,;]{{0,30}} (first|last)(?= ?([.?!,;)]|$|and|then))|"
    rf"({_ENDS})( \w+){{0,2}} to (the )?({_ENDS})|(starting|beginning) (with|from) (the )?({_ENDS}|monday|sunday)|"
    rf"from (the )?({_ENDS}) (down|up)(wards?)?|"
    r"(monday|sunday) (first|to|through))\b"
    r"|順(?![調守])|ランキング|並べ|並び|ソート|時系列|(上位|下位|トップ|ベスト|ワースト) ?[\d一二三五十]"
    r"|(方|ほう|もの)から"
)
_ID = re.compile(r"(?<![a-z])(ids?|identifiers?|identification|codes?|keys?|numbers?(?! of))(?![a-z])|番号|コード")
_ORDERING = re.compile(
    r"\b(tie[sd]?|tie-?break\w*|(sort|order|rank)(ed)?( \w+)? by|then by)\b[^.?!;]*"
    r"|(同[数点額率じ値順]|タイ(?![トプム]))[^。]*|(id|番号|コード)(の?(昇|降|小さい|大きい|若い))?順"
)
_WHICH = re.compile(
    r"\b(which|who|whom|whose|what (?!is|are|was|were)\w+|list|find|identify)\b|ど[のれこ]|誰|だれ|一覧|挙げ"
)
_COUNTS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_JAPANESE_COUNTS = "一二三四五六七八九十"


def asks_for_order(question: str) -> bool:
    """Whether the question says how rows are to be ordered. With no question, order counts."""
    return not question.strip() or bool(_ORDER.search(normal(question)))


def asks_which(question: str) -> bool:
    """Whether it asks which things there are, so that their names alone may answer it."""
    return bool(_WHICH.search(normal(question)))


def asks_for_id(question: str) -> bool:
    """Whether it names an id other than to order rows or break ties by."""
    return bool(_ID.search(_ORDERING.sub("", normal(question))))


def names_count(question: str, count: int) -> bool:
    """Whether the question holds this number, in digits or as a word."""
    words = [rf"\b{_COUNTS[count - 1]}\b", _JAPANESE_COUNTS[count - 1]] if 0 < count <= len(_COUNTS) else []
    return bool(re.search("|".join([rf"(?<!\d){count}(?!\d)", *words]), normal(question)))
