"""Whether a question asks again what another already does."""

import re
import unicodedata
from collections.abc import Iterable

from sqljury.suites.checks.repeats import question_key

# Japanese has no spaces, but its hiragana are mostly grammar, and so part the words that matter.
_WORD = re.compile(r"[^\W\u3040-\u9fff]+|[\u4e00-\u9fff]|[\u30a0-\u30ff]+|ない|なかっ|[<>]")
_FILLER = re.compile(
    "a|an|the|of|for|in|on|by|per|each|every|all|is|are|was|were|do|does|did|have|has|there|we|our|me|us|what|which"
    "|show|list|give|find|get|tell|display|calculate|please|can|you|s|教|下|何|各|別|毎"
)


class Asked:
    """One word can make another question (lowest, 2024, not), so only filler, plurals and order are ignored."""

    def __init__(self, questions: Iterable[str]) -> None:
        self._exact: set[str] = set()
        self._near: set[tuple[str, ...]] = set()
        for question in questions:
            self.add(question)

    def add(self, question: str) -> None:
        self._exact.add(question_key(question))
        self._near.add(_gist(question))

    def has_exactly(self, question: str) -> bool:
        return question_key(question) in self._exact

    def has_nearly(self, question: str) -> bool:
        return self.has_exactly(question) or _gist(question) in self._near


def _gist(question: str) -> tuple[str, ...]:
    words = _WORD.findall(unicodedata.normalize("NFKC", question).casefold())
    return tuple(
        sorted({re.sub(r"ies$", "y", word).removesuffix("s") for word in words if not _FILLER.fullmatch(word)})
    )
