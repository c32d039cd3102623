"""Hands keys to the app one at a time, each after the one before has had its effect.

Textual gives a key to the widget that has the focus when the key arrives. On a slow link `/is:fail` arrives
at once, and its letters would go to the grid as commands before the box that `/` opens is there.
"""

import asyncio
import unicodedata
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from textual import events
from textual.app import App
from textual.keys import _character_to_key
from textual.message_pump import MessagePump

# A node that is being removed never answers.
_LONGEST_WAIT = 0.5
_TYPED_AS = str.maketrans("あいうえおん・。、「」ー", "aiueon/.,[]-")


class Typeahead:
    def __init__(self, app: App[Any], deliver: Callable[[events.Event], Awaitable[None]]) -> None:
        self._app, self._deliver = app, deliver
        self._waiting: list[events.Event] = []
        self._task: asyncio.Task[None] | None = None

    def add(self, event: events.Event) -> None:
        self._waiting.append(event)
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._hand_over())

    async def drained(self) -> None:
        if self._task:
            await self._task

    async def _hand_over(self) -> None:
        app = self._app
        while self._waiting and app.is_running:
            target = app.focused or app.screen
            event = self._waiting.pop(0)
            app.call_later(self._deliver, _as_text(event) if target.check_consume_key("a", "a") else _narrowed(event))
            # A key climbs from its widget to the app, which runs its binding; that may open a screen.
            for node in (app, *target.ancestors_with_self):
                await _caught_up(node)
            if app.screen_stack:
                await _caught_up(app.screen)


async def _caught_up(node: MessagePump) -> None:
    reached = asyncio.Event()
    if node.is_attached and node.call_later(reached.set):
        with suppress(TimeoutError):
            await asyncio.wait_for(reached.wait(), _LONGEST_WAIT)


def _as_text(event: events.Event) -> events.Event:
    """Turns a typed full-width space into text. Textual's editors drop it, since Python calls it unprintable."""
    return events.Paste("\u3000") if isinstance(event, events.Key) and event.character == "\u3000" else event


def _narrowed(event: events.Event) -> events.Event:
    """Reads the ｎ, １, ？ or あ of a Japanese input method as the command n, 1, ? or a."""
    if isinstance(event, events.Key) and event.character and not event.character.isascii():
        narrow = unicodedata.normalize("NFKC", event.character).translate(_TYPED_AS)
        if len(narrow) == 1 and narrow.isascii():
            return events.Key(_character_to_key(narrow), narrow)
    return event
