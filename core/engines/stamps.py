"""Tells in microseconds whether a local database's files may have changed. A fingerprint tells whether they did."""

import os
from functools import lru_cache
from pathlib import Path

from sqljury.core.domain.database import Source
from sqljury.core.engines.local_files import data_files, named_files, read_script
from sqljury.core.errors import SqlJuryError

Stamp = tuple[object, ...]


def stamp(source: Source) -> Stamp:
    if source.is_url:
        return ()
    own = _stat(source.location)
    try:
        return own, *map(_stat, _companions(source, own))
    except (SqlJuryError, OSError):  # whoever opens it next says why
        return (own,)


@lru_cache(maxsize=1024)
def _companions(source: Source, own: Stamp) -> tuple[str, ...]:
    """The other paths that hold its data. They are looked for again when the source's own stamp changes."""
    path = Path(source.location)
    if path.is_dir():
        return tuple(map(str, data_files(path)))
    if path.suffix.lower() == ".sql":
        named = named_files(read_script(source), path.parent)
        files = {file for files in named.values() for file in files}
        # A new file that matches a pattern shows only in its folder.
        folders = {file.parent for text, files in named.items() for file in files if file != path.parent / text}
        return tuple(map(str, sorted(files | folders)))
    return f"{path.resolve()}-wal", f"{path.resolve()}.wal"


def _stat(path: str) -> Stamp:
    try:
        found = os.stat(path)  # noqa: PTH116 - a Path would take longer than the call
    except OSError:
        return ()
    # Readers of a SQLite file leave an empty log beside it.
    return (found.st_ino, found.st_size, found.st_mtime_ns) if found.st_size or not path.endswith("wal") else ()
