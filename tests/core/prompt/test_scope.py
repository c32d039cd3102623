import pytest
from msgspec.structs import replace

from sqljury.core.domain.context import Context, Example, LogicalTable, Relationship, SemanticModel, Term
from sqljury.core.domain.database import ColumnInfo, Database, ForeignKey, Schema, Source, TableInfo
from sqljury.core.domain.suite import Case, Suite
from sqljury.core.prompt.build import Prompter
from sqljury.core.prompt.hidden import HiddenTables
from sqljury.core.prompt.scope import visible_schema
from sqljury.core.prompt.templates import DEFAULT_PROMPT


def table(name, *columns, **more):
    return TableInfo(name, tuple(ColumnInfo(column, "INT") for column in ("id", *columns)), **more)


SCHEMA = Schema(
    "postgres",
    (
        table("orders", "user_id", foreign_keys=(ForeignKey(("user_id",), "stg_users", ("id",)),)),
        table("Orders"),
        table("stg_users", "secret"),
        table("orders", "raw_only", namespace="raw"),
        table("受注"),
        table("受注_旧"),
        table("受注明細", "受注番号", "受注_旧番号"),
        table("データ"),
        table("a.b[1]"),
        table("people", is_view=True, comment="Built from stg_users, for all users."),
    ),
)
CASE = Case("q", "How many?", ("SELECT 1",), "db")


def names(context, case=None):
    return [f"{t.namespace}.{t.name}".lstrip(".") for t in visible_schema(context, case, SCHEMA).tables]


def prompt(context, case=CASE):
    suite = Suite("s", 1, "", "", (case,), {}, DEFAULT_PROMPT, context)
    return Prompter(suite, {"db": Database(Source(""), SCHEMA, "")}).request(case).messages[0]["content"]


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("STG_*", ["stg_users"]),
        ("orders", ["orders", "raw.orders"]),
        ("public.orders", ["orders"]),
        ('public."Orders"', ["Orders"]),
        ("RAW.*", ["raw.orders"]),
        ("staging.*", []),
        ("受注", ["受注"]),
        ("受注??", ["受注_旧", "受注明細"]),
        ("テ\u3099ータ", ["データ"]),
        ("a.b[1]", ["a.b[1]"]),
    ],
)
def test_what_a_pattern_matches(pattern, expected):
    assert names(Context(tables=(pattern,))) == expected


def test_a_case_replaces_the_tables_and_adds_to_the_exclusions():
    context = Context(tables=("people",), exclude_tables=("受注_旧",))
    assert names(context, replace(CASE, tables=("受注*",), exclude_tables=("受注",))) == ["受注明細"]


def test_nothing_in_the_context_names_a_hidden_table():
    model = SemanticModel(
        "shop",
        (
            LogicalTable("sales", "orders", terms=(Term("fact", "kept", "id"), Term("fact", "x", "buyers.secret"))),
            LogicalTable("データ", "受注明細"),
            LogicalTable("buyers", "STG_USERS"),
            LogicalTable("recent", "", definition="SELECT secret FROM stg_users"),
            LogicalTable("remote", "STG_ELSEWHERE", "other"),
        ),
        instructions="Never read stg_users.",
        relationships=(Relationship("sales", "buyers", (("user_id", "id"),)),),
        verified=(Example("v1", "SELECT secret FROM __buyers"), Example("v2", "SELECT kept FROM sales, データ")),
        metrics=(Term("metric", "ratio", "sales.kept / buyers.secret"),),
    )
    context = Context(
        notes="受注_旧は使わない。受注_旧番号は残る。",
        examples=(
            Example("e1", "SELECT secret FROM stg_users"),
            Example("e2", "SELECT raw_only FROM raw.orders"),
            Example("e3", "WITH 受注 AS (SELECT 2) SELECT * FROM 受注"),
        ),
        relationships=(
            "orders.user_id = stg_users.secret",
            "受注明細.受注番号 = 受注.id",
            "受注明細.受注番号 = orders.id",
        ),
        descriptions={"stg_users": "secret", "orders.user_id": "See stg_users.id"},
        samples={"stg_users.secret": ("secret",)},
        semantic=model,
    )
    hidden = ("stg_", "STG_", "secret", "buyers", "recent", "raw_only", "受注.id", "受注_旧は", "REFERENCES")
    assert all(word in prompt(context) for word in hidden)
    text = prompt(replace(context, exclude_tables=("stg_*", "raw.*", "受注", "受注_旧", "データ")))
    assert [word for word in hidden if word in text] == []
    kept = ("fact kept", "v2", "e3", "受注明細.受注番号 = orders.id", "受注_旧番号は残る", "for all users")
    assert [words for words in kept if words not in text] == []


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("SELECT (SELECT max(id) FROM public.STG_USERS) FROM orders", ["stg_users"]),
        ("WITH stg_users AS (SELECT 1) SELECT * FROM stg_users", []),
        ("WITH stg_users AS (SELECT * FROM stg_users) SELECT * FROM stg_users", ["stg_users"]),
        ("SELECT 'stg_users' FROM people AS stg_users", []),
        ("SELECT * FROM raw.orders, orders", ["raw.orders"]),
        ("SELECT ((( FROM stg_users", ["stg_users"]),
    ],
)
def test_hidden_tables_that_a_query_reads(sql, expected):
    assert HiddenTables(Context(exclude_tables=("stg_*", "raw.*")), None, SCHEMA).read_by(sql) == expected
