import pytest

from sqljury.core.domain.database import ColumnInfo, ForeignKey, Schema, TableInfo
from sqljury.core.domain.inspection import Blame
from sqljury.core.sqldiff.diff import diff_sql
from sqljury.core.sqldiff.meaning import meaning_of
from sqljury.core.sqldiff.records import Likeness
from sqljury.core.sqldiff.shown_steps import shown_steps


def table(name, key, *references, **columns):
    infos = (ColumnInfo(key, "INTEGER", True), *(ColumnInfo(*item) for item in columns.items()))
    keys = tuple(ForeignKey((column,), target, (column,)) for column, target in references)
    return TableInfo(name, infos, primary_key=(key,), foreign_keys=keys)


SCHEMA = Schema(
    "duckdb",
    (
        table("shops", "shop", city="TEXT", parent="INTEGER", 名前="TEXT"),
        table(
            "sales", "sale", ("shop", "shops"), shop="INTEGER", fee="DOUBLE", day="DATE", sold="TIMESTAMP", kind="TEXT"
        ),
        table("returns", "id", ("sale", "sales"), sale="INTEGER"),
    ),
)
SALES = "SELECT sale FROM sales WHERE "
BY_CITY = "SELECT city, sum(fee) FROM shops {} GROUP BY city"
RUNNING = "SELECT * FROM (SELECT day, kind, sum(fee) OVER (PARTITION BY kind ORDER BY day) AS r FROM sales {}) {}"
PAIRS = "SELECT {0}.city FROM shops {0} JOIN shops {1} ON {0}.parent = {1}.shop WHERE {2}.名前 = '本店'"


def differing(a, b):
    diff = diff_sql(a, b, SCHEMA)
    assert diff.meaning
    return {row.aspect.value for row in diff.differences}


@pytest.mark.parametrize(
    ("a", "b"),
    [
        (
            BY_CITY.format("JOIN sales USING (shop) WHERE kind = 'a' AND 名前 <> '本店'"),
            "WITH 対象 AS (SELECT * FROM sales WHERE 'a' = kind), "
            "s(k, c) AS (SELECT shop, city FROM shops WHERE NOT 名前 = '本店') "
            "SELECT c AS 市, sum(x.fee) AS 計 FROM 対象 x, s WHERE s.k = x.shop GROUP BY 1",
        ),
        (SALES + "year(sold) = 2024", SALES + "sold >= DATE '2024-01-01' AND sold < TIMESTAMP '2025-01-01 00:00:00'"),
        (SALES + "EXTRACT(YEAR FROM day) = 2024", SALES + "day BETWEEN '2024-01-01' AND '2024-12-31'"),
        (SALES + "strftime(sold, '%Y-%m') = '2024-02'", SALES + "sold::DATE BETWEEN '2024-02-01' AND '2024-02-29'"),
        (SALES + "date_trunc('month', sold) > '2024-01-15'", SALES + "sold >= '2024-02-01'"),
        (SALES + "kind IN ('b', 'a')", SALES + "kind = 'a' OR kind = 'b'"),
        (SALES + "NOT (fee < 1 OR kind IS NULL)", SALES + "kind IS NOT NULL AND fee >= 1"),
        (SALES + "coalesce(fee, 0) < 5", SALES + "fee IS NULL OR fee < 5"),
        (
            "SELECT sum(fee) FILTER (WHERE kind = 'a'), count(*) FILTER (WHERE fee > 1) FROM sales",
            "SELECT sum(CASE kind WHEN 'a' THEN fee END), count(CASE WHEN fee > 1 THEN 1 END) FROM sales",
        ),
        (
            BY_CITY.format("s LEFT JOIN sales x ON s.shop = x.shop AND kind = 'a'"),
            BY_CITY.format("LEFT JOIN (SELECT * FROM sales WHERE kind = 'a') USING (shop)"),
        ),
        (
            "SELECT city FROM shops s WHERE NOT EXISTS (SELECT 1 FROM sales x WHERE x.shop = s.shop)",
            "SELECT city FROM shops s LEFT JOIN sales x ON x.shop = s.shop WHERE x.sale IS NULL",
        ),
        ("SELECT DISTINCT kind FROM sales", "SELECT kind FROM sales GROUP BY kind"),
        (
            "SELECT kind FROM sales GROUP BY kind HAVING count(*) > 2",
            "SELECT kind FROM (SELECT kind, count(sale) AS n FROM sales GROUP BY ALL) WHERE n >= 3",
        ),
        (RUNNING.format("WHERE kind = 'a'", ""), RUNNING.format("", "WHERE kind = 'a'")),
        (PAIRS.format("a", "b", "b"), PAIRS.format("y", "x", "x")),
    ],
)
def test_two_layouts_of_the_same_logic_do_not_differ(a, b):
    assert not differing(a, b)


