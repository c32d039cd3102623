"""Refuses a run, before anything is sent, if a prompt is too long for a model's context window."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from sqljury.core.domain.model import Column, Profile, Request
from sqljury.core.domain.suite import Case
from sqljury.core.errors import SqlJuryError
from sqljury.core.messages import Words, joined, msg, plural
from sqljury.core.models.window import Window, byte_size, exceeds, texts_of, window_of
from sqljury.core.tasks.task import Task

if TYPE_CHECKING:
    from sqljury.core.models.caller import Caller

_TOKENS_AROUND_A_MESSAGE = 4
_NARROW = msg(
    "Show fewer tables with `tables` or `exclude_tables`, in the context or for a question,"
    " or choose a model with a larger window."
)
_SET_WINDOW = msg("If the model can read more than that, set `context_window` in its profile in the config.")


async def require_fit(wanted: Sequence[tuple[Column, list[Case]]], task: Task, caller: "Caller") -> None:
    """Raises if the first request for any of these answers leaves no room for a reply."""
    faults: dict[tuple[str, object], Words] = {}
    for column, cases in wanted:
        key = column.profile.name, column.variant
        if not faults.get(key) and (window := window_of(column.profile)):
            faults[key] = await _too_long(column, cases, window, task, _TokenCounter(column.profile, caller))
    if message := joined("\n", faults.values()):
        raise SqlJuryError(message, joined(" ", [msg("Nothing was sent."), _NARROW, _SET_WINDOW]))


async def _too_long(column: Column, cases: list[Case], window: Window, task: Task, counter: "_TokenCounter") -> Words:
    room, over = window.tokens - window.for_reply, dict[str, int]()
    for case in cases:
        request = task.request(case, column)
        marks = _TOKENS_AROUND_A_MESSAGE * (len(request.messages) + 1)
        if byte_size(request) + marks > room:
            tokens = await counter.tokens(request) + marks
            if exceeds(tokens, room, exact=counter.exact):
                over[case.id] = tokens
    if not over:
        return ""
    longest = max(over, key=over.__getitem__)
    return plural(
        len(over),
        "The prompt for {question} is too long for {model}: it has about {tokens} tokens,"
        " and the context window holds {window}, of which the reply needs {reply}.",
        "The prompts for {count} questions are too long for {model}: that for {question} has about {tokens} tokens,"
        " and the context window holds {window}, of which the reply needs {reply}.",
        question=longest,
        model=column.name,
        tokens=f"{over[longest]:,}",
        window=f"{window.tokens:,}",
        reply=f"{window.for_reply:,}",
    )


class _TokenCounter:
    """Counts each paragraph once, since the prompts of a run share most of theirs."""

    def __init__(self, profile: Profile, caller: "Caller") -> None:
        self.exact = False
        self._profile, self._caller = profile, caller
        self._paragraphs: dict[str, int] = {}
        self._last_texts: dict[str, int] = {}

    async def tokens(self, request: Request) -> int:
        texts = texts_of(request)
        self._last_texts = {text: self._last_texts.get(text) or await self._count(text) for text in texts}
        return sum(self._last_texts[text] for text in texts)

    async def _count(self, text: str) -> int:
        paragraphs = text.split("\n\n")
        if new := list(set(paragraphs).difference(self._paragraphs)):
            counts = await self._caller.count_tokens(self._profile, [f"{paragraph}\n\n" for paragraph in new])
            if counts is None:  # the call itself will say what is wrong with the model
                return 0
            self._paragraphs.update(zip(new, counts.each, strict=True))
            self.exact = counts.exact
        return sum(map(self._paragraphs.__getitem__, paragraphs))
