import pickle

import pytest

from sqljury.core.domain.database import Schema
from sqljury.core.sql.features import clauses_of
from sqljury.core.sql.lexer import WordKind
from sqljury.core.sqldiff.changes import same_but_for_join_order
from sqljury.core.sqldiff.diff import diff_sql
from sqljury.core.sqldiff.normal_form import normal_form, same_query
from sqljury.core.sqldiff.records import Mark

JOINED = "FROM members m JOIN loans l ON l.member_id = m.id"


def lines(diff, side):
    found = (getattr(row, side) for row in diff.rows)
    return ["".join(token.text for token in line) for line in found if line is not None]


def marked(diff, side, mark):
    tokens = (token for row in diff.rows for token in getattr(row, side) or ())
    return [token.text for token in tokens if token.mark is mark and token.kind is not WordKind.SPACE]


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("SELECT name FROM members", 'select "NAME" from MEMBERS; -- all'),
        (f"SELECT name {JOINED}", "SELECT T1.name FROM members AS T1 INNER JOIN loans T2 ON T1.id = T2.member_id"),
        (
            "SELECT city, COUNT(*) AS n FROM members GROUP BY city ORDER BY n ASC",
            "SELECT city town, count(*) FROM main.members GROUP BY 1 ORDER BY 2",
        ),
        (
            "WITH t AS (SELECT city, SUM(age) AS s FROM members GROUP BY 1) SELECT s FROM t WHERE s <> 1",
            "WITH u AS (SELECT city c, SUM(age) total FROM members GROUP BY c) SELECT total FROM u x WHERE total != 1",
        ),
        ("SELECT x.n FROM (SELECT MAX(age) n FROM members) x", "SELECT k FROM (SELECT MAX(age) k FROM members)"),
        (
            "SELECT a.name FROM members a WHERE age > (SELECT AVG(age) FROM members b WHERE b.city = a.city)",
            "SELECT name FROM members WHERE age > (SELECT AVG(x.age) FROM members x WHERE members.city = x.city)",
        ),
        (
            "SELECT name n FROM members UNION SELECT state FROM loans ORDER BY n",
            "SELECT name FROM members UNION SELECT state FROM loans ORDER BY 1",
        ),
    ],
)
def test_spelling_is_no_difference(a, b, schema):
    for as_written in (False, True):
        diff = diff_sql(a, b, schema, as_written=as_written)
        assert diff.same
        assert not marked(diff, "left", Mark.CHANGED) + marked(diff, "right", Mark.CHANGED)
    assert same_query(a, b, schema)
    assert same_query(b, a, schema)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        (f"SELECT m.id {JOINED}", f"SELECT l.id {JOINED}"),
        ("SELECT a.id FROM members a, members b", "SELECT a.id FROM members b, members a"),
        ("SELECT id a, age b FROM members ORDER BY a", "SELECT id b, age a FROM members ORDER BY a"),
        ("SELECT id AS age FROM members ORDER BY age", "SELECT id FROM members ORDER BY age"),
        ("SELECT (SELECT 1) a, (SELECT 2) b ORDER BY a", "SELECT (SELECT 1) b, (SELECT 2) a ORDER BY a"),
        (
            "WITH t AS (SELECT id x, age y FROM members) SELECT x FROM t",
            "WITH t AS (SELECT id y, age x FROM members) SELECT x FROM t",
        ),
        (
            "SELECT 1 FROM members a WHERE EXISTS (SELECT 1 FROM members b WHERE a.age > 1)",
            "SELECT 1 FROM members a WHERE EXISTS (SELECT 1 FROM members b WHERE b.age > 1)",
        ),
        ("SELECT id + 1 AS n FROM members ORDER BY n * 2", "SELECT id + 1 FROM members ORDER BY id + 1 * 2"),
    ],
)
def test_names_that_mean_other_things_are_differences(a, b, schema):
    assert not same_query(a, b, schema)
    assert not diff_sql(a, b, schema).same