@pytest.mark.parametrize(
    ("a", "b", "aspect"),
    [
        (BY_CITY.format("JOIN sales USING (shop)"), BY_CITY.format("LEFT JOIN sales USING (shop)"), "joins"),
        (
            BY_CITY.format("s LEFT JOIN sales x ON s.shop = x.shop AND kind = 'a'"),
            BY_CITY.format("s LEFT JOIN sales x ON s.shop = x.shop WHERE kind = 'a'"),
            "joins",
        ),
        (
            BY_CITY.format("s LEFT JOIN sales x ON s.shop = x.shop AND city = 'a'"),
            BY_CITY.format("s LEFT JOIN sales x ON s.shop = x.shop WHERE city = 'a'"),
            "keeps",
        ),
        (RUNNING.format("WHERE year(day) = 2024", ""), RUNNING.format("", "WHERE year(day) = 2024"), "keeps"),
        (
            "SELECT kind FROM sales WHERE fee > 5 GROUP BY kind",
            "SELECT kind FROM (SELECT kind, sum(fee) AS fee FROM sales GROUP BY kind) WHERE fee > 5",
            "keeps",
        ),
        (
            "SELECT sale FROM (SELECT * FROM sales ORDER BY fee LIMIT 3) WHERE kind = 'a'",
            SALES + "kind = 'a' ORDER BY fee LIMIT 3",
            "keeps",
        ),
        (SALES + "year(sold) = 2024", SALES + "sold BETWEEN '2024-01-01' AND '2024-12-31'", "keeps"),
        (SALES + "fee > 2", SALES + "fee >= 3", "keeps"),
        (SALES + "(fee > 2 OR shop = 1) AND kind = 'a'", SALES + "fee > 2 OR shop = 1 AND kind = 'a'", "keeps"),
        (PAIRS.format("a", "b", "a"), PAIRS.format("a", "b", "b"), "keeps"),
        ("SELECT DISTINCT kind FROM sales", "SELECT kind FROM sales", "groups"),
        ("SELECT count(DISTINCT kind) FROM sales", "SELECT count(kind) FROM sales", "measures"),
        ("SELECT fee - (shop - sale) FROM sales", "SELECT fee - shop - sale FROM sales", "measures"),
        ("SELECT avg(fee) FROM sales", "SELECT avg(a) FROM (SELECT avg(fee) a FROM sales GROUP BY shop)", "measures"),
        ("SELECT sum(fee) FROM sales", "SELECT sum(fee) FROM sales LEFT JOIN returns USING (sale)", "measures"),
        (
            "SELECT city FROM shops s WHERE NOT EXISTS (SELECT 1 FROM sales x WHERE x.shop = s.shop)",
            "SELECT city FROM shops WHERE shop NOT IN (SELECT shop FROM sales)",
            "joins",
        ),
        (SALES + "TRUE ORDER BY fee", SALES + "TRUE ORDER BY fee DESC", "sorts"),
    ],
)
def test_a_real_difference_shows(a, b, aspect):
    assert aspect in differing(a, b)


def test_the_fault_is_told_from_other_differences():
    gold = "SELECT sum(fee) FROM sales WHERE kind = 'a'"
    answer = "SELECT round(sum(fee), 2), max(day) FROM sales WHERE fee > 0"
    rows = diff_sql(gold, answer, SCHEMA, repaired=f"{answer} AND kind = 'a'").differences
    assert [(row.aspect.value, row.likeness, bool(row.left), bool(row.right)) for row in rows] == [
        ("keeps", Likeness.FAULT, True, False),
        ("keeps", Likeness.DIFFERS, False, True),
        ("measures", Likeness.DIFFERS, False, True),
        ("measures", Likeness.FORM, True, True),
    ]
    first = diff_sql(gold, answer, SCHEMA, blames=[Blame(answer.index("fee > 0"), len(answer), "")]).differences[0]
    assert (first.likeness, first.right) == (Likeness.FAULT, "sales.fee > 0")


def test_a_join_that_repeats_rows_is_marked_and_the_sorting_is_not():
    answer = "SELECT city, sum(parent) AS n FROM shops JOIN sales USING (shop) GROUP BY city ORDER BY n"
    repaired = answer.replace("JOIN sales", "JOIN (SELECT shop FROM sales GROUP BY shop) AS s")
    gold, at = repaired.removesuffix(" ORDER BY n"), answer.index("sales")
    rows = diff_sql(gold, answer, SCHEMA, repaired=repaired, blames=[Blame(at, at + 5, "")]).differences
    faults = {row.aspect.value for row in rows if row.likeness is Likeness.FAULT}
    assert "joins" in faults
    assert "sorts" not in faults


def test_a_filter_that_moved_into_an_aggregate_is_not_called_missing():
    answer = "SELECT sum(fee) FILTER (WHERE kind = 'a') FROM sales"
    rows = diff_sql("SELECT sum(fee) FROM sales WHERE kind = 'a'", answer, SCHEMA).differences
    assert [bool(row.right) for row in rows if row.aspect == "keeps"] == [True]


def test_a_query_that_doubles_at_each_step_is_given_up():
    ctes = ", ".join(f"t{n + 1} AS (SELECT a.x + b.x AS x FROM t{n} a, t{n} b)" for n in range(40))
    assert meaning_of(f"WITH t0 AS (SELECT fee AS x FROM sales), {ctes} SELECT x FROM t40", SCHEMA) is None


def test_a_diagnosis_without_a_repair_marks_the_step_that_it_names():
    sql = "WITH a AS (SELECT 1 AS x), b AS (SELECT x FROM a) SELECT x FROM b"
    for blame in (Blame(-1, -1, "why", step="B"), Blame(sql.index("x FROM a"), sql.index(") SELECT"), "why")):
        assert [step.reason for step in shown_steps(sql, "duckdb", [blame])] == ["", "why", ""]
