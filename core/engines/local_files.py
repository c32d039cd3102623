"""What kind of database a path is, which files hold its data, and whether those have changed."""

import glob
import hashlib
import os
import re
import time
from enum import Enum, auto
from functools import lru_cache
from pathlib import Path

from sqljury.core.domain.database import Source
from sqljury.core.domain.record import digest_of
from sqljury.core.errors import SqlJuryError
from sqljury.core.files.text import is_utf_8, read_bytes, read_text
from sqljury.core.messages import Words, msg

_HASHED_WHOLE_BYTES = 128 << 20
_HEAD_BYTES = 1 << 20
_TICK_NS = 50 * 10**6
_COARSE_TICK_NS = 2 * 10**9  # where times are whole seconds, as on FAT
DATA_SUFFIXES = (".csv", ".tsv", ".parquet")
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_WORKBOOK_HINT = msg("Workbooks are not read as tables. Save each sheet as a CSV file.")
_BETWEEN_QUOTES = re.compile(r"""['"]([^'"\n\0]{1,400})(?=['"])""")
_PATTERN = re.compile(r"[*?\[].*\.[A-Za-z]|\w/.*\*")
KINDS = msg("A database is a DuckDB or SQLite file, a .sql script, a folder of CSV or Parquet files, or a URL.")


class LocalKind(Enum):
    SQLITE = auto()
    DUCKDB = auto()
    SCRIPT = auto()
    FOLDER = auto()


def kind_of(path: Path) -> LocalKind:
    if path.is_dir():
        return LocalKind.FOLDER
    if not path.is_file():
        raise SqlJuryError(
            msg("The database {path} does not exist.", path=path), msg("Correct the path, or put the file back.")
        )
    with path.open("rb") as file:
        head = file.read(16)
    if head == b"SQLite format 3\0":
        return LocalKind.SQLITE
    if head[8:12] == b"DUCK":
        return LocalKind.DUCKDB
    if path.suffix.lower() == ".sql":
        return LocalKind.SCRIPT
    if path.suffix.lower() in DATA_SUFFIXES:
        raise SqlJuryError(
            msg("{path} is one table, not a database.", path=path), msg("Name the folder that holds it.")
        )
    if path.suffix.lower() in WORKBOOKS:
        raise SqlJuryError(
            msg("{path} is a workbook, not a database.", path=path),
            msg("{workbook_hint} Then name their folder.", workbook_hint=_WORKBOOK_HINT),
        )
    raise SqlJuryError(
        msg("{path} is damaged, or is not a database.", path=path) if head else msg("{path} is empty.", path=path),
        KINDS,
    )


def data_files(folder: Path) -> list[Path]:
    """A folder's tables."""
    files = _files(folder, DATA_SUFFIXES)
    if not files:
        hint = _WORKBOOK_HINT if _files(folder, WORKBOOKS) else KINDS
        raise SqlJuryError(msg("The folder {folder} holds no CSV or Parquet file.", folder=folder), hint)
    for file in files:
        if not _inside(file, folder):
            raise SqlJuryError(
                msg("{file} is a link that leads out of its folder.", file=file), msg("Copy the file there.")
            )
    return files


def unread_workbooks(source: Source) -> list[Words]:
    """A note on each workbook in a data folder, unless a table has its name already."""
    folder = Path(source.location)
    if source.is_url or not folder.is_dir():
        return []
    tables = {file.stem for file in _files(folder, DATA_SUFFIXES)}
    return [
        msg("{file} is left out. {workbook_hint}", file=file, workbook_hint=_WORKBOOK_HINT)
        for file in _files(folder, WORKBOOKS)
        if file.stem not in tables
    ]


