"""A folder of CSV and Parquet files, loaded as one table for each. Below a header, only empty rows are left out."""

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
from sqljury.core.engines.loaders.csv_layout import layout_of
from sqljury.core.engines.loaders.csv_types import typed
from sqljury.core.engines.local_files import data_files
from sqljury.core.errors import SqlJuryError
from sqljury.core.files.text import MAX_BYTES, read_text
from sqljury.core.messages import Words, msg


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
            raise SqlJuryError(
                msg("{other} and {file} would both be the table {name}.", other=other, file=file.name, name=name),
                msg("Rename one."),
            )
        try:
            if file.suffix.lower() == ".parquet":
                reader = f"read_parquet({literal(glob.escape(str(file)))}, hive_partitioning = false)"
                connection.execute(f"CREATE TABLE {identifier(name)} AS FROM {reader}")
            else:
                titles[name] = load_csv(connection, name, file, source.encoding, workshop)
        except UnicodeDecodeError:
            raise SqlJuryError(
                msg("{file} is too large to be read in its encoding.", file=file), msg("Save it as UTF-8.")
            ) from None
        except duckdb.Error as error:
            if os.strerror(errno.ENOSPC) in str(error):
                raise  # no fault of the file's
            cause = sandbox.explain(error)[0].partition("\nPossible ")[0].strip()
            raise SqlJuryError(
                msg("{file} cannot be read: {cause}", file=file, cause=cause), msg("Mend the file, or export it again.")
            ) from None
    return titles


def load_csv(connection: Connection, table: str, file: Path, encoding: str | None, workshop: Path) -> list[str]:
    """Create the table, and return the title lines that were skipped above its header."""
    utf8 = file
    if file.stat().st_size <= MAX_BYTES:  # a larger file must be UTF-8, and is read where it is
        utf8 = workshop / "decoded.csv"
        utf8.write_text(read_text(file, encoding), "utf-8", newline="")
    delimiter, above, names = layout_of(connection, utf8, file)
    fields = [f"column{number}" for number in range(len(names))]
    connection.execute(
        f"""CREATE OR REPLACE TEMP TABLE cells AS FROM read_csv({literal(glob.escape(str(utf8)))},
          auto_detect = false, header = false, hive_partitioning = false, quote = '"', escape = '"',
          delim = {literal(delimiter)}, skip = {len(above) + 1}, store_rejects = true,
          columns = {{{", ".join(f"{field}: 'VARCHAR'" for field in fields)}}})
        WHERE CASE WHEN trim(column0) <> '' THEN true ELSE trim(concat({", ".join(fields)})) <> '' END"""
    )
    _refuse_broken_rows(connection, file)
    columns = [
        f"{typed(connection, field, delimiter, _column_of(file, name or field))} AS {identifier(name or field)}"
        for field, name in zip(fields, names, strict=True)
        if name or connection.execute(f"FROM temp.cells WHERE trim({field}) <> '' LIMIT 1").fetchall()
    ]
    connection.execute(f"CREATE TABLE {identifier(table)} AS SELECT {', '.join(columns)} FROM temp.cells")
    connection.execute("DROP TABLE temp.cells")
    return [" ".join(filter(None, row)) for row in above if any(row)]


def _column_of(file: Path, name: str) -> Words:
    return msg("{file}, column {name}", file=file, name=name)


def _refuse_broken_rows(connection: Connection, file: Path) -> None:
    """Of the lines that DuckDB set aside, only those of nothing but spaces and delimiters may be left out."""
    first_broken = r"""SELECT line, error_message FROM temp.reject_errors
        WHERE NOT regexp_full_match(csv_line, '[\s　,;|]*') ORDER BY line LIMIT 1"""
    if broken := connection.execute(first_broken).fetchone():
        hint = msg("Give the row as many cells as the header, with its quotes closed, or remove it if it is a note.")
        raise SqlJuryError(msg("{file}, row {row}: {broken}", file=file, row=broken[0], broken=broken[1]), hint)
    connection.execute("DROP TABLE temp.reject_errors; DROP TABLE temp.reject_scans")
