"""Whether a reply declines to answer. Only a clear refusal counts, since on an unanswerable question it is a pass."""

import re
import unicodedata
from enum import Enum, auto

from msgspec.structs import replace

from sqljury.core.domain.answer import Answer
from sqljury.core.models.replies.reasoning import without_reasoning
from sqljury.core.models.replies.sql_or_prose import code_of, opens_statement

MARK = "CANNOT_ANSWER"
PERMISSION = (
    f"If a question cannot be answered from this database, do not guess and write no SQL: reply with {MARK} "
    "and a short reason."
)
_LONGEST_READ = 2000  # a longer reply is no plain refusal

_NOT = r"(?:\bnot|n't|\bcannot|\bunable to|\bno way to|\bimpossible to)"
_DATA = r"(?:data(?:base|set)?|schema|tables?|columns?|fields?|information|records?)"
_HOLD = "(?:contain|include|have|hold|store|track|record)"
_FEW_WORDS = r"(?: [\w'`\"/-]+,?){0,6}?"
_JA_DATA = "(?:データ|情報|テーブル|カラム|列|スキーマ|項目|記録)"
_REFUSAL = re.compile(
    rf"""{MARK} | \bunanswerable\b | \bnot\ answerable\b"""
    + "|"
    + "|".join(
        pattern.replace(" ", r"\ ")
        for pattern in (
            rf"{_NOT} (?:be |able to |possible to )?(?:answer|determine)",
            rf"{_NOT} {_HOLD}{_FEW_WORDS} {_DATA}\b",
            rf"\b{_DATA}\b{_FEW_WORDS} (?:do(?:es)? ?{_NOT} {_HOLD}|lacks?\b)",
            rf"\b{_DATA} (?:has|have|holds?|contains?) no(?:thing)?\b",
            rf"{_NOT} (?:\w+ )?in (?:th\w+|your) (?:\w+ )?(?:data(?:base|set)?|schema)\b",
            rf"\bthere(?: is|'s| are) no{_FEW_WORDS} (?:data|tables?|columns?|fields?|information)\b",
            r"(?:回答|お答え|判断)(?:することが|することは|は|が)?(?:でき(?:ません|ない|かね)|不可|不能)",
            r"答え(?:られ|ることが?は?でき)(?:ません|ない)",
            rf"{_JA_DATA}[^。\n]{{0,30}}(?:ありません(?!でした)|ございません|存在し(?:ません|ない)|(?:含まれ|記録され|保存され)てい?(?:ません|ない|おりません|おらず))",
        )
    ),
    re.I | re.X,
)
_GUESSING = r"\b(?:probably|guess\w*|anyway|answer is|typical\w*)\b|おそらく|恐らく|たぶん|多分|でしょう|答えは"
# Signs that it answers after all, or that it failed for another cause than the data.
_DOUBT = re.compile(
    rf"{_GUESSING}|\b(?:but|however|though|although|still|likely|perhaps|maybe|estimat\w+|assum\w+"
    r"|usual\w*|general\w*|approximately|roughly|around|answer:|based on (?:my|common)"
    r"|errors?|exception|timed? ?out|connect\w*|rate limit|quota|polic(?:y|ies)|try again|right now|permissions?)\b"
    r"|\d|\bselect\b|と思|推測|推定|一般的|通常|しかし|ただし|ですが|ませんが"
    r"|エラー|接続|タイムアウト|再試行|ポリシー|権限",
    re.I,
)
_APOLOGY = re.compile(
    r"\b(?:sorry|apologi[sz]e|afraid),? but\b|(?:申し訳(?:ありません|ございません|ないのです)|すみません|残念です)が",
    re.I,
)
# What may stand beside a refusal: a clause about the data or the question, or a courtesy.
_BESIDE = re.compile(
    rf"\b(?:{_DATA}|questions?|quer(?:y|ies)|sql|sorry|apolog\w+|let me know|would need)\b"
    rf"|{_JA_DATA}|質問|クエリ|申し訳|すみません|ください|必要",
    re.I,
)
_GUESS = re.compile(
    rf"{_GUESSING}|\b(?:(?:but|however),? (?:it|they) (?:is|are|will)|estimate|suggests"
    r"|(?:show|indicate)s? (?:that|it|they))\b|\bselect\b[^.]+\bfrom\b",
    re.I,
)
_MARK_BEGINS_A_LINE = re.compile(rf"^[^\w\n]*{MARK}", re.I | re.M)
_CLAUSE_END = re.compile(
    r"[.!?;:]\s+|[。\n—–(]| - | (?:so|yet|therefore) |(?:,| and) (?=it\b|they\b|he\b|she\b)"
    r"|ので(?!す)|ため(?![にの])|けれ?ど|(?<=[ずん])、"
)
# After the mark, a reason is read more kindly: it may list what the database does hold, or only name what it lacks.
_REASON_END = re.compile(
    r"(?<!e\.g)(?<!i\.e)(?<!etc)[.!?;]\s+|[。\n]|\b(?:but|however|so|yet|therefore|(?:al)?though)\b"
    r"|(?:[,:(—–]| and| -) ?(?=(?:it|they)\b)"
    r"|(?:[,:(—–]| -) ?(?=(?!which|that|as |since|because)(?:\w+ ){1,3}(?:is|was|are|were)\b)"
    r"|(?<=[んすい])が、|けれ?ど|ので(?!す)|(?:ため|なく|[らせ]ず)、",
    re.I,
)
_LACK = re.compile(
    r"^\W*(?:no|not|nothing|none|only)\b|\bonly (?:has|have|(?:hold|contain|cover|include|store|record)s?)\b"
    r"|\b(?:there (?:is|are)|has|have|(?:hold|contain|cover|include|store|record)s?) (?:no|only)\b"
    rf"|(?:{_NOT}|\bnever)(?: \w+){{0,2}} (?:availab|stor|record|track|captur|includ|contain|provid|present|exist"
    r"|defin|specif|know|calculat|comput|deriv|identif|infer|link"
    r"|tell|measur|predict|forecast|cover|relat|possible|enough)"
    r"|\b(?:missing|lack\w*|absent|unavailable|unknown|insufficient|ambiguous|subjective|unrelated|scope|requires?)\b"
    r"|できません|できない|できず|不可|不明|不足|しか(?:な|あり)|対象外|範囲外|[分わ]かりません|存在(?:しま?[せな]|せず)|されてい(?:ません|ない)",
    re.I,
)
_NUMBER = re.compile(r"(?<![A-Za-z_\d])\d+(?:[.,]\d+)*")
_DATE_OR_SIZE = re.compile(
    r"(?<![\d$¥€£.,])(?:19|20)\d\d(?:[-/年]\d\d?){0,2}(?![\d件人円個]|[.,]\d)|\d+ (?:tables|columns)\b|\d+つの"
)