def named_files(script: str, folder: Path) -> dict[str, list[Path]]:
    """The files in `folder` that each quoted path or pattern in a script stands for.

    The script is allowed to read these and no others, so a digest of them covers all that it can read.
    """
    starts = {*os.listdir(folder), "."}  # noqa: PTH208 - names, not paths
    named = {}
    for text in set(_BETWEEN_QUOTES.findall(script)):
        is_pattern = _PATTERN.search(text)
        if not (is_pattern or text.partition("/")[0] in starts or text.startswith(str(folder))):
            continue
        if not Path(os.path.normpath(folder / text)).is_relative_to(folder):
            continue
        names = glob.glob(text, root_dir=folder, recursive=True) if is_pattern else []  # noqa: PTH207
        files = [folder / name for name in sorted({text, *names})]
        # os.path, unlike Path, takes a name that is too long as a name that is not there.
        if files := [file for file in files if os.path.isfile(file) and _inside(file, folder)]:  # noqa: PTH113
            named[text] = files
    return named


def read_script(source: Source) -> str:
    return read_text(Path(source.location), source.encoding)


def content_digest(source: Source) -> str:
    path = Path(source.location)
    kind = kind_of(path)
    if kind is LocalKind.FOLDER:
        files = {file.name: file for file in data_files(path)}
        texts = (read_bytes(file) for file in files.values() if file.suffix.lower() != ".parquet")
        # An encoding that no file needs leaves the data as it is.
        is_needed = source.encoding and not all(map(is_utf_8, texts))
        return digest_of([source.encoding if is_needed else None, _digests(files)])
    if kind is LocalKind.SCRIPT:
        script = read_script(source)
        named = named_files(script, path.parent).values()
        files = {str(file.relative_to(path.parent)): file for files in named for file in files}
        return digest_of([script, _digests(files)])
    log = Path(f"{path.resolve()}{'-wal' if kind is LocalKind.SQLITE else '.wal'}")
    return digest_of(_digests({"data": path} | ({"log": log} if log.exists() and log.stat().st_size else {})))


def _files(folder: Path, suffixes: tuple[str, ...]) -> list[Path]:
    """Lists the files with these suffixes, without hidden ones and Excel's lock files."""
    named = (file for file in sorted(folder.iterdir()) if file.suffix.lower() in suffixes)
    return [file for file in named if not file.name.startswith((".", "~$")) and file.is_file()]


def _digests(files: dict[str, Path]) -> dict[str, str]:
    """Digests each file, or a large one's head, size and time: a copy may then differ, and an edit always does."""
    stats = {name: file.stat() for name, file in files.items()}
    whole = sum(stat.st_size for stat in stats.values()) <= _HASHED_WHOLE_BYTES
    digests = {}
    for name, stat in stats.items():
        with files[name].open("rb") as file:
            if whole or stat.st_size <= _HEAD_BYTES:
                digests[name] = hashlib.file_digest(file, "sha256").hexdigest()
            else:
                head = hashlib.sha256(file.read(_HEAD_BYTES)).hexdigest()
                digests[name] = f"{head} {stat.st_size} {stat.st_mtime_ns}"
    return digests


def _inside(file: Path, folder: Path) -> bool:
    return file.resolve().is_relative_to(folder.resolve())


FileState = tuple[tuple[int, ...], ...]


def file_state(source: Source) -> FileState:
    """Returns, in microseconds, what shows that the files may have changed. Their digest shows whether they did."""
    if source.is_url:
        return ()
    own = _stat(source.location)
    try:
        return own, *map(_stat, _companions(source, own))
    except (SqlJuryError, OSError):  # whoever opens it next says why
        return (own,)


def has_settled(state: FileState) -> bool:
    """Whether any further write will change the state. One in the same tick of the file system's clock may not."""
    times = [one for stat in state for one in stat[2:]]
    return bool(times) and all(time.time_ns() - one > (_TICK_NS if one % 10**9 else _COARSE_TICK_NS) for one in times)


@lru_cache(maxsize=1024)
def _companions(source: Source, own: tuple[int, ...]) -> tuple[str, ...]:
    """Returns the other paths that hold its data. They are looked for again when its own state changes."""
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


def _stat(path: str) -> tuple[int, ...]:
    try:
        found = os.stat(path)  # noqa: PTH116 - a Path would take longer than the call
    except OSError:
        return ()
    if path.endswith("wal"):  # readers of a SQLite file leave an empty log beside it, and may set a log's owner
        return (found.st_ino, found.st_size, found.st_mtime_ns) if found.st_size else ()
    return found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns  # a copy can keep the first three
