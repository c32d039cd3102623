"""A session's file: SQLite in WAL mode, with events that are only ever appended, and blobs by digest."""

import io
import logging
import math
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
from sqljury.core.errors import SqlJuryError, os_cause
from sqljury.core.files.text import draft_path
from sqljury.core.messages import Words, msg, tr
from sqljury.core.printable import printable
from sqljury.sessions.format_1 import with_columns

FORMAT = 2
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
_SECONDS_TO_WAIT = 20
_SECONDS_BETWEEN_CHECKPOINTS = 1.0
# A view of this name is put in the file and dropped by the -wal's next entry, so it is seen only without the -wal.
_NEEDS_WAL = "needs_wal"


class DiskFullError(SqlJuryError):
    @classmethod
    def of(cls, path: Path) -> Self:
        hint = msg(
            "What was stored is intact. Free some space, then go on: sqljury resume {path}", path=shlex.quote(str(path))
        )
        return cls(msg("The disk that holds {path} is full or cannot be written.", path=path), hint)


def require_unused(path: Path) -> None:
    if os.path.lexists(path):
        raise NameTakenError.of(path)


def is_sqlite(path: Path) -> bool:
    """Whether the file begins as every session does. A pipe is not read, since that would use it up."""
    try:
        with path.open("rb") if path.is_file() else io.BytesIO() as file:
            return file.read(16) == b"SQLite format 3\0"
    except OSError:
        return False


class NameTakenError(SqlJuryError):
    @classmethod
    def of(cls, path: Path) -> Self:
        hint = msg("Choose another name, or go on with that session by `sqljury resume`.")
        return cls(msg("{path} exists already, and is left as it is.", path=path), hint)


class Entry(NamedTuple):
    id: int
    time: float
    event: Event


