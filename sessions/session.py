"""An open session: its file, the state that is kept in step with it, and its transcripts."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, Self
from zlib import crc32

import msgspec
from msgspec.structs import replace

from sqljury.core.config import consent
from sqljury.core.domain.events import Event, Plan, Started
from sqljury.core.domain.inspection import Blobs, Comparison, shown_answer, shown_gold
from sqljury.core.domain.model import Exchange
from sqljury.core.domain.record import Record, digest
from sqljury.core.errors import SqlJuryError
from sqljury.core.messages import msg
from sqljury.core.pause_gc import gc_paused
from sqljury.sessions.format_1 import upgraded
from sqljury.sessions.state import GridRow, State
from sqljury.sessions.store import FORMAT, Entry, Store


class Session:
    def __init__(self, store: Store, started: Started) -> None:
        self.store = store
        self.state = State(started.plan, reviews_lapse=started.format > 1)
        self.format = started.format
        self.listeners: list[Callable[[], object]] = []

    @classmethod
    def create(cls, path: Path, plan: Plan, predictions: Sequence[Event] = ()) -> Self:
        # In one step, since predictions could not be asked for again after a kill between the two.
        started = Started(plan, FORMAT)
        store, (_, *rest) = Store.create(path, [started, *predictions])
        session = cls(store, started)
        for entry in rest:
            session.fold(entry)
        return session

    @classmethod
    @gc_paused()
    def open(cls, path: Path, *, from_start: bool = False) -> Self:
        """With `from_start`, only the plan is read, and `fold` plays the rest."""
        store = Store.open(path)
        try:
            first = next(store.entries(most=1), None)
            if not first or not isinstance(first.event, Started):
                raise store.damaged(msg("its first event is missing"))
            session = cls(store, first.event)
            if not from_start:
                session.refresh()
        except SqlJuryError:
            store.close()
            raise
        return session

    @property
    def path(self) -> Path:
        return self.store.path

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.store.close()

    def record(self, event: Event, blobs: Mapping[str, bytes] | None = None) -> None:
        (entry,) = self.store.append([event], blobs or {})
        if entry.id == self.state.position + 1:
            self.fold(entry)
        else:
            self.refresh()

    def refresh(self) -> None:
        """Take in what another process has added."""
        for entry in self.store.entries(after=self.state.position):
            self.fold(entry)

    def fold(self, entry: Entry) -> None:
        try:
            self.state.fold(entry.id, upgraded(entry.event) if self.format == 1 else entry.event)
        except KeyError as error:
            raise self.store.damaged(
                msg("event {id} names {error}, which the run does not have", id=entry.id, error=error)
            ) from None
        for listener in self.listeners:
            listener()

    def transcript(self, row: GridRow, model: str) -> list[Exchange]:
        answer = row.answers.get(model)
        return unpack_transcript(answer.transcript, self.store.blob) if answer and answer.transcript else []

    def comparison(self, row: GridRow, model: str, against: str | None = None, *, rows: bool = True) -> Comparison:
        """A model's answer beside the gold, or beside another model's. Without `rows`, it serves only a diff."""
        row = row.decisive(model)
        blobs: Blobs = self.store.blob if rows else lambda _: None
        verdict, diagnosis = row.verdicts.get(model), row.diagnoses.get(model)
        if against:
            left = shown_answer(row.answers.get(against), row.verdicts.get(against), blobs)
        else:
            left = shown_gold(row.case, row.ruling, verdict, blobs)
        database = self.state.plan.database(row.case.database)
        right, rules = shown_answer(row.answers.get(model), verdict, blobs), self.state.rules_for(row.case)
        column = self.state.columns.get(model)  # none where only the gold is shown
        synonyms = (self.state.plan.suite_for(column) if column else self.state.plan.suite).synonyms
        may_connect = consent.is_granted(database.source)
        comparison = Comparison(
            left,
            right,
            database,
            rules,
            synonyms,
            diagnosis=None if against else diagnosis,
            may_connect=may_connect,
            question=row.case.asked_so_far,
        )
        return comparison.as_judged(verdict) if verdict and not against else comparison


_LARGEST_WHOLE_MESSAGE = 32 << 10  # bytes
_PARAGRAPHS_IN_A_PIECE = 16  # on average
_BLANK_LINE = rb"\n\n"  # as JSON writes it


class _Stored(Record, frozen=True):
    messages: tuple[str | tuple[str, ...], ...]  # for each its digest, or those of its pieces
    exchange: Exchange  # without its messages


def pack_transcript(exchanges: Sequence[Exchange]) -> tuple[str, dict[str, bytes]]:
    """The transcript's digest, and the blobs that it takes."""
    blobs: dict[str, bytes] = {}

    def keep(content: bytes) -> str:
        blobs[name := digest(content)] = content
        return name

    def keep_message(message: dict[str, Any]) -> str | tuple[str, ...]:
        if len(content := msgspec.json.encode(message)) <= _LARGEST_WHOLE_MESSAGE:
            return keep(content)
        names, pieces = _pieces(content)
        blobs.update(zip(names, pieces, strict=True))
        return names

    stored = []
    for exchange in exchanges:
        bare = Exchange(replace(exchange.request, messages=()), exchange.reply)
        stored.append(_Stored(tuple(map(keep_message, exchange.request.messages)), bare))
    return keep(msgspec.json.encode(stored)), blobs


@lru_cache(maxsize=4)
def _pieces(content: bytes) -> tuple[tuple[str, ...], list[bytes]]:
    """Cuts a message after some of its paragraphs, and returns the pieces' digests and the pieces.

    A paragraph's own text decides, so prompts that differ in a question or a table share the rest of a large schema.
    """
    groups: list[list[bytes]] = [[]]
    for paragraph in content.split(_BLANK_LINE):
        groups[-1].append(paragraph)
        if crc32(paragraph) % _PARAGRAPHS_IN_A_PIECE == 0:
            groups.append([])
    pieces = [_BLANK_LINE.join(group) for group in groups if group]
    return tuple(map(digest, pieces)), pieces


@lru_cache(maxsize=4)  # so that many answers hold one copy of a schema's text
def _decoded(message: bytes) -> dict[str, Any]:
    return msgspec.json.decode(message or b"{}", type=dict[str, Any])


def unpack_transcript(name: str, blob: Callable[[str], bytes | None]) -> list[Exchange]:
    def message(part: str | tuple[str, ...]) -> dict[str, Any]:
        pieces = [part] if isinstance(part, str) else part
        return dict(_decoded(_BLANK_LINE.join(blob(piece) or b"" for piece in pieces)))

    exchanges = []
    for stored in msgspec.json.decode(blob(name) or b"[]", type=list[_Stored]):
        messages = tuple(map(message, stored.messages))
        exchanges.append(Exchange(replace(stored.exchange.request, messages=messages), stored.exchange.reply))
    return exchanges
