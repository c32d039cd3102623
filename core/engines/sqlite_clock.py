"""SQLite's date functions and random(), made to give the same answer on every run and machine."""

import random
import re
import sqlite3
from datetime import UTC, datetime
from functools import lru_cache, partial
from typing import Any
from zoneinfo import ZoneInfo

_FUNCTIONS = ("date", "time", "datetime", "julianday", "unixepoch", "strftime")
_KEYWORDS = {"current_date": "date", "current_time": "time", "current_timestamp": "datetime"}
_VARYING_WORDS = ("now", "current_", "localtime", "utc", "random")
# date() and strftime('%Y') mean now as well.
_WITHOUT_A_TIME = re.compile(r"\((?:\s*|\s*['\"][^'\"]*%[^'\"]*['\"]\s*)\)")


def needs_pinning(sql: str) -> bool:
    text = sql.lower()
    return any(map(text.__contains__, _VARYING_WORDS)) or _WITHOUT_A_TIME.search(text) is not None


def restart_random(connection: sqlite3.Connection) -> None:
    numbers = random.Random(0)
    connection.create_function("random", 0, lambda: numbers.getrandbits(64) - 2**63)


def pin(connection: sqlite3.Connection, clock: datetime | None, zone: ZoneInfo) -> None:
    """As in SQLite itself, 'now' is in UTC and the 'localtime' modifier moves it to the zone."""
    now = _text(clock.astimezone(UTC)) if clock else "now"
    for name in _FUNCTIONS:
        connection.create_function(name, -1, partial(_call, name, now, zone), deterministic=True)
    for keyword, name in _KEYWORDS.items():
        connection.create_function(keyword, 0, partial(_call, name, now, zone), deterministic=True)


def _call(name: str, now: str, zone: ZoneInfo, *arguments: Any) -> Any:
    pattern, rest = (arguments[:1], arguments[1:]) if name == "strftime" else ((), arguments)
    moment = [now if not rest or _word(rest[0]) == "now" else rest[0]]
    for modifier in rest[1:]:
        if _word(modifier) in ("localtime", "utc"):
            so_far = _built_in("strftime", "%Y-%m-%d %H:%M:%f", *moment)
            if so_far is None:
                return None
            start, end = (UTC, zone) if _word(modifier) == "localtime" else (zone, UTC)
            moment = [_text(datetime.fromisoformat(so_far).replace(tzinfo=start).astimezone(end))]
        else:
            moment.append(modifier)
    return _built_in(name, *pattern, *moment)


def _built_in(name: str, *arguments: Any) -> Any:
    return _plain().execute(f"SELECT {name}({','.join('?' * len(arguments))})", arguments).fetchone()[0]


@lru_cache(maxsize=1)
def _plain() -> sqlite3.Connection:
    return sqlite3.connect(":memory:", check_same_thread=False)


def _word(value: object) -> str:
    return value.lower() if isinstance(value, str) else ""


def _text(moment: datetime) -> str:
    return moment.replace(tzinfo=None).isoformat(" ", "milliseconds")
