"""Made-up suites and answers of any size, the same on every run."""

import json
import random
import sqlite3
from contextlib import closing
from pathlib import Path

_GOLDS = (
    "SELECT count(*) FROM sales WHERE amount > {n}",
    "SELECT region, sum(amount) AS revenue FROM sales JOIN shops ON shop = shops.id WHERE day > {n} GROUP BY region",
    "SELECT name FROM shops WHERE staff < {n} ORDER BY staff DESC, id LIMIT 5",
    "SELECT shop, avg(amount) AS mean FROM sales WHERE day < {n} GROUP BY shop HAVING count(*) > 1",
)
# Right, right but lenient, wrong, and broken, in about the shares that published answers have.
_REWRITES = (
    *[("", "")] * 3,
    *[("SELECT", "select /* {model} */")] * 11,
    ("SELECT region, sum(amount) AS revenue", "SELECT sum(amount), region"),
    ("avg(amount)", "round(avg(amount), 2)"),
    ("WHERE", "WHERE {model} + shops.id % 7 > 2 AND"),
    (" {n}", " {n} + 40 + {model}"),
    (" {n}", " {n} / 2"),
    ("FROM", "FROM nowhere,"),
)


def write_workload(folder: Path, cases: int, models: int) -> tuple[Path, list[Path]]:
    """A suite, and a file of predictions for each model."""
    folder.mkdir(parents=True)
    chance = random.Random(0)
    with closing(sqlite3.connect(folder / "shops.sqlite")) as database, database:
        database.execute("CREATE TABLE shops (id INTEGER PRIMARY KEY, name TEXT, region TEXT, staff INTEGER)")
        database.execute("CREATE TABLE sales (shop INTEGER REFERENCES shops, day INTEGER, amount REAL)")
        shops = [(n, f"shop {n}", f"region {n % 6}", chance.randrange(400)) for n in range(20)]
        database.executemany("INSERT INTO shops VALUES (?, ?, ?, ?)", shops)
        sales = [(chance.randrange(20), chance.randrange(400), chance.randrange(40_000) / 100) for _ in range(300)]
        database.executemany("INSERT INTO sales VALUES (?, ?, ?)", sales)
    numbers = [round(50 + chance.random() * 300, 3) for _ in range(cases)]
    entries = [
        {"id": f"q{n}", "question": f"Question {n}?", "gold": _GOLDS[n % 4].format(n=number), "difficulty": "easy"}
        for n, number in enumerate(numbers)
    ]
    lines = "".join(f"  - {json.dumps(entry)}\n" for entry in entries)
    (folder / "suite.yaml").write_text(f"id: shops\ndatabase: shops.sqlite\ncases:\n{lines}")
    files = [folder / f"model{model}.jsonl" for model in range(models)]
    for model, file in enumerate(files):
        answers = (
            _GOLDS[n % 4].replace(*chance.choice(_REWRITES), 1).format(n=number, model=model)
            for n, number in enumerate(numbers)
        )
        file.write_text("".join(json.dumps({"case": f"q{n}", "sql": sql}) + "\n" for n, sql in enumerate(answers)))
    return folder / "suite.yaml", files


def scoring(suite: Path, files: list[Path], session: Path) -> list[object]:
    session.unlink(missing_ok=True)
    predictions = [word for file in files for word in ("--predictions", file)]
    return ["run", suite, *predictions, "--headless", "--session", session]
