import sqlite3
from pathlib import Path

import pytest

from sqljury.suites.load import load_suite

COLUMNS = {
    "status": (["no", "007", "発送済"], True),
    "RegionName": (["North America", "East Asia"], True),
    "会員区分": (["一般", "優良"], True),
    "shade": (["red", "blue"], True),
    "name": (["Ren", "Mia"], False),
    "sales_rep": (["ren", "mia"], False),
    "createdBy": (["ren", "mia"], False),
    "担当者": (["佐藤", "鈴木"], False),
    "diagnosis_type": (["flu", "gout"], False),
    "c1": (["a@example.com", "b@example.com"], False),
    "c2": (["090-1234-5678"], False),
    "c3": (["Ren Sato", "Mia Lund"], False),
    "c4": (["佐藤　花子", "鈴木　一郎"], False),
    "取引先": (["轟太郎", "東花子"], False),
    "営業": (["轟", "東"], False),
    "c5": (["すずき はなこ", "やまだ たろう"], False),
    "c6": (["山田太郎", "轟花子"], False),
    "c7": (["佐藤", "轟"], False),
    "店舗": (["東京", "山口"], True),
    "kind": ([f"kind {n}" for n in range(30)], False),
}


@pytest.fixture
def shop(tmp_path):
    with sqlite3.connect(tmp_path / "shop.sqlite") as connection:
        connection.execute(f"CREATE TABLE sales ({', '.join(f'{name} TEXT' for name in COLUMNS)})")
        rows = [[values[n % len(values)] for values, _ in COLUMNS.values()] for n in range(120)]
        connection.executemany(f"INSERT INTO sales VALUES ({', '.join('?' * len(COLUMNS))})", rows)
        connection.executescript("""
            CREATE TABLE "a few" (who TEXT, product_line TEXT);
            INSERT INTO "a few" VALUES ('Ren', 'Toys'), ('Mia', 'Books');
            CREATE TABLE unfilled (status TEXT);
            CREATE VIEW endless AS
                WITH RECURSIVE n(status) AS (SELECT 'a' UNION ALL SELECT status FROM n) SELECT * FROM n;
        """)
    return "shop.sqlite"


def test_only_labels_are_sampled_and_the_user_is_told(sqljury, shop):
    result = sqljury("init", shop)
    suite = load_suite("suite.yaml")
    assert (suite.id, suite.cases) == ("shop", ())
    expected = {f"sales.{name}": tuple(sorted(values)) for name, (values, taken) in COLUMNS.items() if taken}
    assert suite.context.samples == expected | {"a few.product_line": ("Books", "Toys")}
    assert "will go to the model's provider, and may include names" in result.output
    assert "Next: sqljury draft suite.yaml" in result.output
    assert "sqljury draft suite.yaml" in sqljury("check", "suite.yaml").output


@pytest.mark.parametrize("name", ["suite.yaml", "context.yaml"])
def test_nothing_is_overwritten(sqljury, shop, name):
    Path(name).write_text("mine")
    result = sqljury("init", shop)
    assert result.exit_code == 1
    assert f"{name} already exists" in result.output
    assert [path.read_text() for path in Path().glob("*.yaml")] == ["mine"]


def test_a_missing_database_leaves_nothing_behind(sqljury):
    result = sqljury("init", "nowhere.duckdb")
    assert (result.exit_code, list(Path().glob("*.yaml"))) == (1, [])
    assert "nowhere.duckdb" in result.output
