"""A script or a folder of data files, built once into a DuckDB file that is named for its content."""

import re
import shutil
from pathlib import Path

from sqljury.core.domain.database import Limits, Source
from sqljury.core.domain.record import digest_of
from sqljury.core.engines.guard import Fatal, guarded
from sqljury.core.engines.local_files import Kind, content_digest, kind_of, read_script
from sqljury.core.errors import SqlJuryError
from sqljury.core.home import home_folder

BUILD_SECONDS = 600.0
_BUILD_MEMORY_MB = 4096
_RECIPE = 7  # raise this when the same files would be built differently
_CLOCK = re.compile(r"\b(?:now|today|age|ago)\W*\(|current_|localtime|transaction_timestamp", re.I)


def built_database(source: Source) -> Path:
    # Another clock builds a script again only if the script reads it. The start of a run never does.
    reads_clock = source.clock and kind_of(Path(source.location)) is Kind.SCRIPT and _CLOCK.search(read_script(source))
    key = digest_of([_RECIPE, content_digest(source), source.clock if reads_clock else None, source.timezone])
    target = home_folder("databases") / f"{key}.duckdb"
    if target.exists():
        return target
    from filelock import FileLock

    from sqljury.core.engines.pool import Pool

    with FileLock(target.with_suffix(".lock")):
        if not target.exists():
            workshop = target.with_suffix(".building")
            limits = Limits(BUILD_SECONDS, memory_mb=max(_BUILD_MEMORY_MB, source.limits.memory_mb))
            try:
                with Pool(1) as pool:
                    pool.submit(_build, source, workshop / "db.duckdb", limits).result()
                (workshop / "db.duckdb").replace(target)
            finally:
                shutil.rmtree(workshop, ignore_errors=True)
    return target


def _build(source: Source, target: Path, limits: Limits) -> None:
    import duckdb
    from msgspec.structs import replace

    from sqljury.core.engines import duckdb_sandbox
    from sqljury.core.engines.folder_loader import load_folder
    from sqljury.core.engines.script_loader import load_script

    shutil.rmtree(target.parent, ignore_errors=True)  # left by a try, or a whole build, that was killed
    target.parent.mkdir()
    load = load_folder if Path(source.location).is_dir() else load_script
    source = replace(source, limits=limits)
    try:
        with guarded("build", limits), duckdb_sandbox.new_instance(source, str(target)) as connection:
            load(connection, source, target.parent)
            connection.execute("CHECKPOINT")
    except Fatal as fatal:
        raise SqlJuryError(
            f"{source.location} could not be loaded. {fatal.failure.message}",
            "Load it into a DuckDB file yourself, and name that file.",
        ) from None
    except duckdb.Error as error:
        raise SqlJuryError(
            f"{source.location} could not be loaded: {duckdb_sandbox.explain(error)[0]}",
            f"Check that there is room in {target.parent.parent}.",
        ) from None
