"""Reads the prose between two queries for what it says of them, in English and Japanese.

The prose is searched for a reason to pass over the later query. Without one, the later query is the answer.
"""

import re

_RETRACTION = re.compile(
    r"correct(?:ed|ion)|\bwait\b|revised|oops|sorry|apolog|my (?:mistake|bad)|\bfix(?:ed)?\b|i (?:forgot|missed|meant)"
    r"|(?:is|was|'s) (?:wrong|incorrect)|修正|訂正|正しくは|間違[えい]|誤り|すみません|失礼",
    re.I,
)
_CONCLUSION = re.compile(
    r"\bfinal\b|actually|(?:right|correct) (?:one|query|sql|answer)|最終|正しい"
    r"|^(?:or )?(?:better|rather|instead)\W*\Z",
    re.I | re.M,
)
_VARIANT = re.compile(
    r"alternativ|another way|equivalent|if you |you (?:can|could|may) also|optional|for example"
    r"|to (?:test|verify|check)|common mistake|would be wrong|別の|もし|場合は|例えば|参考|確認する",
    re.I,
)
_CHECKING = r"\b(?:verify|check|confirm|inspect|validate)\b|確認|確かめ|検証"
_PURPOSE = re.compile(rf"\Afor\b|\Ato (?:see|break)\b|{_CHECKING}|も\w{{0,4}}(?:でき|られ)ます|内訳", re.I)
_OWN_SECOND_THOUGHT = re.compile(
    r"\A(?:but|however|hmm|so|then|now|next|let|no)\b|\b(?:instead|again|answer)\b|\A(?:しかし|ただし|次に|では)", re.I
)
_OBJECTION = re.compile(r"\A(?:but|however|hmm|no)\b|\b(?:too|only|not|misses)\b|n't|しかし|不要", re.I)
_STEP = re.compile(rf"\b(?:first|step|start|draft|attempt|let)\b|まず|最初|ステップ|{_CHECKING}", re.I)
_NEXT = r"(?:the (?:following|one below|query below)|this)(?: (?:query|one|version|sql))?"
_WARNING = re.compile(
    rf"(?:(?:please |but )?(?:do not|don['’]t|never) (?:use|run|write|do)|avoid(?: using)?) {_NEXT}"
    r"(?:[,(:]| \(| as | because )"
    r"|the following(?: \w+)? (?:is|would be) (?:wrong|incorrect)|(?:wrong|incorrect|bad)(?: \w+)?\W*:"
    r"|(?:以下|次|下記)(?:の\w{0,8}?)?[はを](?:(?:使わ|使用し|実行し)ない|避けて|誤りです|間違いです)",
    re.I,
)
_REPLACEMENT = re.compile(r"\b(?:instead|rather|but|use|try)\b|代わり|正しくは", re.I)
_OFFER = re.compile(r"(?:\b(?:use|run|try|be|is)|は|ので)\W*\Z", re.I)
_QUESTION_AND_LABEL = re.compile(
    r"^[#* ]*+(?:question|q|user|human|質問|問題|ユーザー)[ \d*]*+(?:[:：]|\n)\s*+[^\n]++"
    r"(?:\s++[#* ]*+(?:sql ?(?:query)?|a|answer|assistant|query|回答|答え)[ \d*:：]*+)?\Z",
    re.I | re.M,
)
_SENTENCE_BREAK = re.compile(r"(?<=[.!?])\s+|(?<=。)|\n")


def retracts(prose: str) -> bool:
    return bool(_RETRACTION.search(prose))


def concludes(prose: str) -> bool:
    return bool(_CONCLUSION.search(_last_paragraph(prose)))


def offers_a_variant(prose: str) -> bool:
    return bool(_VARIANT.search(_last_paragraph(prose)))


def offers_next(prose: str) -> bool:
    """Whether its last words lead straight into a query, as "so use" does."""
    return bool(_OFFER.search(prose[-20:]))


def gives_another_purpose(prose: str) -> bool:
    """Whether it introduces the next query as one for something else, and finds no fault with the one before."""
    *before, last = _sentences(prose)
    is_revision = _OWN_SECOND_THOUGHT.search(last) or any(map(_OBJECTION.search, before))
    return bool(_PURPOSE.search(last)) and not is_revision


def announces_a_step(prose: str) -> bool:
    """Whether it introduces the next query as a step on the way to the answer."""
    return bool(_STEP.search(_sentences(prose)[-1]))


def warns_against_next(prose: str) -> bool:
    last = _sentences(prose)[-1]
    warning = _WARNING.match(last)
    # "Do not use this, it is slow." may speak of the query before. A colon shows that it does not.
    points_ahead = last.rstrip("* ").endswith((":", "：")) or re.search("following|below|以下|次|下記", last)
    return bool(warning and points_ahead and not _REPLACEMENT.search(last, warning.end()))


def begins_another_turn(prose: str) -> bool:
    """Whether the model has run on, and asks itself a new question that the next query answers."""
    turn = _QUESTION_AND_LABEL.search(prose)
    return bool(turn and not retracts(prose[: turn.start()]) and not concludes(prose[: turn.start()].strip()))


def _last_paragraph(prose: str) -> str:
    return prose.rpartition("\n\n")[2]


def _sentences(prose: str) -> list[str]:
    """The sentences without their leading markup, and at least one."""
    sentences = (re.sub(r"\A\W+", "", sentence) for sentence in _SENTENCE_BREAK.split(prose))
    return [sentence for sentence in sentences if sentence] or [""]
