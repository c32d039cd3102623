"""Asks a model for new questions, reads them from its reply, and tells which were asked before."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from pathlib import Path
from typing import NamedTuple

from sqljury.core.domain.cells import normal
from sqljury.core.domain.context import Prompt
from sqljury.core.domain.suite import Case
from sqljury.core.errors import SqlJuryError
from sqljury.core.files.text import read_text
from sqljury.core.messages import msg
from sqljury.core.models.replies.reasoning import without_reasoning
from sqljury.suites.checks.repeats import question_key

DIFFICULTIES = ("easy", "medium", "hard")
TYPES = ("aggregation", "time_series", "ranking", "segmentation", "cohort", "funnel")
PROMPT = Prompt(
    system="""\
You help an analyst to test text-to-SQL systems on this {dialect} database.

{schema}

{context}""",
    user="{question}",
)

_GUIDANCE = """\
Use business words and no SQL. Each must have one right answer: name the period, the columns to show, and for a \
ranking its length and how ties are broken. Do not depend on today's date. Easy needs one table, medium a join or \
a calculation, and hard a window function or several steps.

Reply with one line for each, as `difficulty | type | question`, and nothing else. Complete these lines, and change \
a type that the data cannot support:"""
_SIMPLY = "Reply with a numbered list of questions in plain words, and no SQL."
_LANGUAGES = {"en": "English", "ja": "Japanese"}
_EARLIER_SHOWN = 100
_SHORTEST, _LONGEST = 6, 500
_BULLET = re.compile(r"^[\s>#*•・-]*(?:(?:Q|Question ?)?\d{1,3}(?:[.):]\s|[、．）]))?[\s*]*", re.IGNORECASE)
_LABEL = re.compile(rf"[\s*\[(]*({'|'.join(DIFFICULTIES + TYPES)}|time series)[*\])]*\s*[|｜:,/–-][\s*]*", re.I)
_NOT_A_QUESTION = re.compile(r"^(select|with)\b.*\bfrom\b.*[^?？.]$|^SELECT\b|^(<|\.\.\.|…)|^question\W*$|^[-:|\s]*$")
_OFFER = re.compile(r"(would|do) you (like|want|need)|shall i|any(thing| other)|let me|how can i", re.IGNORECASE)
_ASKS = re.compile(r"([?？]|(ください|ですか|ますか)。?)$|^(what|which|who|how|show|list|find|count)\b.*[^:]$", re.I)
_OBJECT = re.compile(r"\{[^{}]*\}")


class Proposed(NamedTuple):
    question: str
    difficulty: str | None = None
    type: str | None = None


def read_questions(path: Path, encoding: str | None) -> list[str]:
    lines = (line.strip() for line in read_text(path, encoding).split("\n"))
    if not (questions := list(filter(None, lines))):
        raise SqlJuryError(msg("{path} holds no question.", path=path), msg("Write one on each line."))
    return questions


def instruction(
    count: int, earlier: Sequence[Case], history: Sequence[str], language: str | None, simply: bool = False
) -> str:
    """The request for questions. `simply` is for a model that could not follow the full instruction."""
    if language:
        tongue = _LANGUAGES.get(language.lower(), f"the language whose code is {language}")
    else:
        tongue = "the language of the questions so far" if earlier else "English"
    asked = [f"- {' '.join(case.question.split())}" for case in earlier[-_EARLIER_SHOWN:]]
    lead = "Queries that people have run, which show what matters to them:"
    wanted = "1 new question" if count == 1 else f"{count} new questions"
    parts = [
        "\n".join([lead, "```sql", *history, "```"]) if history else "",
        "\n".join(["The questions so far. Do not ask these again:", *asked]) if asked else "",
        f"Write {wanted} that an analyst would really ask of this data, in {tongue}.",
    ]
    slots = "\n".join(f"{difficulty} | {kind} |" for difficulty, kind in _slots(count, earlier))
    return "\n\n".join(filter(None, [*parts, *([_SIMPLY] if simply else [_GUIDANCE, slots])]))


def _slots(count: int, earlier: Sequence[Case]) -> Iterator[tuple[str, str]]:
    """The kinds of question that the suite has the fewest of."""
    seen = Counter[object](label for c in earlier for label in (c.difficulty, c.type, (c.difficulty, c.type)))
    for _ in range(count):
        slot = min(product(DIFFICULTIES, TYPES), key=lambda slot: (seen[slot[0]], seen[slot[1]], seen[slot]))
        seen.update([*slot, slot])
        yield slot


def questions_in(reply: str, truncated: bool) -> list[Proposed]:
    """The questions in a reply, which may be JSON, a table or a numbered list."""
    text = without_reasoning(reply)
    found = list(_from_json(text))
    if not found:
        lines = text.split("\n")[: -1 if truncated else None]
        found = [proposed for line in lines if len(line) <= 2 * _LONGEST and (proposed := _from_line(line))]
    # Beside labelled lines, the others are chatter.
    found = [proposed for proposed in found if proposed.difficulty] or found
    return [p for p in found if _SHORTEST <= len(p.question) <= _LONGEST and not _NOT_A_QUESTION.search(p.question)]


def _from_json(text: str) -> Iterator[Proposed]:
    for match in _OBJECT.finditer(text):
        try:
            item = json.loads(match[0])
        except (ValueError, RecursionError):
            continue
        if isinstance(question := item.get("question"), str):
            whole = question.encode(errors="replace").decode()  # JSON can spell half a character
            yield _labelled(whole, [str(item.get(key)) for key in ("difficulty", "type")])


def _from_line(line: str) -> Proposed | None:
    cells = [cell.strip(" *`\r") for cell in re.split(r"[|｜]", _BULLET.sub("", line)) if cell.strip(" *`\r")]
    if len(cells) >= 3 and any(cell.lower() in DIFFICULTIES for cell in cells):
        texts = [cell for cell in cells if _label(cell) not in DIFFICULTIES + TYPES]
        return _labelled(max(texts, key=len), cells) if texts else None
    rest, labels = " | ".join(cells), []
    while label := _LABEL.match(rest):
        rest = rest[label.end() :]
        labels.append(label[1])
    proposed = _labelled(rest, labels)
    return proposed if _ASKS.search(proposed.question) and not _OFFER.match(rest) else None


def _labelled(question: str, labels: list[str]) -> Proposed:
    names = list(map(_label, labels))
    difficulty, kind = (next((name for name in names if name in known), None) for known in (DIFFICULTIES, TYPES))
    return Proposed(re.sub(r'^"([^"]*)",?$', r"\1", " ".join(question.split())), difficulty, kind)


def _label(text: str) -> str:
    return re.sub(r"[ -]", "_", text.strip().lower())


# Japanese has no spaces, but its hiragana are mostly grammar, and so part the words that matter.
_WORD = re.compile(r"[^\W\u3040-\u9fff]+|[\u4e00-\u9fff]|[\u30a0-\u30ff]+|ない|なかっ|[<>]")
_FILLER = re.compile(
    "a|an|the|of|for|in|on|by|per|each|every|all|is|are|was|were|do|does|did|have|has|there|we|our|me|us|what|which"
    "|show|list|give|find|get|tell|display|calculate|please|can|you|s|教|下|何|各|別|毎"
)


class KnownQuestions:
    """Finds repeats. One word can make another question, so only filler, plurals and order are ignored."""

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
    words = _WORD.findall(normal(question))
    stems = {re.sub(r"ies$", "y", word).removesuffix("s") for word in words if not _FILLER.fullmatch(word)}
    return tuple(sorted(stems))
