"""A script or a folder of data files, built once into a database file that is named for its content."""

import json
import re
import shutil
from pathlib import Path

from msgspec.structs import replace

from sqljury.core.domain.database import Limits, Source
from sqljury.core.domain.record import digest_of
from sqljury.core.engines.local_files import LocalKind, content_digest, kind_of, read_script
from sqljury.core.errors import SqlJuryError
from sqljury.core.files.home import home_folder
from sqljury.core.messages import joined, msg
from sqljury.core.workers.guard import Fatal, guarded

BUILD_SECONDS = 600.0
_BUILD_MEMORY_MB = 4096
_RECIPE = 9  # raise this when the same files would be built differently
_TITLES = "titles.json"
_CLOCK = re.compile(r"\b(?:now|today|age|ago)\W*\(|'now'|current_|localtime|transaction_timestamp", re.I)


def built_database(source: Source) -> Path:
    # Another clock builds a script again only if the script reads it. The start of a run never does.
    has_clock = source.clock and kind_of(Path(source.location)) is LocalKind.SCRIPT
    reads_clock = has_clock and _CLOCK.search(read_script(source))
    key = digest_of([_RECIPE, content_digest(source), source.clock if reads_clock else None, source.timezone])
    target = home_folder("databases") / f"{key}.db"
    if target.exists():
        return target
    from filelock import FileLock

    from sqljury.core.workers.pool import Pool

    with FileLock(target.with_suffix(".lock")):
        if not target.exists():
            workshop = target.with_suffix(".building")
            limits = Limits(BUILD_SECONDS, memory_mb=max(_BUILD_MEMORY_MB, source.limits.memory_mb))
            try:
                with Pool(1) as pool:
                    pool.submit(_build, source, workshop / "db.duckdb", limits).result()
                (workshop / _TITLES).replace(target.with_suffix(".json"))
                (workshop / "db.duckdb").replace(target)
            finally:
                shutil.rmtree(workshop, ignore_errors=True)
    return target


def skipped_titles(source: Source) -> dict[str, list[str]]:
    """The lines above the header of each CSV table in a folder."""
    if source.is_url or not Path(source.location).is_dir():
        return {}
    notes = built_database(source).with_suffix(".json")
    return dict(json.loads(notes.read_bytes())) if notes.exists() else {}


def _build(source: Source, target: Path, limits: Limits) -> None:
    import duckdb

    from sqljury.core.engines import duckdb_sandbox
    from sqljury.core.engines.loaders.folder import load_folder

    shutil.rmtree(target.parent, ignore_errors=True)  # left by a try, or a whole build, that was killed
    target.parent.mkdir()
    titles = {}
    source = replace(source, limits=limits)
    try:
        with guarded("build", limits):
            if Path(source.location).is_dir():
                with duckdb_sandbox.new_instance(source, str(target)) as connection:
                    titles = load_folder(connection, source, target.parent)
                    connection.execute("CHECKPOINT")
            else:
                _build_script(source, target)
        target.with_name(_TITLES).write_text(json.dumps(titles), "utf-8")
    except Fatal as fatal:
        hint = msg("Load it into a database file yourself, and name that file.")
        raise SqlJuryError(
            msg("{location} could not be loaded. {cause}", location=source.location, cause=fatal.failure.message), hint
        ) from None
    except duckdb.Error as error:
        message = msg(
            "{location} could not be loaded: {error}", location=source.location, error=duckdb_sandbox.explain(error)[0]
        )
        raise SqlJuryError(message, msg("Check that there is room in {parent}.", parent=target.parent.parent)) from None


def _build_script(source: Source, target: Path) -> None:
    """Run the script on DuckDB, or on SQLite if only SQLite understands it."""
    from sqljury.core.engines.duckdb_sandbox import new_instance
    from sqljury.core.engines.loaders.script import ScriptError, load_script, load_sqlite_script, refuse_dump

    script = read_script(source)
    if "\\" in script:  # a dump that DuckDB can run would still have its escapes misread
        refuse_dump(script, source.location)
    try:
        with new_instance(source, str(target)) as connection:
            load_script(connection, source)
            connection.execute("CHECKPOINT")
    except ScriptError as on_duckdb:
        refuse_dump(script, source.location)
        if on_duckdb.bad_data:  # SQLite would take 'abc' for an integer, and hide the mistake
            raise
        target.unlink()
        try:
            load_sqlite_script(script, source, target)
        except ScriptError as on_sqlite:
            if on_sqlite.line <= on_duckdb.line:
                raise on_duckdb from None
            # The engine that got further is most likely the one that the script was written for.
            other = msg("As DuckDB's, it fails on line {line}: {cause}", line=on_duckdb.line, cause=on_duckdb.cause)
            raise SqlJuryError(on_sqlite.words, joined("\n", [on_sqlite.hint_words, other])) from None
