"""A folder of CSV and Parquet files, loaded as one table for each."""

import errno
import glob
import os
import unicodedata
from pathlib import Path

import duckdb

from sqljury.core.domain.database import Source
from sqljury.core.engines import duckdb_sandbox as sandbox
from sqljury.core.engines.base import identifier, literal
from sqljury.core.engines.duckdb_sandbox import Connection
from sqljury.core.engines.loaders.csv import load_csv
from sqljury.core.engines.local_files import data_files
from sqljury.core.errors import SqlJuryError


def load_folder(connection: Connection, source: Source, workshop: Path) -> dict[str, list[str]]:
    """Create the tables, and return the title lines that were skipped above each."""
    # Loading keeps the rows' order on any number of threads, and may spill to disk.
    connection.execute(f"RESET threads; SET temp_directory = {literal(str(workshop / 'spill'))}")
    connection.execute(f"SET memory_limit = '{source.limits.memory_mb // 2}MiB'")
    loaded: dict[str, Path] = {}
    titles = {}
    for file in data_files(Path(source.location)):
        name = unicodedata.normalize("NFC", file.stem)  # macOS writes ガ as two characters
        if (other := loaded.setdefault(name.lower(), file)) != file:
            raise SqlJuryError(f"{other} and {file.name} would both be the table {name}.", "Rename one.")
        try:
            if file.suffix.lower() == ".parquet":
                reader = f"read_parquet({literal(glob.escape(str(file)))}, hive_partitioning = false)"
                connection.execute(f"CREATE TABLE {identifier(name)} AS FROM {reader}")
            else:
                titles[name] = load_csv(connection, name, file, source.encoding, workshop)
        except UnicodeDecodeError:
            raise SqlJuryError(f"{file} is too large to be read in its encoding.", "Save it as UTF-8.") from None
        except duckdb.Error as error:
            if os.strerror(errno.ENOSPC) in str(error):
                raise  # no fault of the file's
            cause = sandbox.explain(error)[0].partition("\nPossible ")[0].strip()
            raise SqlJuryError(f"{file} cannot be read: {cause}", "Mend the file, or export it again.") from None
    return titles
