"""A CSV file as people save it, loaded as a table."""

from pathlib import Path

from sqljury.core.engines.base import identifier, literal
from sqljury.core.engines.duckdb_sandbox import Connection
from sqljury.core.text_file import read_text


def load_csv(connection: Connection, table: str, file: Path, encoding: str | None, workshop: Path) -> None:
    decoded = workshop / "decoded.csv"
    decoded.write_text(read_text(file, encoding), "utf-8", newline="")
    connection.execute(f"CREATE TABLE {identifier(table)} AS FROM read_csv({literal(str(decoded))})")
