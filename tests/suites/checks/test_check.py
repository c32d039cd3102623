import json
import sqlite3

import pytest
from click.testing import CliRunner

from sqljury.core.domain.database import Source
from sqljury.core.engines.connect import describe
from sqljury.core.tasks.sql.results import QueryRunner
from sqljury.core.workers.pool import Pool
from sqljury.suites.checks.examine import examine
from sqljury.suites.format.load import load_suite
from sqljury.suites.versions import remember_version
from sqljury.tui.cli import main

MORE = """
CREATE TABLE shelves (label TEXT, width TEXT, floor TEXT);
INSERT INTO shelves VALUES ('a', '90', '1'), ('b', '120', '2'), ('c', '45', '2'), ('d', NULL, '3');
CREATE VIEW overdue AS SELECT id FROM loans WHERE lent_at < CURRENT_TIMESTAMP;
CREATE VIEW adults AS SELECT id FROM members WHERE age > 20;
"""

ON_BOTH = [
    ("SELECT nme FROM members", ["fails"]),
    ("DELETE FROM members", ["fails"]),
    ("SELECT id FROM members WHERE age > 99", ["empty"]),
    ("SELECT SUM(fee) FROM loans WHERE fee > 999", ["empty"]),
    ("SELECT COUNT(*) FROM loans WHERE fee > 999", []),
    ("SELECT name FROM members WHERE age > 0 ORDER BY age LIMIT 2", ["cut tie"]),
    ("SELECT name FROM members WHERE age > 0 ORDER BY age LIMIT 1 OFFSET 2", ["cut tie"]),
    ("WITH y AS (SELECT id FROM members WHERE age > 0 ORDER BY age LIMIT 2) SELECT SUM(id) FROM y", ["cut tie"]),
    ("WITH y AS (SELECT id, age FROM members WHERE age > 0 ORDER BY age LIMIT 2) SELECT SUM(age) FROM y", []),
    ("SELECT age FROM members WHERE age > 0 ORDER BY age LIMIT 2", []),
    ("SELECT name FROM members WHERE age > 0 ORDER BY age LIMIT 3", []),
    ("SELECT name FROM members WHERE age > 0 ORDER BY age, id LIMIT 2", []),
    ("SELECT name FROM members LIMIT 2", ["unordered limit"]),
    ("SELECT id FROM members UNION SELECT id FROM loans LIMIT 2", ["unordered limit"]),
    ("SELECT SUM(id) FROM (SELECT id FROM members LIMIT 2) AS t", ["unordered limit"]),
    ("SELECT COUNT(*) FROM members LIMIT 1", []),
    ("WITH t AS (SELECT MAX(age) AS a FROM members) SELECT id FROM members WHERE age = (SELECT a FROM t LIMIT 1)", []),
    ("SELECT id FROM members AS m WHERE EXISTS (SELECT 1 FROM loans WHERE member_id = m.id LIMIT 1)", []),
    ("SELECT id FROM loans WHERE lent_at < CURRENT_DATE", ["clock"]),
    ("SELECT id FROM overdue", ["clock"]),
    ("SELECT id FROM adults", []),
    ("SELECT 'now' AS today, id FROM members -- random()", []),
    ("SELECT id FROM members ORDER BY random()", ["chance"]),
    ("SELECT label FROM shelves WHERE width IS NOT NULL ORDER BY width DESC", ["text sort"]),
    ("SELECT width AS w FROM shelves ORDER BY 1", ["text sort"]),
    ("WITH s AS (SELECT width AS w FROM shelves) SELECT MAX(w) FROM s", ["text sort"]),
    ("SELECT label FROM shelves WHERE width > '50'", ["text sort"]),
    ("SELECT id FROM loans ORDER BY CAST(fee AS TEXT)", ["text sort"]),
    ("SELECT MIN(CAST(fee AS VARCHAR)) FROM loans", ["text sort"]),
    ("SELECT MAX(CAST(joined AS VARCHAR)) FROM members", []),
    ("SELECT id FROM loans WHERE state NOT IN ('Gone') AND member_id NOT IN (99)", ["absent value"]),
    ("SELECT label FROM shelves ORDER BY CAST(width AS INTEGER)", []),
    ("SELECT label FROM shelves ORDER BY label, width", []),
    ("SELECT label FROM shelves ORDER BY floor", []),
    ("SELECT name FROM members ORDER BY card", []),
    ("SELECT COUNT(*) FROM loans WHERE state = 'late'", ["absent value"]),
    ("SELECT id FROM loans AS l WHERE l.state <> 'Cancelled'", ["absent value"]),
    ("SELECT id FROM members WHERE city IN ('札幌', '東京')", ["absent value"]),
    ("SELECT SUM(CASE state WHEN 'Gone' THEN 1 ELSE 0 END) FROM loans", ["absent value"]),
    ("SELECT COUNT(*) FROM (SELECT state AS s FROM loans) AS t WHERE UPPER(s) = 'Late'", ["absent value"]),
    ("SELECT COUNT(*) FROM loans WHERE state LIKE 'X%'", ["absent value"]),
    ("SELECT id FROM loans WHERE member_id = 99", ["absent value", "empty"]),
    ("SELECT id FROM loans WHERE LOWER(state) = 'late'", []),
    ("SELECT id FROM loans WHERE fee <> 0 AND state <> '' AND state NOT LIKE 'test%'", []),
    ("SELECT CASE WHEN fee = 0 THEN 0 ELSE 1 / fee END FROM loans", []),
    ("SELECT id FROM members WHERE COALESCE(city, 'none') = 'none'", []),
    ("SELECT 1 FROM (SELECT state FROM loans UNION SELECT 'All') AS t WHERE state = 'All'", []),
    ("WITH loans AS (SELECT 'New' AS state) SELECT 1 FROM loans WHERE state = 'New'", []),
]
ON_ONE = [
    ("sqlite", 'SELECT COUNT(*) FROM loans WHERE state = "late"', ["absent value"]),
    ("sqlite", 'SELECT id FROM loans WHERE state = "Late" AND state = "state"', []),
    ("sqlite", "SELECT id FROM loans WHERE lent_at < date('now', '-1 day')", ["clock"]),
    ("sqlite", "SELECT strftime('%Y', 'now') - age FROM members", ["clock"]),
    ("sqlite", "SELECT strftime('%Y') - age FROM members", ["clock"]),
    ("sqlite", "SELECT julianday('now') - julianday(joined) FROM members", ["clock"]),
    ("sqlite", "SELECT strftime('%Y', joined), date(joined) FROM members", []),
    ("duckdb", "SELECT now() - lent_at FROM loans", ["clock"]),
    ("duckdb", "SELECT today() - joined FROM members", ["clock"]),
    ("duckdb", "SELECT age(lent_at) FROM loans", ["clock"]),
    ("duckdb", "SELECT age(lent_at, TIMESTAMP '2020-01-01') FROM loans", []),
    ("duckdb", "SELECT id FROM members USING SAMPLE 3", ["chance"]),
    ("duckdb", "SELECT city, COUNT(*) FROM members GROUP BY ALL ORDER BY ALL LIMIT 2", []),
    ("duckdb", "SELECT * FROM members ORDER BY 1 FETCH FIRST 2 ROWS ONLY", []),
]


