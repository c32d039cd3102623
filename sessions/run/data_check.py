"""Checks that a session's databases still hold the data that it was begun on."""

import asyncio
from collections.abc import Awaitable, Callable, Collection, Iterable
from typing import TypeVar

from sqljury.core.config import consent
from sqljury.core.domain.database import Database
from sqljury.core.engines.local_files import FileState, file_state
from sqljury.core.errors import SqlJuryError
from sqljury.core.messages import joined, msg
from sqljury.core.tasks import jobs
from sqljury.core.workers.pool import Pool
from sqljury.sessions.catalog import as_argument
from sqljury.sessions.session import Session

T = TypeVar("T")


class DataCheck:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._file_states: dict[tuple[str, str], FileState] = {}  # when each database last had its fingerprint

    def take_as_verified(self) -> None:
        """Trusts fingerprints taken a moment ago."""
        for database in self._session.state.plan.databases.values():
            self._file_states[_key(database)] = file_state(database.source)

    async def verify(self, names: Iterable[str], pool: Pool, *, servers: bool = True) -> None:
        """Raises unless these databases hold the data that the session was judged on.

        Without `servers`, one that has been verified once is not asked again.
        """
        databases = self._named(names)
        consent.require((database.source for database in databases), self._session.state.plan)
        doubted = [each for each in databases if (servers and each.source.is_url) or self._is_touched(each)]
        for found in await asyncio.gather(*(self._check(each, pool) for each in doubted), return_exceptions=True):
            if found:
                raise found

    async def steady(self, names: Collection[str], pool: Pool, work: Callable[[], Awaitable[T]]) -> T:
        """The work's result, from a time in which no file of these databases was touched."""
        while True:
            await self.verify(names, pool, servers=False)
            before = [(database.source, self._file_states.get(_key(database))) for database in self._named(names)]
            found = await work()
            if all(file_state(source) == then for source, then in before):
                return found

    def _is_touched(self, database: Database) -> bool:
        return self._file_states.get(_key(database)) != file_state(database.source)

    def _named(self, names: Iterable[str]) -> list[Database]:
        plan = self._session.state.plan
        return [plan.databases[name] for name in dict.fromkeys(names) if name in plan.databases]

    def _golds_on(self, database: Database) -> list[str]:
        state = self._session.state
        names = {name for name, each in state.plan.databases.items() if each.source == database.source}
        cases = (row.case for row in state.rows.values() if row.case.database in names)
        return [gold for case in cases for turn in case.conversation for gold in turn.golds]

    async def _check(self, database: Database, pool: Pool) -> None:
        before, path = file_state(database.source), as_argument(self._session.path)
        try:
            changed = await jobs.in_worker(pool, jobs.has_changed, database, self._golds_on(database))
        except SqlJuryError as error:
            raise perhaps_moved(error, self._session) from None
        if changed:
            hint = msg(
                "Every reply is kept. To judge them all on the data as it is now: sqljury rescore {path}\n"
                "To ask the models as well, add --rescore to `resume` or `retry`.",
                path=path,
            )
            raise SqlJuryError(
                msg("The data in {location} has changed since this run began.", location=database.source.location), hint
            )
        self._file_states[_key(database)] = before


def perhaps_moved(error: SqlJuryError, session: Session) -> SqlJuryError:
    """The error of a database that does not open, with the way out."""
    hint = msg(
        "Every reply is kept. If it has moved: sqljury rescore {path} --database NEW_PLACE",
        path=as_argument(session.path),
    )
    return SqlJuryError(error.words, joined("\n", [error.hint_words, hint]))


def _key(database: Database) -> tuple[str, str]:
    return database.source.location, database.fingerprint
