"""An open session: its file, and the state that is kept in step with it."""

import gc
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Self

from sqljury.core import consent
from sqljury.core.domain.events import Event, Started
from sqljury.core.domain.inspection import Comparison, Exhibit
from sqljury.core.domain.model import Exchange
from sqljury.core.domain.plan import Plan
from sqljury.core.domain.table import QueryFailure, ResultRef
from sqljury.core.domain.verdict import Pairing, Verdict
from sqljury.core.errors import SqlJuryError
from sqljury.sessions.state import Row, State
from sqljury.sessions.store import Entry, Store
from sqljury.sessions.transcripts import unpack_transcript


class Session:
    def __init__(self, store: Store, plan: Plan) -> None:
        self.store = store
        self.state = State(plan)
        self.listeners: list[Callable[[], object]] = []

    @classmethod
    def create(cls, path: Path, plan: Plan, predictions: Sequence[Event] = ()) -> Self:
        store = Store.create(path)
        # In one step, since predictions could not be asked for again after a kill between the two.
        _, *rest = store.append([Started(plan), *predictions], {})
        session = cls(store, plan)
        for entry in rest:
            session.fold(entry)
        return session

    @classmethod
    def open(cls, path: Path, *, from_start: bool = False) -> Self:
        """With `from_start`, only the plan is read, and `fold` plays the rest."""
        store = Store.open(path)
        # Looking for cycles among records that have none would take most of the time.
        gc.disable()
        try:
            first = next(store.entries(most=1), None)
            if not first or not isinstance(first.event, Started):
                raise SqlJuryError(f"The session {path} was stopped before it began.", "Start the run again.")
            session = cls(store, first.event.plan)
            if not from_start:
                session.refresh()
        finally:
            gc.enable()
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
            self.state.fold(entry.id, entry.event)
        except KeyError as error:
            raise SqlJuryError(f"The session {self.path} is damaged: event {entry.id} names no case {error}.") from None
        for listener in self.listeners:
            listener()

    def transcript(self, row: Row, model: str) -> list[Exchange]:
        answer = row.answers.get(model)
        return unpack_transcript(answer.transcript, self.store.blob) if answer and answer.transcript else []

    def comparison(self, row: Row, model: str, against: str | None = None, *, rows: bool = True) -> Comparison:
        """A model's answer beside the gold, or beside another model's. Without `rows`, it serves only a diff."""
        verdict, diagnosis = row.verdicts.get(model), row.diagnoses.get(model)
        database = self.state.plan.database(row.case.database)
        # A rule whose guard refused the answer must not make the cells look harmless.
        refused = {refusal.partition(":")[0] for refusal in verdict.refusals} if verdict else set()
        return Comparison(
            self._answer(row, against, rows) if against else self._gold(row, verdict.gold if verdict else 0, rows),
            self._answer(row, model, rows),
            database,
            self.state.rules_for(row.case) - refused,
            self.state.plan.suite.synonyms,
            pairings=_pairings(verdict) if verdict and not against else (),
            repaired=diagnosis.repair.sql if diagnosis and diagnosis.repair and not against else None,
            may_connect=consent.is_granted(database.source),
        )

    def _gold(self, row: Row, index: int, rows: bool) -> Exhibit:
        if not row.case.golds:
            return Exhibit()
        if row.ruling and row.ruling.gold_failure:
            return Exhibit(row.case.golds[row.ruling.golds.index(None)], failure=row.ruling.gold_failure)
        return self._exhibit(row.case.golds[index], row.ruling.golds[index] if row.ruling else None, None, rows)

    def _answer(self, row: Row, model: str, rows: bool) -> Exhibit:
        answer, verdict = row.answers.get(model), row.verdicts.get(model)
        sql = answer.sql or "" if answer else ""
        return self._exhibit(sql, verdict.result, verdict.failure, rows) if verdict else Exhibit(sql)

    def _exhibit(self, sql: str, result: ResultRef | None, failure: QueryFailure | None, rows: bool) -> Exhibit:
        return Exhibit(sql, result, self.store.blob(result.digest) if result and rows else None, failure)


def _pairings(verdict: Verdict) -> tuple[Pairing, ...]:
    if verdict.ex and verdict.result:
        return tuple(Pairing(position, position, "position") for position in range(len(verdict.result.columns)))
    return verdict.pairings
