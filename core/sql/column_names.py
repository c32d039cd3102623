"""What a column's name says: which names mean the same, and which speak of a ratio."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import lru_cache

# Kept to words with one meaning: a name binds a pairing, so "total" or "n" would do harm.
_BUILT_IN = (
    ("revenue", "sales", "売上", "売上高", "売上金額"),
    ("profit", "利益"),
    ("quantity", "qty", "数量"),
    ("customer", "顧客"),
    ("category", "カテゴリ", "カテゴリー"),
    ("brand", "ブランド"),
    ("region", "地域"),
    ("country", "国"),
    ("gender", "性別"),
    ("age", "年齢"),
    ("status", "ステータス"),
    ("order_count", "num_orders", "注文数", "注文件数"),
    ("user_count", "num_users", "ユーザー数"),
    ("return_rate", "返品率"),
)
_RATIO_WORDS = {"rate", "ratio", "share", "pct", "percent", "percentage"}
_PERCENT_WORDS = {"pct", "percent", "percentage"}
_AGGREGATES = {
    "min": ("min", "minimum", "lowest", "smallest", "earliest", "最小", "最低", "最安"),
    "max": ("max", "maximum", "highest", "largest", "latest", "最大", "最高"),
    "avg": ("avg", "average", "mean", "平均"),
    "count": ("count", "cnt", "件数", "回数", "人数"),
    "sum": ("sum", "合計", "総額"),
}
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
# A word with any short number on it (q1), a year, or a run of Japanese. Other numbers only count columns off.
_PART = re.compile(rf"(?:{_WORD.pattern})(?:\d{{1,3}}(?!\d))?|(?<!\d)(?:19|20)\d\d(?!\d)|[^\W\x00-\x7f]+")
# Words that fit any column, and so tell none from another.
_VAGUE = {"total", "sum", "count", "cnt", "num", "number", "n", "value", "amount", "amt", "of", "is", "has", "name"}
_VAGUE_JAPANESE = re.compile("合計|件数|回数|金額|総額|総|数|名|の")


@lru_cache(maxsize=4096)
def folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold().replace(" ", "_")


class Synonyms:
    def __init__(self, declared: Mapping[str, Sequence[str]]) -> None:
        groups = [{folded(name) for name in (key, *others)} for key, others in declared.items()]
        claimed = set[str]().union(*groups)
        # Where a suite gives a word its meaning, the built-in list keeps out of it.
        groups += [set(group) for group in _BUILT_IN if len(claimed.intersection(group)) < 2]
        self._alike: dict[str, set[str]] = {}
        for group in groups:
            for name in group:
                self._alike.setdefault(name, set()).update(group)

    def of(self, name: str) -> set[str]:
        return self._alike.get(folded(name), set())

    def parts_of(self, name: str) -> frozenset[str]:
        """The name's own parts, and those of its words' synonyms."""
        alike = (other for word in (name, *_words(name)) for other in self.of(word))
        return parts_of(name).union(*map(parts_of, alike))


@lru_cache(maxsize=4096)
def names_a_ratio(name: str) -> bool:
    return bool(_words(name) & _RATIO_WORDS) or any(sign in name for sign in ("率", "割合", "比"))


def names_a_year(name: str) -> bool:
    return bool(_words(name) & {"year", "yr", "fy"}) or name.endswith(("年", "年度", "西暦"))


def aggregates_named(name: str) -> set[str]:
    """The aggregates that a name speaks of: `lowest_fee` and 最低額 both say min."""
    words = _words(name)
    return {
        aggregate
        for aggregate, signs in _AGGREGATES.items()
        if any(sign in (words if sign.isascii() else name) for sign in signs)
    }


def names_a_percentage(name: str) -> bool:
    return bool(_words(name) & _PERCENT_WORDS) or any(sign in folded(name) for sign in ("%", "パーセント"))


@lru_cache(maxsize=4096)
def parts_of(name: str) -> frozenset[str]:
    """What a name says that its column is about. Japanese has no spaces, so each pair of characters is a part."""
    parts = set()
    for part in _PART.findall(_VAGUE_JAPANESE.sub(" ", unicodedata.normalize("NFKC", name))):
        parts |= {_singular(part)} if part.isascii() else {part[n : n + 2] for n in range(max(1, len(part) - 1))}
    return frozenset(parts - _VAGUE)


def _singular(word: str) -> str:
    return re.sub("ies$", "y", word.lower()).removesuffix("s") if len(word) > 3 else word.lower()


@lru_cache(maxsize=4096)
def _words(name: str) -> set[str]:
    return {word.lower() for word in _WORD.findall(name)}
