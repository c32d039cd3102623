"""sqljury.judge and sqljury.Judge, with their workers already started."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import duckdb
from measure import Figure, against

import sqljury

_ROWS = "FROM range(100000) t(i)"
_KEYS = "i, 'name ' || i % 5000 AS name, DATE '2020-01-01' + (i % 1000)::INTEGER AS day, i % 7 AS kind"
_PAIRS = {
    "one row": ("SELECT 1", "SELECT 1.0"),
    "100,000 × 6, unordered, rounding and percent": (
        f"SELECT {_KEYS}, i / 7 AS amount, (i % 1000) / (i % 13 + 1000) AS rate {_ROWS}",
        f"SELECT {_KEYS}, round(i / 7, 2) AS amount, round(100 * (i % 1000) / (i % 13 + 1000), 1) {_ROWS} ORDER BY 4",
    ),
    "200 columns, reversed and renamed": (
        f"SELECT {', '.join(f'i * {n} AS g{n}' for n in range(200))} FROM range(50) t(i)",
        f"SELECT {', '.join(f'{n} * i AS a{n}' for n in reversed(range(200)))} FROM range(50) t(i)",
    ),
}


def judging(folder: Path, spider: Path | None) -> Iterator[Figure]:
    (folder / "empty.sql").write_text("CREATE TABLE unused (n INTEGER)")
    sqljury.judge("SELECT 0", "SELECT 0", folder / "empty.sql")
    connection = duckdb.connect(config={"threads": 1})
    for name, queries in _PAIRS.items():
        turns = iter(range(100))

        def judged(queries: tuple[str, str] = queries, turns: Iterator[int] = turns) -> None:
            # A new comment each time, so that no result is remembered.
            comment = f" -- {next(turns)}"
            assert sqljury.judge(queries[0] + comment, queries[1] + comment, folder / "empty.sql")

        def exactly(queries: tuple[str, str] = queries) -> bool:
            return dict.__eq__(*(Counter(connection.execute(sql).fetchall()) for sql in queries))

        yield against(f"`sqljury.judge`: {name}", judged, "fetching both and testing equality", exactly)
    with sqljury.Judge(folder / "empty.sql") as judge:
        numbers = iter(range(10**6))

        def many() -> None:
            assert all(judge.many((f"SELECT {n}", f"SELECT {n}.0") for n in islice(numbers, 200)))

        def fetched() -> None:
            for n in range(400):
                connection.execute(f"SELECT {n}").fetchall()

        many()
        yield against("`Judge.many`: 200 pairs of one row", many, "fetching both", fetched)
