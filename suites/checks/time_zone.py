"""Finds the time zone that a database's timestamps were written in, and the golds that the suite's own zone changes."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize
from zoneinfo import ZoneInfo, available_timezones

from msgspec.structs import replace
from sqlglot import exp

from sqljury.core.compare.result import Result
from sqljury.core.domain.database import Database, TableInfo
from sqljury.core.domain.table import Table
from sqljury.core.engines.local_files import LocalKind, data_files, kind_of
from sqljury.core.messages import listed, msg, plural
from sqljury.core.sql.lineage import Lineage
from sqljury.core.sql.parse import parse
from sqljury.core.tasks.sql.results import QueryRunner
from sqljury.suites.checks.first_rows import FIRST_ROWS, FirstRows, first_rows
from sqljury.suites.checks.gold import Finding, Gold

_FIRST_TABLES = 100  # past these, a check reads only the tables that a gold names
_BYTES_AT_EACH_END = 1 << 16
_LEAST_FIT = 0.9  # of the timestamps with an offset, for one zone to be theirs
_LEAST_WITH_OFFSET = 0.2  # among timestamps that are otherwise in UTC
# "2024-01-05 10:00-12:00" is two times of day, so a minus needs the seconds or a T before it.
_STAMP = re.compile(
    r"(\d{4})[-/](\d\d?)[-/](\d\d?)(?:T| (?![\d:]{4,5}-))(\d\d?):(\d\d)(?::\d\d(?:\.\d+)?)?"
    r" ?(Z|UTC|[-+]\d\d(?::?\d\d)?)"
)
# Many zones share an offset. These are named first.
_LIKELIEST = (
    *("Asia/Tokyo", "Asia/Shanghai", "Asia/Kolkata", "Asia/Bangkok", "Asia/Dubai", "Australia/Sydney"),
    *("Europe/London", "Europe/Berlin", "Europe/Athens", "Europe/Moscow", "Pacific/Auckland", "America/Sao_Paulo"),
    *("America/New_York", "America/Chicago", "America/Denver", "America/Los_Angeles"),
)


class DataZone(NamedTuple):
    """The zone whose offsets the data's timestamps carry."""

    name: str
    offset: str  # such as +09:00
    columns: tuple[str, ...]  # as table.column
    stamps: tuple[datetime, ...]

    def agrees_with(self, zone: str) -> bool:
        return _fits(zone, self.stamps)


def is_zone(name: str) -> bool:
    with suppress(KeyError, ValueError, OSError):
        return bool(ZoneInfo(name))
    return False


def machine_zone() -> str:
    """Returns the name of this machine's zone, or else of one with its offsets."""
    linked = os.path.realpath("/etc/localtime").partition("zoneinfo/")[2]
    if is_zone(name := os.environ.get("TZ", "").lstrip(":") or linked):
        return name.removeprefix("Etc/") if name.endswith("UTC") else name
    seasons = [datetime(datetime.now().astimezone().year, month, 15).astimezone() for month in (1, 7)]
    return next((zone for zone in ("UTC", *_LIKELIEST) if _fits(zone, seasons)), "UTC")


def is_zoned(type_name: str) -> bool:
    return bool(re.match(r"timestamp(tz|_[l]?tz|.* with time zone)", type_name, re.IGNORECASE))