@pytest.fixture(scope="module")
def engines(library, tmp_path_factory):
    folder = tmp_path_factory.mktemp("checks")
    script = library.read_text(encoding="utf-8") + MORE
    with sqlite3.connect(folder / "library.sqlite") as connection:
        connection.executescript(script)
    import duckdb

    with duckdb.connect(folder / "library.duckdb") as connection:
        connection.execute(script)
    return {name: describe(Source(str(folder / f"library.{name}"))) for name in ("sqlite", "duckdb")}


@pytest.mark.parametrize(
    ("engine", "sql", "kinds"), [(engine, *row) for engine in ("sqlite", "duckdb") for row in ON_BOTH] + ON_ONE
)
def test_what_is_found_in_a_gold(engines, engine, sql, kinds):
    assert [finding.kind for finding in examine(sql, QueryRunner(engines[engine]))] == kinds


def test_an_absent_value_comes_with_the_nearest_one(engines):
    [finding] = examine("SELECT COUNT(*) FROM loans WHERE state = 'returned'", QueryRunner(engines["duckdb"]))
    assert str(finding.cause) == "loans.state never holds 'returned'."
    assert "'Returned'" in str(finding.fix)


def test_an_engines_own_words_end_as_a_sentence(engines):
    [finding] = examine("SELECT CAST(name AS INTEGER) FROM members", QueryRunner(engines["duckdb"]))
    assert str(finding.cause).endswith("name.")


