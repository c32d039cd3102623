import pickle

import pytest

from sqljury.core.domain.database import Schema
from sqljury.core.domain.inspection import Blame
from sqljury.core.sql.features import clauses_of
from sqljury.core.sql.lexer import WordKind
from sqljury.core.sqldiff.diff import diff_sql
from sqljury.core.sqldiff.join_order import same_but_for_join_order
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
        diff = diff_sql(a, b, schema, flipped=as_written)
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
    diff = diff_sql("SELECT name FROM members WHERE age > 3", answer, schema, flipped=True)
    assert "\n".join(lines(diff, "right")) == answer
    assert marked(diff, "right", Mark.CHANGED) == [">="]


@pytest.mark.parametrize("as_written", [False, True])
def test_a_repair_tells_the_culprit_from_other_changes(as_written, schema):
    gold = "SELECT COUNT(*) FROM loans WHERE state = 'Late'"
    answer = "SELECT COUNT(id) FROM loans WHERE state = 'late'"
    diff = diff_sql(gold, answer, schema, flipped=as_written, repaired=answer.replace("late", "Late"))
    assert [marked(diff, side, Mark.CULPRIT) for side in ("left", "right")] == [["'Late'"], ["'late'"]]
    assert [marked(diff, side, Mark.CHANGED) for side in ("left", "right")] == [["*"], ["id"]]


def test_a_condition_is_marked_whole_where_one_word_would_be_missed(schema):
    gold = "SELECT id FROM loans WHERE ABS(fee) = 2 AND state NOT IN ('a', 'b')"
    answer = "SELECT id FROM loans WHERE ROUND(fee) = 2 AND state != 'a'"
    diff = diff_sql(gold, answer, schema, repaired=gold.replace("ABS", "ROUND"))
    assert marked(diff, "right", Mark.CULPRIT) == ["state", "!=", "'a'"]
    assert marked(diff, "right", Mark.CHANGED) == ["ROUND"]


def test_texts_with_little_in_common_are_shown_as_written_with_only_the_fault_marked(schema):
    gold = "SELECT city, SUM(fee) FROM members m LEFT JOIN loans l ON l.member_id = m.id WHERE age > 3 GROUP BY 1"
    answer = """with owed as (select member_id, sum(fee) as total, count(*) as n from loans group by member_id),
  people as (select id, city from members)
select p.city, sum(o.total), sum(o.n) from people p join owed o on o.member_id = p.id group by p.city"""
    join, gap = answer.index("join"), answer.index("members)") + len("members")
    diff = diff_sql(gold, answer, schema, blames=[Blame(join, join + 4, "left"), Blame(gap, gap, "where")])
    assert lines(diff, "left") == [gold]
    assert "\n".join(lines(diff, "right")) == answer.replace("members)", "members[…])")
    assert marked(diff, "right", Mark.CULPRIT) == ["[…]", "join"]
    assert not marked(diff, "left", Mark.CHANGED) + marked(diff, "right", Mark.CHANGED)
    assert marked(diff_sql(gold, answer, schema, flipped=True), "right", Mark.CHANGED)


def test_what_is_missing_is_marked_with_no_gold_sql(schema):
    answer = "SELECT name FROM members ORDER BY 1"
    gap = answer.index(" ORDER")
    assert marked(diff_sql("", answer, schema, blames=[Blame(gap, gap, "where")]), "right", Mark.CULPRIT) == ["[…]"]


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
    either = f"{JOINED} AND a = 1 OR b = 2"
    assert not same_but_for_join_order(tree(either), tree(f"{JOINED} AND b = 2 OR a = 1"))