def test_double_quotes_are_a_string_on_sqlite_when_no_column_has_the_name(schema):
    quoted = 'SELECT "name" FROM members WHERE city = "Kobe"'
    assert same_query(quoted, "SELECT name FROM members WHERE city = 'Kobe'", schema) == (schema.dialect == "sqlite")
    assert not same_query(quoted, "SELECT name FROM members WHERE city = 'kobe'", schema)


@pytest.mark.parametrize(
    ("gold", "answer", "changes"),
    [
        (
            "SELECT 1 FROM loans WHERE state = 'Late'",
            "SELECT 1 FROM loans WHERE state = 'late'",
            ["WHERE: state = 'late' instead of state = 'Late'"],
        ),
        (
            "SELECT city FROM members LIMIT 1",
            "SELECT city FROM members GROUP BY 1",
            ["lacks LIMIT 1", "adds GROUP BY city"],
        ),
        (
            f"SELECT name {JOINED}",
            f"SELECT name {JOINED.replace('JOIN', 'LEFT OUTER JOIN')}",
            ["LEFT JOIN loans instead of JOIN loans"],
        ),
        (
            f"SELECT name {JOINED}",
            "SELECT name FROM loans JOIN members ON member_id = members.id",
            ["joins the same tables in another order"],
        ),
        (f"SELECT fee {JOINED}", "SELECT fee FROM loans", ["lacks JOIN members ON loans.member_id = members.id"]),
        (
            "WITH t AS (SELECT SUM(fee) s FROM loans) SELECT s FROM t ORDER BY s",
            "WITH u AS (SELECT AVG(fee) a FROM loans) SELECT a FROM u ORDER BY a",
            ["in the CTE u, SELECT: AVG(fee) instead of SUM(fee)"],
        ),
        (
            "SELECT 1 FROM members WHERE id IN (SELECT member_id FROM loans WHERE fee > 1)",
            "SELECT 1 FROM members WHERE id IN (SELECT member_id FROM loans)",
            ["in the subquery, lacks WHERE fee > 1"],
        ),
        (
            "SELECT 1 UNION SELECT 2",
            "SELECT 1 UNION ALL SELECT 3",
            ["UNION ALL instead of UNION", "after UNION ALL, SELECT: 3 instead of 2"],
        ),
    ],
)
def test_changes_are_told_by_clause(gold, answer, changes, schema):
    assert list(map(str, diff_sql(gold, answer, schema).changes)) == changes


def test_a_change_at_the_end_of_a_long_expression_stays_in_sight(schema):
    start = "SELECT CASE " + "WHEN age = 1 THEN 'one' " * 8
    (change,) = map(
        str, diff_sql(f"{start} ELSE 'a' END FROM members", f"{start} ELSE 'b' END FROM members", schema).changes
    )
    assert change == "SELECT: CASE WHEN … 'one' ELSE 'b' END instead of CASE WHEN … 'one' ELSE 'a' END"


def test_a_clause_takes_a_line_and_functions_keep_their_spelling(schema):
    diff = diff_sql("", f"select ifnull(m.name,'?'), -l.fee {JOINED} where age not in (1,2)", schema)
    assert lines(diff, "right") == [
        "SELECT IFNULL(name, '?'), -fee",
        "FROM members",
        "JOIN loans ON loans.member_id = members.id",
        "WHERE age NOT IN (1, 2)",
    ]
    assert not lines(diff, "left")
    assert pickle.loads(pickle.dumps(diff)) == diff


def test_as_written_keeps_the_text_and_marks_it(schema):
    answer = "select  M.name -- who\n\n  from members M where M.age >= 3;"
    diff = diff_sql("SELECT name FROM members WHERE age > 3", answer, schema, as_written=True)
    assert "\n".join(lines(diff, "right")) == answer
    assert marked(diff, "right", Mark.CHANGED) == [">="]


@pytest.mark.parametrize("as_written", [False, True])
def test_a_repair_tells_the_culprit_from_the_harmless(as_written, schema):
    gold = "SELECT COUNT(*) FROM loans WHERE state = 'Late'"
    answer = "SELECT COUNT(id) FROM loans WHERE state = 'late'"
    diff = diff_sql(gold, answer, schema, as_written=as_written, repaired=answer.replace("late", "Late"))
    assert [marked(diff, side, Mark.CULPRIT) for side in ("left", "right")] == [["'Late'"], ["'late'"]]
    assert [marked(diff, side, Mark.HARMLESS) for side in ("left", "right")] == [["*"], ["id"]]


