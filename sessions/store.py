"""A session's file: SQLite in WAL mode, with events that are only ever appended, and blobs by digest."""

import os
import sqlite3
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, Self

import msgspec

from sqljury.core.domain.events import Event
from sqljury.core.errors import SqlJuryError

FORMAT = 1
_APPLICATION_ID = int.from_bytes(b"sqlj")
_SCHEMA = f"""
PRAGMA journal_mode = WAL;
BEGIN;
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {FORMAT};
CREATE TABLE events (id INTEGER PRIMARY KEY, time REAL NOT NULL, body BLOB NOT NULL);
CREATE TABLE blobs (digest TEXT PRIMARY KEY, content BLOB NOT NULL);
COMMIT;
"""
_DECODER = msgspec.json.Decoder(Event)


class DiskFullError(SqlJuryError):
    pass


class Entry(NamedTuple):
    id: int
    time: float
    event: Event


class Store:
    def __init__(self, path: Path) -> None:
        self.path = path
        # WAL needs to write beside the file, even to read it.
        mode = "mode=rw" if os.access(path.parent, os.W_OK) else "immutable=1"
        with self._explained():
            self._db = sqlite3.connect(
                f"{path.absolute().as_uri()}?{mode}",
                uri=True,
                isolation_level=None,
                timeout=20,
                check_same_thread=False,
            )
            # NORMAL survives kill -9 without waiting for the disk at each reply.
            self._db.executescript("PRAGMA synchronous = NORMAL; PRAGMA trusted_schema = OFF")

    @classmethod
    def create(cls, path: Path) -> Self:
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch(mode=0o600, exist_ok=False)
        except FileExistsError:
            hint = "Choose another name, or go on with that session by `sqljury resume`."
            raise SqlJuryError(f"{path} exists already, and is left as it is.", hint) from None
        except OSError as error:
            raise SqlJuryError(f"The session {path} cannot be made: {error.strerror}.") from None
        store = cls(path)
        with store._explained():
            store._db.executescript(_SCHEMA)
        return store

    @classmethod
    def open(cls, path: Path) -> Self:
        if not path.is_file():
            raise SqlJuryError(f"There is no session at {path}.", "`sqljury sessions` lists them.")
        store = cls(path)
        with store._explained():
            found = store._db.execute("SELECT * FROM pragma_application_id, pragma_user_version").fetchone()
        if found[0] != _APPLICATION_ID:
            raise SqlJuryError(f"{path} is not a sqljury session.")
        if found[1] > FORMAT:
            message = f"{path} is a session of format {found[1]}, and this release reads up to {FORMAT}."
            raise SqlJuryError(message, "Upgrade sqljury.")
        return store

    def append(self, events: Sequence[Event], blobs: Mapping[str, bytes]) -> list[Entry]:
        """All or nothing."""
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
            for number, when, body in self._db.execute(query, (after, most)).fetchall():
                yield Entry(number, when, _DECODER.decode(body))

    def blob(self, digest: str) -> bytes | None:
        with self._explained():
            found = self._db.execute("SELECT content FROM blobs WHERE digest = ?", (digest,)).fetchone()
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
                hint = "What was stored is intact. Free some space, then go on with `sqljury resume`."
                raise DiskFullError(f"The disk that holds {self.path} is full or cannot be written.", hint) from None
            if name == "SQLITE_NOTADB":
                raise SqlJuryError(f"{self.path} is not a sqljury session, or its start is damaged.") from None
            if name.startswith("SQLITE_CORRUPT"):
                raise self._damaged(error) from None
            raise SqlJuryError(f"The session {self.path} cannot be used: {error}.") from None
        except msgspec.DecodeError as error:
            raise self._damaged(error) from None

    def _damaged(self, error: Exception) -> SqlJuryError:
        hint = "It was left as it is. The sqlite3 shell's .recover command can often save most of such a file."
        return SqlJuryError(f"The session {self.path} is damaged: {error}.", hint)
