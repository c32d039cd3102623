import sqlite3
from pathlib import Path

import pytest

from sqljury.suites.format.load import load_suite


@pytest.fixture
def shop(tmp_path):
    with sqlite3.connect(tmp_path / "shop.sqlite") as connection:
        connection.executescript("""
            CREATE TABLE "my sales" (status TEXT, 病名 TEXT, n INTEGER);
            CREATE VIEW endless AS WITH RECURSIVE n(a) AS (SELECT 'a' UNION ALL SELECT a FROM n) SELECT * FROM n;
        """)
        rows = [(("shipped", "007", None)[n % 3], "喘息", min(n, 30)) for n in range(60)]
        connection.executemany('INSERT INTO "my sales" VALUES (?, ?, ?)', rows)
    return "shop.sqlite"


def test_no_value_is_written_or_sent_by_default(sqljury, shop):
    result = sqljury("init", shop)
    suite = load_suite("suite.yaml")
    assert (suite.id, suite.cases, suite.context.samples) == ("shop", (), {})
    assert "Next: sqljury draft suite.yaml" in result.output
    assert "sqljury draft suite.yaml" in sqljury("check", "suite.yaml").output
    Path("m.py").write_text("def answer(question): return None")
    prompt = sqljury("draft", "suite.yaml", "-m", "python:m.py:answer", "--dry-run").output
    assert "病名" in prompt and "喘息" not in prompt and "shipped" not in prompt


def test_only_the_columns_asked_for_are_sampled(sqljury, shop):
    result = sqljury("init", shop, "--sample", "my sales.statos")
    assert (result.exit_code, list(Path().glob("*.yaml"))) == (1, [])
    assert "my sales.status" in result.output
    sqljury("init", shop, "--sample", "MY SALES.status", "--sample", "my sales.n")
    assert load_suite("suite.yaml").context.samples == {
        "my sales.status": ("007", "shipped"),
        "my sales.n": tuple(sorted(map(str, [*range(19), 30]))),
    }


def test_what_was_loaded_is_shown_from_a_cached_build_too(sqljury):
    Path("d").mkdir()
    Path("d/売上.csv").write_text("月次の一覧,,\n\n店,額,日\n東京,5,2024/1/2\n大阪,-,2024/1/3\n", "utf-8")
    for name in ("a.yaml", "b.yaml"):
        lines = sqljury("init", "d", "-o", name).output.splitlines()
        assert lines[:2] == ["売上: 2 rows", "  店 VARCHAR, 額 BIGINT, 日 DATE"]
        assert lines[2].endswith("月次の一覧")
    assert "月次" not in Path("a.context.yaml").read_text("utf-8")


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
