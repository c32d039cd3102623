"""What a column's name says: which names mean the same, and which speak of a ratio."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import lru_cache

from sqljury.core.domain.cells import english_words, normal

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
_PERCENT_WORDS = {"pct", "percent", "percentage"}
_RATIO_WORDS = {"rate", "ratio", "share", *_PERCENT_WORDS}


@lru_cache(maxsize=4096)
def folded(name: str) -> str:
    return normal(name).replace(" ", "_")


def snake_case(name: str) -> str:
    """Returns a name in lower case with _ between its words, so that CustomerID and ｃｕｓｔｏｍｅｒ id are alike."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|[ -]", "_", unicodedata.normalize("NFKC", name))
    return spaced.lower()


class Synonyms:
    def __init__(self, declared: Mapping[str, Sequence[str]]) -> None:
        groups = [{folded(name) for name in (key, *others)} for key, others in declared.items()]
        self._own = claimed = set[str]().union(*groups)
        # Where a suite gives a word its meaning, the built-in list keeps out of it.
        groups += [set(group) for group in _BUILT_IN if len(claimed.intersection(group)) < 2]
        self._alike: dict[str, set[str]] = {}
        for group in groups:
            for name in group:
                self._alike.setdefault(name, set()).update(group)

    def of(self, name: str) -> set[str]:
        return self._alike.get(folded(name), set())

    def spellings(self, name: str) -> list[str]:
        """The name, and the synonyms of it or of one of its words."""
        parts = (name, *sorted(_words(name)))
        return [name, *(other for part in parts for other in sorted(self._declared(part)))]

    def _declared(self, name: str) -> set[str]:
        return (self.of(name) & self._own) - {folded(name)}


@lru_cache(maxsize=4096)
def names_a_ratio(name: str) -> bool:
    return bool(_words(name) & _RATIO_WORDS) or any(sign in name for sign in ("率", "割合", "比"))


def names_a_count(name: str) -> bool:
    return bool(_words(name) & {"count", "cnt", "num", "number", "n"}) or name.endswith(("数", "件"))


def names_a_month(name: str) -> bool:
    return bool(_words(name) & {"month", "ym"}) or name.endswith(("月", "月度"))


def names_a_year(name: str) -> bool:
    return bool(_words(name) & {"year", "yr", "fy"}) or name.endswith(("年", "年度", "西暦"))


def names_a_percentage(name: str) -> bool:
    return bool(_words(name) & _PERCENT_WORDS) or any(sign in folded(name) for sign in ("%", "パーセント"))


@lru_cache(maxsize=4096)
def _words(name: str) -> set[str]:
    return set(english_words(name))
