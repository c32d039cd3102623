"""A session's file: SQLite in WAL mode, with events that are only ever appended, and blobs by digest."""

import os
import shlex
import sqlite3
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple, Self

import msgspec

from sqljury.core.domain.events import Event
from sqljury.core.domain.record import digest
from sqljury.core.errors import SqlJuryError

FORMAT = 1
_APPLICATION_ID = int.from_bytes(b"sqlj")
_SCHEMA = f"""
PRAGMA journal_mode = MEMORY;
BEGIN;
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {FORMAT};
CREATE TABLE events (id INTEGER PRIMARY KEY, time REAL NOT NULL, body BLOB NOT NULL);
CREATE TABLE blobs (digest TEXT PRIMARY KEY, content BLOB NOT NULL);
COMMIT;
"""
_DECODER = msgspec.json.Decoder(Event)


class DiskFullError(SqlJuryError):
    @classmethod
    def of(cls, path: Path) -> Self:
        hint = f"What was stored is intact. Free some space, then go on: sqljury resume {shlex.quote(str(path))}"
        return cls(f"The disk that holds {path} is full or cannot be written.", hint)


def require_unused(path: Path) -> None:
    if os.path.lexists(path):
        raise _taken(path)


class NameTakenError(SqlJuryError):
    pass


def _taken(path: Path) -> NameTakenError:
    hint = "Choose another name, or go on with that session by `sqljury resume`."
    return NameTakenError(f"{path} exists already, and is left as it is.", hint)


class Entry(NamedTuple):
    id: int
    time: float
    event: Event


class Store:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.full: DiskFullError | None = None  # once a write has found the disk full
        real = path.resolve()
        self._is_writable = os.access(real, os.W_OK) and os.access(real.parent, os.W_OK)
        # WAL needs to write beside the file, even to read it. But `immutable` would overlook a log that is there.
        mode = "mode=rw" if self._is_writable else "mode=ro" if Path(f"{real}-wal").exists() else "immutable=1"
        with self._explained():
            self._db = sqlite3.connect(
                f"{real.as_uri()}?{mode}",
                uri=True,
                isolation_level=None,
                timeout=20,
                check_same_thread=False,
            )
            # NORMAL survives kill -9 without waiting for the disk at each reply.
            self._db.executescript("PRAGMA synchronous = NORMAL; PRAGMA trusted_schema = OFF")

    @classmethod
    def create(cls, path: Path, first: Sequence[Event]) -> tuple[Self, list[Entry]]:
        """It is drafted under another name, so that a kill or a full disk leaves a whole session or none."""
        draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            draft.unlink(missing_ok=True)  # in a container, a killed run had this very process id
            draft.touch(mode=0o600, exist_ok=False)
            try:
                with closing(cls(draft)) as store, store._explained():
                    store._db.executescript(_SCHEMA)
                    entries = store.append(first, {})
                    store._db.execute("PRAGMA journal_mode = WAL")
                path.touch(exist_ok=False)  # a rename alone would replace a session made in the meantime
                for stale in ("-wal", "-shm"):  # of a session that was killed and then deleted
                    Path(f"{path}{stale}").unlink(missing_ok=True)
                draft.replace(path)
            finally:
                draft.unlink(missing_ok=True)
        except DiskFullError:
            raise SqlJuryError(f"The session {path} cannot be made: the disk is full.", "Free some space.") from None
        except OSError as error:
            if os.path.lexists(path):
                raise _taken(path) from None
            raise SqlJuryError(f"The session {path} cannot be made in {path.parent}: {error.strerror}.") from None
        return cls(path), entries

    @classmethod
    def open(cls, path: Path) -> Self:
        if not path.is_file():
            raise SqlJuryError(f"There is no session at {path}.", "`sqljury sessions` lists them.")
        with ExitStack() as on_error:
            store = on_error.enter_context(closing(cls(path)))
            with store._explained():
                found = store._db.execute("SELECT * FROM pragma_application_id, pragma_user_version").fetchone()
            if found[0] != _APPLICATION_ID:
                raise SqlJuryError(f"{path} is not a sqljury session.", "`sqljury sessions` lists them.")
            if found[1] > FORMAT:
                message = f"{path} is a session of format {found[1]}, and this release reads up to {FORMAT}."
                raise SqlJuryError(message, "Upgrade sqljury.")
            on_error.pop_all()
        return store

    def require_writable(self) -> None:
        if not self._is_writable:
            message = f"The session {self.path} or its folder is read-only, so nothing can be added to it."
            raise SqlJuryError(message, "Copy it to a folder of your own, with its -wal file if it has one.")

    def append(self, events: Sequence[Event], blobs: Mapping[str, bytes]) -> list[Entry]:
        """All or nothing."""
        self.require_writable()
        now, entries = time.time(), []
        with self._explained(), self._db:
            self._db.execute("BEGIN IMMEDIATE")
            self._db.executemany("INSERT OR IGNORE INTO blobs VALUES (?, ?)", blobs.items())
            for event in events:
                added = self._db.execute("INSERT INTO events VALUES (NULL, ?, ?)", (now, msgspec.json.encode(event)))
                entries.append(Entry(added.lastrowid or 0, now, event))
        return entries

    def entries(self, after: int = 0, most: int = -1) -> Iterator[Entry]:
        with self._explained():
            query = "SELECT id, time, body FROM events WHERE id > ? ORDER BY id LIMIT ?"
            found = self._db.execute(query, (after, most)).fetchall()
        for expected, (number, when, body) in enumerate(found, after + 1):
            if number != expected:
                raise self.damaged(f"event {expected} is missing")
            try:
                event = _DECODER.decode(body)
            except (msgspec.DecodeError, UnicodeError, TypeError, RecursionError) as error:
                raise self.damaged(f"event {number} cannot be read ({error})") from None
            yield Entry(number, when, event)

    def blob(self, name: str) -> bytes | None:
        with self._explained():
            found = self._db.execute("SELECT CAST(content AS BLOB) FROM blobs WHERE digest = ?", (name,)).fetchone()
        if found and digest(found[0] or b"") != name:
            raise self.damaged("a stored result or reply is not as it was written")
        return found[0] if found else None

    def close(self) -> None:
        self._db.close()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            name = getattr(error, "sqlite_errorname", "")
            if name in ("SQLITE_FULL", "SQLITE_IOERR_WRITE", "SQLITE_IOERR_SHMSIZE"):
                self.full = DiskFullError.of(self.path)
                with suppress(sqlite3.Error):  # copying the log into the file would use up any room that is made
                    self._db.execute("PRAGMA wal_autocheckpoint = 0")
                raise self.full from None
            if name == "SQLITE_NOTADB":
                raise SqlJuryError(f"{self.path} is not a sqljury session, or its start is damaged.") from None
            if name.startswith("SQLITE_CORRUPT") or name == "SQLITE_ERROR":
                raise self.damaged(str(error)) from None
            raise SqlJuryError(f"The session {self.path} cannot be used: {error}.") from None
        except UnicodeDecodeError:  # SQLite's own message quotes the damage
            raise self.damaged("its schema cannot be read") from None

    def damaged(self, cause: str) -> SqlJuryError:
        hint = "It was left as it is. The sqlite3 shell's .recover command can often save most of such a file."
        return SqlJuryError(f"The session {self.path} is damaged: {cause}.", hint)