def test_a_condition_is_marked_whole_where_one_word_would_be_missed(schema):
    gold = "SELECT id FROM loans WHERE ABS(fee) = 2 AND state NOT IN ('a', 'b')"
    answer = "SELECT id FROM loans WHERE ROUND(fee) = 2 AND state != 'a'"
    diff = diff_sql(gold, answer, schema, repaired=gold.replace("ABS", "ROUND"))
    assert marked(diff, "right", Mark.CULPRIT) == ["state", "!=", "'a'"]
    assert marked(diff, "right", Mark.HARMLESS) == ["ROUND", "(", "fee", ")", "=", "2"]
    assert tuple(map(str, diff.changes)) == (
        "WHERE: state != 'a' instead of state NOT IN ('a', 'b')",
        "WHERE: ROUND(fee) = 2 instead of ABS(fee) = 2 (harmless here)",
    )


def test_changes_use_an_alias_as_written_and_name_a_direction(schema):
    plain = "SELECT state, ROUND(100.0 * SUM(fee) / COUNT(*), 1) AS 率 FROM loans GROUP BY state"
    falling = f"{plain} ORDER BY 率 DESC"
    assert tuple(map(str, diff_sql(plain, falling, schema).changes)) == ("adds ORDER BY 率 DESC",)
    assert tuple(map(str, diff_sql(falling, f"{plain} ORDER BY 率", schema).changes)) == (
        "ORDER BY: 率 ascending instead of descending",
    )


def test_quotes_stay_on_what_may_be_a_string():
    diff = diff_sql("SELECT 1", 'SELECT 1 FROM a JOIN song s WHERE s.title = "Hey"', Schema("sqlite"))
    assert lines(diff, "right")[-1] == 'WHERE song.title = "Hey"'


def test_broken_sql_gets_a_diff_and_its_error_a_place(schema):
    answer = "SELECT name FROM members WHER age > 3 AND city = 'unclosed"
    diff = diff_sql("SELECT name FROM members WHERE age > 3", answer, schema, error_at=answer.index("HER"))
    assert lines(diff, "right")[0] == "SELECT name"
    assert marked(diff, "right", Mark.ERROR) == ["WHER"]
    assert "name" not in marked(diff, "right", Mark.CHANGED)


def test_no_schema_is_needed():
    assert diff_sql("SELECT t.a FROM x t", "select a from x", Schema("postgres")).same


@pytest.mark.parametrize(
    ("sql", "clauses"),
    [
        ("Sorry", ""),
        ("SELECT RANK() OVER (ORDER BY a) FROM t", "window"),
        ("SELECT DISTINCT a FROM t JOIN u ON a = b ORDER BY 1 LIMIT 2", "join order_by limit distinct"),
        ("WITH c AS (SELECT 1 UNION SELECT 2) SELECT * FROM c", "cte set_operation"),
        ("SELECT a FROM (SELECT 1 a) GROUP BY a HAVING COUNT(*) > 1", "aggregate group_by having subquery"),
        ("SELECT CASE WHEN a THEN strftime('%Y', d) END FROM t", "case date_function"),
    ],
)
def test_clauses(sql, clauses, schema):
    assert clauses_of(sql, schema.dialect) == tuple(clauses.split())


@pytest.mark.parametrize("around", ["{}", "SELECT * FROM ({})", "SELECT 1 UNION {}"])
def test_another_join_order_is_known_at_any_depth(schema, around):
    def tree(tables):
        return normal_form(around.format(f"SELECT m.id {tables}"), schema, "").tree

    assert same_but_for_join_order(tree(JOINED), tree("FROM loans l JOIN members m ON l.member_id = m.id"))
    assert not same_but_for_join_order(tree(JOINED), tree("FROM loans l LEFT JOIN members m ON l.member_id = m.id"))
