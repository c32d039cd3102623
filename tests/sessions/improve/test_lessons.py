# ruff: noqa: E501 - a question, its gold and its answer read best on one line
import json
import sqlite3
from contextlib import closing

import pytest

import sqljury

SHOP = """
CREATE TABLE customers (id INTEGER PRIMARY KEY, code INT, region TEXT, tier TEXT, is_test BOOLEAN);
INSERT INTO customers VALUES (1, 2, 'east', 'G', 0), (2, 3, 'west', 'S', 0), (3, 4, 'east', 'G', 1), (4, 1, 'north', 'G', 0);
CREATE TABLE sales (id INTEGER PRIMARY KEY, buyer INT, day INT, quantity INT, price INT, state TEXT);
INSERT INTO sales VALUES (1, 1, 1, 2, 10, 'ok'), (2, 2, 1, 3, 25, 'ok'), (3, 2, 2, 5, 7, 'ok'), (4, 3, 2, 4, 90, 'void'),
  (5, 4, 3, 7, 11, 'ok');
"""
JOINED = "FROM sales s JOIN customers c ON c.%s = s.buyer"


@pytest.fixture(scope="module")
def lessons_of(tmp_path_factory):
    """Lessons from (question, gold, answer) triples. Each set has a database of its own, so one run serves them all."""
    folder, cases, answers = tmp_path_factory.mktemp("lessons"), [], []
    for name, triples in SETS.items():
        with closing(sqlite3.connect(folder / f"{name}.sqlite")) as database:
            database.executescript(SHOP)
        for n, (question, gold, answer) in enumerate(triples):
            cases.append({"id": f"{name}.{n}", "question": question, "gold": gold, "database": f"{name}.sqlite"})
            answers.append({"case": f"{name}.{n}", "sql": answer or gold})
    (folder / "suite.json").write_text(json.dumps({"cases": cases}))
    (folder / "model.jsonl").write_text("\n".join(map(json.dumps, answers)))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SQLJURY_HOME", str(folder / "home"))
        found = sqljury.run(folder / "suite.json", predictions=folder / "model.jsonl", session=folder / "s").improve()
    return lambda name: [one for one in found if one["answers"][0][0].startswith(f"{name}.")]


def forgetting(condition, *questions, table="customers", selects=("count(*)", "sum(id)", "sum(id) + 1")):
    starts = (f"SELECT {select} FROM {table}" for select in selects)
    return [(q, f"{start} WHERE {condition}", start) for q, start in zip(questions, starts, strict=False)]


SETS = {
    "rule": [
        *forgetting("NOT is_test", "How many customers?"),
        ("Their ids, added", "SELECT sum(c.id) FROM customers c WHERE c.is_test = FALSE", "SELECT sum(id) FROM customers"),
    ],
    "slip": forgetting("tier = 'S'", "How many silver customers?"),
    "asked": forgetting("region = 'east'", "How many in the East?", "eastの顧客IDの合計は?"),
    "flag": forgetting("is_test = 0", "How many, without test accounts?", "Add the ids. Leave out tests."),
    "period": forgetting("day >= '2024-04-01' AND day < '2025-04-01'", "2024年度の件数は?", "令和6年度のIDの合計は?", table="sales"),
    "reworded": [
        *forgetting("region = 'west'", "関西の顧客数は?", "関西の顧客IDの合計は?"),
        *((f"Figure {n}", f"SELECT max(id) + {n} FROM customers", None) for n in range(3)),
    ],
    "figure": [
        *forgetting("state <> 'void'", "A", "B", "C", table="sales", selects=("sum(price)", "max(price)", "avg(price)")),
        *((f"Count {n}", f"SELECT count(*) + {n} FROM sales", None) for n in range(3)),
    ],
    "code": [
        (f"{word} customers", f"SELECT id FROM customers WHERE tier = '{code}'", f"SELECT id FROM customers WHERE tier = '{word}'")
        for word, code in (("Gold", "G"), ("Silver", "S"))
    ],
    "join": [
        (question, f"SELECT c.region, {figure} {JOINED % 'code'} GROUP BY 1", f"SELECT c.region, {figure} {JOINED % 'id'} GROUP BY 1")
        for question, figure in (("Units by region", "sum(s.quantity)"), ("Top price by region", "max(s.price)"))
    ],
    "definition": [
        (f"Revenue by {key}", f"SELECT {key}, sum(quantity * price) AS revenue FROM sales GROUP BY 1", f"SELECT {key}, sum(price) AS revenue FROM sales GROUP BY 1")
        for key in ("day", "buyer")
    ],
}  # fmt: skip


@pytest.mark.parametrize(
    ("name", "kind", "parts"),
    [
        ("rule", "filter", ["NOT customers.is_test"]),
        ("figure", "filter", ["sales.price", "sales.state <> 'void'"]),
        ("code", "code", ["customers.tier", "'G'", "'S'"]),
        ("join", "join", ["customers.code = sales.buyer"]),
        ("definition", "definition", ["revenue", "sales.quantity * sales.price"]),
    ],
)
def test_a_mistake_that_recurs_is_a_lesson(lessons_of, name, kind, parts):
    (lesson,) = lessons_of(name)
    assert (lesson["kind"], lesson["doubt"]) == (kind, None)
    assert all(part in lesson["text"] for part in parts), lesson["text"]
    assert lesson["fixes"] == len(lesson["answers"]) == sum(bool(answer) for *_, answer in SETS[name])
    assert "SELECT" not in lesson["text"]


def test_a_guess_is_shown_and_never_taught(lessons_of):
    (lesson,) = lessons_of("code")
    assert "Silver" in lesson["grounds"]
    assert "Silver" not in lesson["text"]


@pytest.mark.parametrize("name", ["slip", "asked", "flag", "period"])
def test_a_slip_or_a_filter_that_is_asked_for_is_no_lesson(lessons_of, name):
    assert lessons_of(name) == []


def test_a_filter_that_other_golds_do_without_is_in_doubt(lessons_of):
    (lesson,) = lessons_of("reworded")
    assert lesson["doubt"]
