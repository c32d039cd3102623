"""Whether a column's values may describe people. It errs towards yes, since a missing sample costs little."""

import re
import unicodedata
from collections.abc import Sequence

_CATEGORY = re.compile(
    r"(\b(status|state|type|kind|category|class|segment|tier|level|stage|channel|source|method|line|region|country"
    r"|continent|department|brand|currency|unit|color|colour|size|plan|priority|product)( name| label)?"
    r"|区分|種別|種類|分類|状態|ステータス|カテゴリー?|地域|都道府県|部門|部署|チャネル|流入元|商品)名?$"
)
_PERSONAL = re.compile(
    r"mail|phone|mobile|addr|street|postal|birth|passw|secret|token|passport|licen[sc]e|salary|gender|relig|ethnic"
    r"|diagnos|disease|medic|blood|marital|disab|politic|nationalit|comment|remark|contact|login|credential"
    r"|\b(tel|fax|zip|dob|ssn|ip|key|pwd|pass|pin|hash|salt|iban|card|sex|race|notes?|memo|message|body|by)\b"
    r"|氏名|名前|姓|住所|電話|メール|郵便|生年|誕生|性別|国籍|宗教|病|診断|血液|給与|口座|パスワード|備考|メモ|カナ|かな"
)
_OF_A_PERSON = re.compile(
    r"name|user|customer|client|employee|staff|member|person|patient|student|teacher|doctor|owner|author|manager"
    r"|agent|assignee|buyer|seller|sender|recipient|\brep\b|名|者|担当|顧客|会員|社員|ユーザー"
)
_IDENTIFYING = re.compile(r"@|://|\d(\D?\d){5}|[0-9a-f]{16}|(様|さん|氏)$", re.IGNORECASE)
_FULL_NAME = re.compile(r"[A-Z][a-z]*\.?,?( [A-Z][a-z'-]*\.?){1,2}|[一-龠]{1,3} [一-龠ぁ-ヶ]{1,4}")


def names_a_category(column: str) -> bool:
    return bool(_CATEGORY.search(_words(column)))


def is_personal_column(column: str) -> bool:
    words = _words(column)
    return bool(_PERSONAL.search(words) or (_OF_A_PERSON.search(words) and not names_a_category(column)))


def are_personal_values(column: str, values: Sequence[str]) -> bool:
    texts = [unicodedata.normalize("NFKC", value).strip() for value in values]
    if any(_IDENTIFYING.search(text) for text in texts):
        return True
    # "North America" has the form of a full name, and only its column can tell them apart.
    return not names_a_category(column) and 2 * sum(bool(_FULL_NAME.fullmatch(text)) for text in texts) >= len(texts)


def _words(column: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_\d]+", " ", unicodedata.normalize("NFKC", column))
    return spaced.lower().strip()
