"""Opens a connection to MySQL or MariaDB from a URL, and reads its values exactly."""

import ssl
from collections.abc import Callable, Sequence
from datetime import datetime, time, timedelta
from pathlib import Path
from typing import Any

import pymysql
import sqlalchemy
from pymysql import converters
from pymysql.constants import FIELD_TYPE, FLAG
from pymysql.cursors import Cursor

from sqljury.core.domain.table import Row
from sqljury.core.domain.values import WrittenTime
from sqljury.core.errors import SqlJuryError
from sqljury.core.messages import listed, msg

_CONNECT_SECONDS = 10
# The driver's other options could run SQL, read a file of passwords or let the server fetch files.
_OPTIONS = ("ssl_mode", "ssl_ca", "unix_socket", "charset")
_SSL_MODES = ("DISABLED", "PREFERRED", "REQUIRED", "VERIFY_CA", "VERIFY_IDENTITY")


def open_driver(url: sqlalchemy.URL, password: str) -> "pymysql.Connection[Any]":
    options = {name.replace("-", "_"): values[-1] for name, values in url.normalized_query.items()}
    if unknown := sorted(options.keys() - _OPTIONS):
        message = msg("A MySQL URL has no option {name}.", name=unknown[0])
        raise SqlJuryError(message, msg("Its options are {names}.", names=listed(_OPTIONS, len(_OPTIONS))))
    if not url.database:
        raise SqlJuryError(msg("The URL names no database."), msg("Write it like mysql://user@host/shop."))
    driver = pymysql.connect(
        host=url.host,
        port=url.port or 3306,
        unix_socket=options.get("unix_socket"),
        user=url.username,
        password=password.encode(),  # the driver would encode text as Latin-1
        database=url.database,
        charset="utf8mb4",  # whatever the URL says, since the server converts and this holds every character
        conv=converters.conversions | _READERS,
        autocommit=True,
        local_infile=False,
        connect_timeout=_CONNECT_SECONDS,
        read_timeout=_CONNECT_SECONDS,  # another kind of server may wait for us to speak first
        **_tls(options),
    )
    driver._read_timeout = None  # type: ignore[attr-defined]
    return driver


def _tls(options: dict[str, str]) -> dict[str, Any]:
    authority = options.get("ssl_ca")
    mode = options.get("ssl_mode", "VERIFY_CA" if authority else "PREFERRED").upper()
    if mode not in _SSL_MODES:
        hint = msg("Use one of {names}.", names=listed(_SSL_MODES, len(_SSL_MODES)))
        raise SqlJuryError(msg("There is no ssl_mode {name}.", name=mode), hint)
    if mode in ("DISABLED", "PREFERRED"):
        return {"ssl_disabled": mode == "DISABLED"}
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = mode == "VERIFY_IDENTITY"
    if authority:
        try:
            context.load_verify_locations(Path(authority).expanduser())
        except OSError as error:
            raise SqlJuryError(msg("{file} cannot be read: {cause}", file=authority, cause=str(error))) from None
    elif mode == "REQUIRED":
        context.verify_mode = ssl.CERT_NONE
    else:
        context.load_default_certs()
    return {"ssl": context}


def fetch_rows(cursor: Cursor, count: int) -> Sequence[Row]:
    """Returns the next rows, with BIT values as numbers. Reading one takes its field, which no converter is given."""
    rows = cursor.fetchmany(count)
    fields = cursor._result.fields if rows else []  # type: ignore[attr-defined]
    if all(field.type_code != FIELD_TYPE.BIT for field in fields):
        return rows
    return [tuple(map(_bits_as_number, row, fields)) for row in rows]


def _bits_as_number(value: Any, field: Any) -> Any:
    """The servers send a BIT column as bytes, but some expressions of one, such as COALESCE, as digits."""
    if value is None or field.type_code != FIELD_TYPE.BIT:
        return value
    number = int.from_bytes(value)
    fits = len(value) == (field.length + 7) // 8 and number.bit_length() <= field.length
    return int(value) if value.isdigit() and (field.flags & FLAG.BINARY or not fits) else number


def _or_written(kind: str, read: Callable[[str], object]) -> Callable[[str], object]:
    """Keeps a date that Python lacks, such as 0000-00-00, which the driver would give as plain text."""
    return lambda text: WrittenTime(kind, text) if isinstance(value := read(text), str) else value


def _time(text: str) -> time | timedelta | str:
    """TIME holds both times of day and lengths of time, which may be negative or longer than a day."""
    length = converters.convert_timedelta(text)
    return (datetime.min + length).time() if isinstance(length, timedelta) and length.days == 0 else length


_READERS: dict[Any, Any] = {
    FIELD_TYPE.TIME: _time,
    FIELD_TYPE.DATE: _or_written("date", converters.convert_date),
    FIELD_TYPE.DATETIME: _or_written("timestamp", converters.convert_datetime),
    FIELD_TYPE.TIMESTAMP: _or_written("timestamp", converters.convert_datetime),
}
