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
    r"|[引意入宛付送]先|受付|営業|窓口|従業員|職員|店長|講師|医師|スタッフ|客"
)
_IDENTIFYING = re.compile(r"@|://|\d(\D?\d){5}|[0-9a-f]{16}|(様|さん|氏)$", re.IGNORECASE)
_FULL_NAME = re.compile(r"[A-Z][a-z]*\.?,?( [A-Z][a-z'-]*\.?){1,2}|[一-龠々ぁ-ヶー]{1,6} [一-龠々ぁ-ヶー]{1,6}")
# Common ones that are not also prefectures. A column of people will mostly hold at least one.
_SURNAME = re.compile(
    "[佐伊加斎斉後近遠工安]藤|[山吉前藤岡太原松柴池和上森内]田|[山松橋坂宮]本|田中|[中木西田]村|[鈴青]木|[高髙]橋"
    "|渡[辺邊邉部]|小[林川野島山]|佐々木|井上|清水|山[崎下]|阿部|石井|長谷川|村上|藤[井原]|福田|三浦|中[島川野山]|金子|竹内"
)


def names_a_category(column: str) -> bool:
    return bool(_CATEGORY.search(_words(column)))


def is_personal_column(column: str) -> bool:
    words = _words(column)
    return bool(_PERSONAL.search(words) or (_OF_A_PERSON.search(words) and not names_a_category(column)))


def are_personal_values(column: str, values: Sequence[str]) -> bool:
    texts = [unicodedata.normalize("NFKC", value).strip() for value in values]
    if any(_IDENTIFYING.search(text) for text in texts):
        return True
    if names_a_category(column):
        return False  # "North America" has the form of a full name, and only its column can tell them apart
    full_names = sum(bool(_FULL_NAME.fullmatch(text)) for text in texts)
    return 2 * full_names >= len(texts) or any(map(_SURNAME.match, texts))


def _words(column: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_\d]+", " ", unicodedata.normalize("NFKC", column))
    return spaced.lower().strip()
