"""Made-up suites and answers of any size, the same on every run."""

import json
import random
import sqlite3
from contextlib import closing
from pathlib import Path

import duckdb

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
_STEP = """{name} AS (
  SELECT
    s.shop,
    s.day,
    s.amount + CASE WHEN s.day > {n} THEN {n}
      ELSE 0 END AS amount
  FROM {last} AS s
  JOIN shops AS h ON h.id = s.shop
  WHERE h.region <> 'region 9' AND s.day <> {n}
)"""


def write_workload(folder: Path, cases: int, models: int, turns: int = 1) -> tuple[Path, list[Path]]:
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
    numbers = [round(50 + chance.random() * 300, 3) for _ in range(cases * turns)]
    asked = [{"question": f"Question {n}?", "gold": _GOLDS[n % 4].format(n=number)} for n, number in enumerate(numbers)]
    entries = [{"id": f"q{n}", **asked[n], "difficulty": "easy"} for n in range(cases)]
    for n in range(cases, len(asked)):
        entries[n % cases].setdefault("then", []).append(asked[n])
    lines = "".join(f"  - {json.dumps(entry)}\n" for entry in entries)
    (folder / "suite.yaml").write_text(f"id: shops\ndatabase: shops.sqlite\ncases:\n{lines}")
    ids = [f"q{n}#{turn + 1}" if turn else f"q{n}" for turn in range(turns) for n in range(cases)]
    files = [folder / f"model{model}.jsonl" for model in range(models)]
    for model, file in enumerate(files):
        answers = (
            _GOLDS[n % 4].replace(*chance.choice(_REWRITES), 1).format(n=number, model=model)
            for n, number in enumerate(numbers)
        )
        file.write_text("".join(json.dumps({"case": ids[n], "sql": sql}) + "\n" for n, sql in enumerate(answers)))
    return folder / "suite.yaml", files


def write_long_query(folder: Path, lines: int) -> tuple[Path, Path]:
    """A suite whose gold is a chain of CTEs, and answers with other names: a right one, and two with a fault."""
    suite, _ = write_workload(folder, 0, 0)
    count = lines // len(_STEP.splitlines())

    def query(name: str, fault: tuple[str, str] = ("", "")) -> str:
        steps = [_STEP.format(name=f"{name}{n}", last=f"{name}{n - 1}" if n else "sales", n=n) for n in range(count)]
        steps[count // 2] = steps[count // 2].replace(*fault, 1)
        return f"WITH {', '.join(steps)}\nSELECT shop, sum(amount) AS total FROM {name}{count - 1} GROUP BY shop"

    faults = {"filter": ("<> 'region 9'", "<> 'region 2'"), "figure": ("s.amount + ", "s.day * "), "right": ("", "")}
    cases = [{"id": name, "question": "What did each shop sell?", "gold": query("step")} for name in faults]
    suite.write_text(json.dumps({"id": "long", "database": "shops.sqlite", "cases": cases}))
    answers = (json.dumps({"case": name, "sql": query("part", fault)}) for name, fault in faults.items())
    (folder / "model.jsonl").write_text("\n".join(answers))
    return suite, folder / "model.jsonl"


def write_warehouse(folder: Path, tables: int) -> tuple[Path, Path]:
    """A database whose tables each refer to another, and a dbt manifest that describes, tests and measures them."""
    folder.mkdir(parents=True)
    nodes, semantic_models, metrics = {}, {}, {}
    with duckdb.connect(folder / "wide.duckdb") as database:
        database.begin()
        for n in range(tables):
            name, key, parent = f"t{n}", f"model.wide.t{n}", f"t{n // 4}"
            columns = {"id": "i", f"{parent}_id": "i % 5", "status": "'s' || i % 3", "amount": "i * 1.5"}
            columns |= {"created_at": "TIMESTAMP '2024-01-01' + to_hours(i)", "is_deleted": "i = 7"}
            selected = ", ".join(f"{value} AS {column}" for column, value in columns.items())
            database.execute(f"CREATE TABLE {name} AS SELECT {selected} FROM range(20) r(i)")
            described = {column: {"name": column, "description": f"The {column} of {name}."} for column in columns}
            nodes[key] = _node("model", name, description=f"Table {n}.", columns=described)
            for test, column, arguments in (
                ("unique", "id", {}),
                ("not_null", "id", {}),
                ("accepted_values", "status", {"values": ["s0", "s1", "s2"]}),
                ("relationships", f"{parent}_id", {"to": f"ref('{parent}')", "field": "id"}),
            ):
                needs = {"nodes": [f"model.wide.{parent}", key] if "to" in arguments else [key]}
                about = {"name": test, "kwargs": {"column_name": column, **arguments}}
                nodes[f"test.wide.{test}_{name}"] = _node(
                    "test", test, column_name=column, attached_node=key, depends_on=needs, test_metadata=about
                )
            entities = [{"name": name, "type": "primary", "expr": "id"}]
            entities += [{"name": parent, "type": "foreign", "expr": f"{parent}_id"}] * bool(n)
            semantic_models[f"semantic_model.wide.{name}"] = {
                "name": name,
                "entities": entities,
                "dimensions": [{"name": "status", "type": "categorical"}],
                "measures": [{"name": f"amount{n}", "agg": "sum", "expr": "amount"}],
                "depends_on": {"nodes": [key]},
            }
            where = f"{{{{ Dimension('{parent}__status') }}}} = 's1'"
            metrics[f"metric.wide.total{n}"] = {
                "name": f"total{n}",
                "type": "simple",
                "type_params": {"measure": {"name": f"amount{n}"}},
                "filter": {"where_filters": [{"where_sql_template": where}]},
            }
        database.commit()
    about = {"dbt_schema_version": "https://schemas.getdbt.com/dbt/manifest/v12.json", "project_name": "wide"}
    manifest = {
        "metadata": about,
        "nodes": nodes,
        "sources": {},
        "semantic_models": semantic_models,
        "metrics": metrics,
    }
    (folder / "manifest.json").write_text(json.dumps(manifest))
    return folder / "wide.duckdb", folder / "manifest.json"


def _node(kind: str, name: str, **more: object) -> dict[str, object]:
    return {"resource_type": kind, "database": "wide", "schema": "main", "name": name, "alias": name, **more}


def scoring(suite: Path, files: list[Path], session: Path) -> list[object]:
    session.unlink(missing_ok=True)
    predictions = [word for file in files for word in ("--predictions", file)]
    return ["run", suite, *predictions, "--headless", "--session", session]
