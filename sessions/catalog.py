"""The sessions in the user's data folder."""

import os
import re
import shlex
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from itertools import count
from pathlib import Path

from sqljury.core.domain.events import Event, Named, Plan
from sqljury.core.errors import SqlJuryError
from sqljury.core.files.home import home, home_folder, writing_home
from sqljury.core.messages import listed, msg
from sqljury.core.printable import printable
from sqljury.sessions.session import Session
from sqljury.sessions.store import NameTakenError
from sqljury.sessions.summaries import summaries

SUFFIX = ".sqljury"
_LONGEST_NAME = 80


def naming(name: str) -> Named:
    """Returns the event that gives a run this name, or raises if it is not one short line."""
    name = _normal(name)
    if len(name) > _LONGEST_NAME or printable(name) != name:
        raise SqlJuryError(msg("A run's name is one line of up to {count} characters.", count=_LONGEST_NAME))
    return Named(name)


def rename(path: Path, name: str) -> None:
    with Session.open(path, from_start=True) as session:
        session.store.append([naming(name)], {})


def _normal(name: str) -> str:
    return unicodedata.normalize("NFC", " ".join(name.split()))


def create_stored(plan: Plan, predictions: Sequence[Event]) -> Session:
    while True:
        with suppress(NameTakenError):  # by another run that began in the same second
            return Session.create(_new_path(plan.suite.id), plan, predictions)


def _new_path(suite_id: str) -> Path:
    # Letters, marks and numbers of any script. Hindi and Thai write their vowels as marks, which \w leaves out.
    kept = "".join(c if c in "-_" or unicodedata.category(c)[0] in "LMN" else " " for c in suite_id)
    stem = f"{'-'.join(kept.split()).strip('-')[:40] or 'run'}-{datetime.now():%Y%m%d-%H%M%S}"
    with writing_home():
        folder = home_folder("sessions")
    return unused_path(folder, stem, SUFFIX)


def unused_path(folder: Path, stem: str, suffix: str) -> Path:
    """Returns a free path, numbered from 2 if need be."""
    paths = (folder / (f"{stem}-{n}{suffix}" if n > 1 else stem + suffix) for n in count(1))
    return next(path for path in paths if not os.path.lexists(path))


def stored_paths() -> list[Path]:
    """Lists the newest first."""
    paths = filter(Path.is_file, (home() / "sessions").glob(f"*{SUFFIX}"))
    return sorted(paths, key=lambda path: path.stat().st_mtime, reverse=True)


def find_session(name: str | None) -> Path:
    """A file, a stored session by its file's stem or its run's name, or the newest session."""
    if name is None:
        if not (paths := stored_paths()):
            raise SqlJuryError(
                msg("There are no sessions yet."), msg("Try `sqljury demo`, or `sqljury run SUITE -m MODEL`.")
            )
        return paths[0]
    if os.path.lexists(path := _file_named(name)) and not path.is_dir():
        return path
    named = [run.path for run in summaries(stored_paths()) if run.name and run.name == _normal(name)]
    if len(named) > 1:
        hint = msg("Choose one of {runs}.", runs=listed([path.stem for path in named], 10))
        raise SqlJuryError(msg("Several runs are named {name}.", name=name), hint)
    return named[0] if named else path


def _file_named(name: str) -> Path:
    stored = home() / "sessions" / f"{name}{SUFFIX}"
    return stored if os.path.lexists(stored) and not os.path.lexists(name) else Path(name)


def as_argument(path: Path) -> str:
    """The session as a command takes it: a stored one's name, or else its path."""
    name = path.stem if _file_named(path.stem) == path else str(path)
    return name if re.fullmatch(r"[-\w]+", name) else shlex.quote(name)
