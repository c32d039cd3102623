"""Text without the differences of width, case, emphasis, spacing and how a number is written."""

import re
import unicodedata
from decimal import Decimal

_LIST_NUMBER = re.compile(r"^[ \t]*\d{1,2}[.)] ", re.M)
_THOUSANDS = re.compile(r"(?<![\d.,])\d{1,3}(?:,\d{3})+(?!\d|,\d)")
_TRAILING_ZEROS = re.compile(r"(?<=\d)(?:\.0+|(\.\d*[1-9])0+)(?!\d)")
_MINUS = re.compile(r"(?:[−▲△]|(?<!\d)–|マイナス ?|\b(?:minus|negative) )(?=[$¥€£]?\d)")
_POWERS = {"百": 2, "千": 3, "万": 4, "億": 8, "兆": 12, "k": 3, "m": 6, "bn": 9}
_POWERS |= {"hundred": 2, "thousand": 3, "million": 6, "billion": 9, "trillion": 12}
_NUMBER = r"\d{1,18}(?:\.\d{1,9})?"
_UNIT = r"[百千万億兆](?![葉一]|代田|年筆)"
_WORD = r"(?:[kKM]|bn| ?(?i:hundred|thousand|[mb]illion|trillion))(?![A-Za-z\d])"
_SCALED = re.compile(rf"(?<![\dA-Za-z])(?:(?:{_NUMBER} ?(?:{_UNIT}){{1,3}}){{1,8}}(?:{_NUMBER})?|{_NUMBER}{_WORD})")


def normalised(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).replace("*", "").replace("’", "'")
    text = " ".join(_LIST_NUMBER.sub("", text).split())
    text = _THOUSANDS.sub(lambda number: number[0].replace(",", ""), text)
    text = _SCALED.sub(_in_digits, text).casefold()  # in this order, since 3M is not 3m
    return _MINUS.sub("-", _TRAILING_ZEROS.sub(r"\1", text))


def _in_digits(scaled: re.Match[str]) -> str:
    """1億2千万 and 120M are both 120000000."""
    total = group = number = Decimal(0)
    for part in re.findall(r"[\d.]+|[a-z]+|\S", scaled[0].lower()):
        if part not in _POWERS:
            number = Decimal(part)
        elif part in ("百", "千"):
            group, number = group + number.scaleb(_POWERS[part]), Decimal(0)
        else:
            total, group, number = total + (group + number).scaleb(_POWERS[part]), Decimal(0), Decimal(0)
    return f"{total + group + number:f}"