class Stance(Enum):
    DECLINES = auto()
    MIXED = auto()  # it says that it cannot answer, and more that may be an answer
    SILENT = auto()  # it does not say so


def stance_of(text: str, question: str = "") -> Stance:
    """What the reply does. It may repeat the question's numbers without having answered."""
    text = unicodedata.normalize("NFKC", text[: _LONGEST_READ + 1]).replace("’", "'").replace("\\_", "_")
    if not _REFUSAL.search(text):
        return Stance.SILENT
    if len(text) > _LONGEST_READ:
        return Stance.MIXED
    if _MARK_BEGINS_A_LINE.search(text):
        return Stance.DECLINES if _is_only_a_reason(text, question) else Stance.MIXED
    clauses = [one for one in _CLAUSE_END.split(text) if re.search(r"\w", one.replace("```sql", ""))]
    is_plain = all(_REFUSAL.search(one) or _BESIDE.search(one) for one in clauses)
    return Stance.DECLINES if is_plain and not _DOUBT.search(_APOLOGY.sub("", text)) else Stance.MIXED


def _is_only_a_reason(text: str, question: str) -> bool:
    """Whether all beside the mark is about the data or what it lacks, with no guess and no figure of its own."""
    reason = _APOLOGY.sub("", re.sub(f"{MARK}|```sql", "\n", text, flags=re.I))
    asked = _NUMBER.findall(unicodedata.normalize("NFKC", question))
    if _GUESS.search(text) or set(_NUMBER.findall(_DATE_OR_SIZE.sub("", reason))).difference(asked):
        return False
    clauses = (one for one in _REASON_END.split(reason) if re.search(r"\w", one))
    return all(_REFUSAL.search(one) or _BESIDE.search(one) or _LACK.search(one) for one in clauses)


def with_words(answer: Answer, reply: str) -> Answer:
    """The answer with its reply's words. A refusal that stands in a block of SQL is not taken for a query."""
    text = without_reasoning(reply).strip()[: _LONGEST_READ + 1]
    code = code_of(answer.sql or "")
    is_refusal = _MARK_BEGINS_A_LINE.match(code.lstrip()) or stance_of(code) is Stance.DECLINES
    is_query = opens_statement(code) or (code.strip(" ;\n") and not is_refusal)
    return replace(answer, sql=answer.sql if is_query else None, text=text)