@pytest.fixture(scope="module")
def pool():
    with Pool(1) as pool:
        yield pool


@pytest.fixture
def check(pool, monkeypatch):
    """The command, with one worker for the whole file."""
    monkeypatch.setattr("sqljury.tui.cli.options.started_pool", lambda: pool)
    return lambda *arguments: CliRunner().invoke(main, ["check", *map(str, arguments)])


def suite_file(folder, database, *cases, settings=""):
    lines = "".join(f"  - {json.dumps(dict(zip(('id', 'question', 'gold'), case, strict=True)))}\n" for case in cases)
    path = folder / "suite.yaml"
    path.write_text(f"version: 1\ndatabase: {database}\ncases:\n{lines}{settings}")
    return path


def test_thelook_is_clean(check):
    result = check("thelook")
    assert (result.exit_code, result.output) == (0, "Checked 60 questions and ran 60 golds: nothing is wrong.\n")


@pytest.mark.parametrize("name", ["smoke", "support"])
def test_suites_of_other_kinds_are_clean(check, name):
    assert check(name).output.endswith("nothing is wrong.\n")


def test_each_finding_has_its_file_line_cause_and_fix(check, tmp_path, library):
    path = suite_file(
        tmp_path,
        library,
        ("a", "Who is a member?", "SELECT name FROM members"),
        ("b", "ＷＨＯ is a member", ["SELECT name FROM members", "SELECT nme FROM members"]),
        ("[red]\x1b", "Pinned", "SELECT id FROM loans WHERE lent_at < now() LIMIT 1"),
        ("a", "Again", "SELECT 1"),
        settings="clock: 2025-01-01\n",
    )
    result = check(path)
    assert result.exit_code == 1
    assert f"{path}:5: b: repeated question: Question a on line 4 " in result.output
    assert f"{path}:5: b: fails: Gold 2: " in result.output
    assert "name" in result.output.split("Gold 2")[1].splitlines()[0]
    assert f"{path}:6: [red]␛: unordered limit" in result.output
    assert f"{path}:7: a: repeated id: The question on line 4 " in result.output
    assert "4 findings" in result.output


def test_a_misspelt_name_in_the_context(check, tmp_path, library):
    context = "context: {descriptions: {Members: a, members.City: b, members.ctiy: c}, samples: {lons.state: [d]}}"
    output = check(suite_file(tmp_path, library, ("a", "One", "SELECT 1"), settings=context)).output
    assert "suite.yaml:5: unknown name: members.ctiy" in output
    assert "Did you mean 'loans.state'?" in output
    assert "2 findings" in output


def test_a_change_without_a_new_version(check, tmp_path, library):
    remember_version(load_suite(suite_file(tmp_path, library, ("a", "One", "SELECT 1"))))
    result = check(suite_file(tmp_path, library, ("a", "One", "SELECT 2")))
    assert result.exit_code == 1
    assert "suite.yaml:1: unversioned change" in result.output
    assert "`version: 2`" in result.output


def test_another_database_and_a_gold_past_a_limit(check, tmp_path, library, engines):
    path = suite_file(tmp_path, library, ("a", "Shelves", "SELECT label FROM shelves"), settings="limits: {rows: 2}")
    assert "raise `rows`" in check(path, "--database", engines["sqlite"].source.location).output


def test_an_order_that_nobody_asked_for_is_advice(check, tmp_path, library):
    by_name = "SELECT name FROM members ORDER BY name"
    cases = [
        {"id": "unasked", "question": "Who is a member?", "gold": by_name},
        {"id": "japanese", "question": "会員の名前を教えて", "gold": f"({by_name})"},
        {"id": "asked", "question": "会員を名前順に", "gold": by_name},
        {"id": "set", "question": "Members", "gold": by_name, "ordered": True},
        {"id": "limit", "question": "Three members", "gold": f"{by_name} LIMIT 3"},
        {"id": "inner", "question": "All members", "gold": f"SELECT * FROM ({by_name}) AS t"},
        {"id": "one", "question": "Head count", "gold": "SELECT COUNT(*) FROM members ORDER BY 1"},
    ]
    path = tmp_path / "suite.json"
    path.write_text(json.dumps({"id": "library", "version": 1, "database": str(library), "cases": cases}))
    result = check(path)
    assert [case["id"] for case in cases if f" {case['id']}: unasked order" in result.output] == ["unasked", "japanese"]
    assert result.exit_code == 0