def data_zone(database: Database, rows: dict[TableInfo, FirstRows]) -> DataZone | None:
    """Returns the one zone that fits the offsets in the data. UTC says nothing of where a business's day begins."""
    columns: list[str] = []
    stamps: list[datetime] = []
    for names, text in _texts(database, rows):
        found = list(_stamps(text))
        if (local := [one for one in found if one.utcoffset()]) and len(local) >= _LEAST_WITH_OFFSET * len(found):
            columns += names
            stamps += local[:: 1 + len(local) // FIRST_ROWS]
    if not stamps:
        return None
    stamps = stamps[:: 1 + len(stamps) // FIRST_ROWS]
    if (zone := next((one for one in _zones() if _fits(one, stamps)), None)) is None:
        return None
    offsets = [stamp.isoformat()[-6:] for stamp in stamps]
    return DataZone(zone, max(sorted(set(offsets)), key=offsets.count), tuple(columns), tuple(stamps))


def local_data_zone(database: Database, golds: Sequence[str]) -> DataZone | None:
    """In a worker: the zone of a local database's timestamps. A server is sent no query."""
    if database.source.is_url:
        return None
    results, schema = QueryRunner(database), database.schema
    tables = list(schema.tables[:_FIRST_TABLES])
    if others := schema.tables[_FIRST_TABLES:]:
        trees = filter(None, (parse(sql, schema.dialect) for sql in golds))
        named = {name for tree in trees for name in Lineage(tree, schema).tables_read()}
        tables += [table for table in others if table.name.lower() in named]
    return data_zone(database, {table: first_rows(table, results) for table in tables})


def changed_by_zone(golds: Sequence[str], database: Database, zone: DataZone) -> list[str]:
    """In a worker: the golds that give another result in the data's zone."""
    own = QueryRunner(database)
    if database.schema.dialect == "sqlite":
        ran = [found for sql in golds if isinstance(found := own.get(sql), Result)]
        changed = [found.sql for found in ran if _reads_utc(Gold(found, own), zone)]
    else:
        other = QueryRunner(replace(database, source=replace(database.source, timezone=zone.name)))
        changed = [sql for sql in golds if _differ(own.run(sql), other.run(sql))]
    # A gold that differs from itself, as one that reads the clock does, shows nothing about the zone.
    return [sql for sql in changed if _is_steady(sql, own)]


def zone_finding(zone: DataZone, database: Database, ids: Sequence[str], line: int) -> Finding:
    """Returns the finding that the suite counts days in another zone. `ids` are the questions that this changes."""
    own = database.source.timezone
    facts = {"columns": listed(zone.columns), "offset": zone.offset, "zone": zone.name, "own": own}
    if database.schema.dialect == "sqlite":
        cause = msg("The times in {columns} end in {offset}, but SQLite's date functions move them to UTC.", **facts)
        fix = msg("Set `timezone: {zone}` in the suite, and write date(column, 'localtime') in the golds.", **facts)
    else:
        cause = msg("The times in {columns} end in {offset}, but the suite counts days in {own}.", **facts)
        fix = msg(
            "Set `timezone: {zone}` in the suite. If a question does mean {own}, say so in it,"
            " and write AT TIME ZONE '{own}' in its gold.",
            **facts,
        )
    effect = plural(
        len(ids),
        "In {zone}, {count} question's gold gives another result: {ids}.",
        "In {zone}, the golds of {count} questions give other results: {ids}.",
        zone=zone.name,
        ids=listed(ids, 30),
    )
    both = msg("{cause} {effect}", cause=cause, effect=effect if ids else msg("No gold changes with it so far."))
    return Finding("time zone", both, fix, line=line, is_advice=not ids)


def _reads_utc(gold: Gold, zone: DataZone) -> bool:
    """Whether SQLite's date functions, which move a time with an offset to UTC in any suite, change the result."""
    if not gold.result.lineage:
        return False
    tree = gold.result.lineage.tree.copy()
    for column, twin in list(zip(gold.nodes(exp.Column), tree.find_all(exp.Column), strict=True)):
        if str(gold.stored(column)) in zone.columns and _is_read_as_date(column, gold):
            offset = exp.Literal.string(zone.offset)
            twin.replace(exp.Anonymous(this="REPLACE", expressions=[twin.copy(), offset, exp.Literal.string("")]))
    as_written = gold.run(tree)
    return as_written is not None and _differ(gold.result.table, as_written.table)


def _is_read_as_date(column: exp.Column, gold: Gold) -> bool:
    call = column.parent
    if isinstance(call, exp.TsOrDsToTimestamp):  # which sqlglot puts inside strftime()
        call = call.parent
    if call is None or not gold.text(call).lower().startswith(("date(", "datetime(", "time(", "strftime(")):
        return False
    modifiers = " ".join(literal.name.lower() for literal in call.find_all(exp.Literal))
    moves_it = "hour" in modifiers or "minute" in modifiers or "utc" in modifiers
    return not moves_it and ("localtime" not in modifiers or gold.database.source.timezone == "UTC")


def _is_steady(sql: str, results: QueryRunner) -> bool:
    again = results.afresh(sql)
    return isinstance(again, Result) and not _differ(results.run(sql), again.table)


def _differ(one: object, other: object) -> bool:
    # Times with a zone are equal when they are the same moment. NaN equals nothing, so the text is compared too.
    if not isinstance(one, Table) or not isinstance(other, Table):
        return False
    return one.rows != other.rows and sorted(map(repr, one.rows)) != sorted(map(repr, other.rows))


def _texts(database: Database, rows: dict[TableInfo, FirstRows]) -> Iterator[tuple[list[str], str]]:
    """Yields text that may hold timestamps, with the columns that it is of."""
    zoned = {}
    for table in database.schema.tables:
        if names := [f"{table.name}.{column.name}" for column in table.columns if is_zoned(column.type)]:
            zoned[table.name] = names
        for name, values in rows.get(table, {}).items():
            texts = [value for value in values if isinstance(value, str) and value]
            if texts and _STAMP.fullmatch(texts[0]):
                yield [f"{table.name}.{name}"], "\n".join(texts)
    # Loading keeps the moment and loses the offset, so it is read from the files themselves.
    path = Path(database.source.location)
    kind = kind_of(path) if zoned and not database.source.is_url else None
    if kind is LocalKind.SCRIPT:
        yield [name for names in zoned.values() for name in names], _ends_of(path)
    for file in data_files(path) if kind is LocalKind.FOLDER else ():
        if names := zoned.get(normalize("NFC", file.stem), []):
            yield names, _ends_of(file)


def _ends_of(path: Path) -> str:
    """Returns the digits and signs at both ends of a file, which every encoding writes as ASCII does, or pads."""
    with path.open("rb") as file:
        head = file.read(_BYTES_AT_EACH_END)
        file.seek(max(len(head), path.stat().st_size - _BYTES_AT_EACH_END))
        return (head + b"\n" + file.read()).replace(b"\0", b"").decode("latin-1")


def _stamps(text: str) -> Iterator[datetime]:
    for year, month, day, hour, minute, offset in _STAMP.findall(text):
        with suppress(ValueError):
            if 1 < int(year) < 9999:  # the ends stand for "never", and overflow in another zone
                written = f"{year}-{month:0>2}-{day:0>2}T{hour:0>2}:{minute}{offset}"
                yield datetime.fromisoformat(written.replace("UTC", "Z"))


def _zones() -> Iterator[str]:
    yield from (machine_zone(), *_LIKELIEST)
    yield from sorted(available_timezones(), key=lambda name: (not name.startswith("Etc/"), name))


def _fits(name: str, stamps: Sequence[datetime]) -> bool:
    zone = ZoneInfo(name)
    return sum(stamp.astimezone(zone).utcoffset() == stamp.utcoffset() for stamp in stamps) >= _LEAST_FIT * len(stamps)