class Store:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.full: DiskFullError | None = None  # once a write has found the disk full
        self.warning = ""  # for a copy that lacks its -wal
        self._format = FORMAT  # as the file was opened
        self._appenders = 0  # the blocks of `appending_many` that are under way
        self._marked_at = -math.inf
        self._is_behind = False  # whether the file lacks something that this store has put in the -wal
        real = path.resolve()
        self._is_writable = os.access(real, os.W_OK) and os.access(real.parent, os.W_OK)
        # WAL needs to write beside the file, even to read it. But `immutable` would overlook a log that is there.
        mode = "mode=rw" if self._is_writable else "mode=ro" if Path(f"{real}-wal").exists() else "immutable=1"
        uri = f"{real.as_uri()}?{mode}"
        with self._explained():
            self._db = sqlite3.connect(
                uri, uri=True, isolation_level=None, timeout=_SECONDS_TO_WAIT, check_same_thread=False
            )
            # NORMAL survives kill -9 without waiting for the disk at each reply.
            self._db.executescript("PRAGMA synchronous = NORMAL; PRAGMA trusted_schema = OFF")
            self._db.execute("PRAGMA wal_autocheckpoint = 0")  # it would remove the mark of _NEEDS_WAL

    @classmethod
    def create(cls, path: Path, first: Sequence[Event]) -> tuple[Self, list[Entry]]:
        """Makes it under another name first, so that a kill or a full disk leaves a whole session or none."""
        draft = draft_path(path)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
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
            raise SqlJuryError(
                msg("The session {path} cannot be made: the disk is full.", path=path), msg("Free some space.")
            ) from None
        except OSError as error:
            if os.path.lexists(path):
                raise NameTakenError.of(path) from None
            raise SqlJuryError(
                msg(
                    "The session {path} cannot be made in {parent}: {strerror}.",
                    path=path,
                    parent=path.parent,
                    strerror=os_cause(error),
                )
            ) from None
        return cls(path), entries

    @classmethod
    def open(cls, path: Path) -> Self:
        if not path.is_file():
            raise SqlJuryError(msg("There is no session at {path}.", path=path), msg("`sqljury sessions` lists them."))
        with ExitStack() as on_error:
            store = on_error.enter_context(closing(cls(path)))
            with store._explained():
                found = store._db.execute("SELECT * FROM pragma_application_id, pragma_user_version").fetchone()
            if found[0] != _APPLICATION_ID:
                raise SqlJuryError(
                    msg("{path} is not a sqljury session.", path=path), msg("`sqljury sessions` lists them.")
                )
            if found[1] > FORMAT:
                message = msg(
                    "{path} is a session of format {found}, and this release reads up to {format}.",
                    path=path,
                    found=found[1],
                    format=FORMAT,
                )
                raise SqlJuryError(message, msg("Upgrade sqljury."))
            store._format = found[1]
            store._warn_of_missing_wal()
            on_error.pop_all()
        return store

    def _warn_of_missing_wal(self) -> None:
        with self._explained():
            if not self._db.execute("SELECT 1 FROM sqlite_master WHERE name = ?", (_NEEDS_WAL,)).fetchone():
                return
        wal = Path(f"{self.path.resolve()}-wal")
        if wal.exists() and wal.stat().st_size:  # its writer is about to drop the mark, or was killed just then
            with suppress(sqlite3.Error):
                self._db.execute(f"DROP VIEW IF EXISTS {_NEEDS_WAL}")
            return
        self.warning = tr(
            "{path} lacks its newest replies and verdicts: it was copied during a run, without {name}. Copy "
            "it again once the run has stopped.",
            path=self.path,
            name=wal.name,
        )
        logging.getLogger("sqljury").warning(printable(self.warning))

    def require_writable(self) -> None:
        if not self._is_writable:
            message = msg(
                "The session {path} or its folder is read-only, so nothing can be added to it.", path=self.path
            )
            raise SqlJuryError(message, msg("Copy it to a folder of your own, with its -wal file if it has one."))

    def append(self, events: Sequence[Event], blobs: Mapping[str, bytes]) -> list[Entry]:
        """Adds all or nothing."""
        self.require_writable()
        now, entries = time.time(), []
        if self._appenders and time.monotonic() > self._marked_at + _SECONDS_BETWEEN_CHECKPOINTS:
            self._mark_as_needing_wal()
        with self._explained(), self._db:
            self._db.execute("BEGIN IMMEDIATE")
            self._db.execute(f"DROP VIEW IF EXISTS {_NEEDS_WAL}")
            if self._format < FORMAT:  # so that an older release asks for an upgrade, and does not call it damaged
                self._db.execute(f"PRAGMA user_version = {FORMAT}")
            self._db.executemany("INSERT OR IGNORE INTO blobs VALUES (?, ?)", blobs.items())
            for event in events:
                added = self._db.execute("INSERT INTO events VALUES (NULL, ?, ?)", (now, msgspec.json.encode(event)))
                entries.append(Entry(added.lastrowid or 0, now, event))
        self._is_behind = True
        if not self._appenders:
            self._make_whole()
        return entries

    @contextmanager
    def appending_many(self) -> Iterator[None]:
        """Lets appends stay in the -wal, which is quicker. Outside such a block, the one file is always whole."""
        self._appenders += 1
        try:
            yield
        finally:
            self._appenders -= 1
            if not self._appenders:
                self._make_whole()

    def _mark_as_needing_wal(self) -> None:
        """Marks the file, and copies the -wal into it."""
        self._marked_at = time.monotonic()
        if not self.full:  # a checkpoint would use up any room that is made
            with suppress(sqlite3.Error):  # the append that follows reports it
                self._db.executescript(f"CREATE VIEW IF NOT EXISTS {_NEEDS_WAL} AS SELECT 1; PRAGMA wal_checkpoint")

    def _make_whole(self) -> None:
        self._marked_at = -math.inf
        if self._is_behind and not self.full:
            with suppress(sqlite3.Error):  # nothing is lost: it is all in the -wal
                try:
                    # Readers hold up a checkpoint. Ours are brief, and another program's must not freeze the screen.
                    self._db.execute("PRAGMA busy_timeout = 500")
                    self._is_behind = bool(self._db.execute("PRAGMA wal_checkpoint(FULL)").fetchone()[0])
                finally:
                    self._db.execute(f"PRAGMA busy_timeout = {1000 * _SECONDS_TO_WAIT}")

    def entries(self, after: int = 0, most: int = -1) -> Iterator[Entry]:
        with self._explained():
            query = "SELECT id, time, body FROM events WHERE id > ? ORDER BY id LIMIT ?"
            found = self._db.execute(query, (after, most)).fetchall()
        for expected, (number, when, body) in enumerate(found, after + 1):
            if number != expected:
                raise self.damaged(msg("event {expected} is missing", expected=expected))
            try:
                event = _DECODER.decode(with_columns(body) if number == 1 else body)
            except (msgspec.DecodeError, UnicodeError, TypeError, RecursionError) as error:
                raise self.damaged(msg("event {number} cannot be read ({error})", number=number, error=error)) from None
            yield Entry(number, when, event)

    def blob(self, name: str) -> bytes | None:
        with self._explained():
            found = self._db.execute("SELECT CAST(content AS BLOB) FROM blobs WHERE digest = ?", (name,)).fetchone()
        if found and digest(found[0] or b"") != name:
            raise self.damaged(msg("a stored result or reply is not as it was written"))
        return found[0] if found else None

    def close(self) -> None:
        self._make_whole()  # SQLite does so only for the last process to close it
        self._db.close()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            name = getattr(error, "sqlite_errorname", "")
            if name in ("SQLITE_FULL", "SQLITE_IOERR_WRITE", "SQLITE_IOERR_SHMSIZE"):
                self.full = DiskFullError.of(self.path)
                raise self.full from None
            if name == "SQLITE_NOTADB":
                raise SqlJuryError(
                    msg("{path} is not a sqljury session, or its start is damaged.", path=self.path)
                ) from None
            if name.startswith("SQLITE_CORRUPT") or name == "SQLITE_ERROR":
                raise self.damaged(str(error)) from None
            raise SqlJuryError(
                msg("The session {path} cannot be used: {error}.", path=self.path, error=error)
            ) from None
        except UnicodeDecodeError:  # SQLite's own message quotes the damage
            raise self.damaged(msg("its schema cannot be read")) from None

    def damaged(self, cause: Words) -> SqlJuryError:
        hint = msg("It was left as it is. The sqlite3 shell's .recover command can often save most of such a file.")
        return SqlJuryError(msg("The session {path} is damaged: {cause}.", path=self.path, cause=cause), hint)
