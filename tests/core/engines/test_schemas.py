"""The schema that a model is shown holds what a query can use, spelt as a query must spell it."""

import json
import sqlite3
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import duckdb
import pytest
from sqlglot import Dialect

from sqljury.core.domain.context import Context
from sqljury.core.domain.database import ForeignKey, Schema, Source
from sqljury.core.engines.connect import connect, describe
from sqljury.core.prompt.schema_text import schema_text
from sqljury.core.sql.dialects import needs_quotes, written

SHOP = """
CREATE ROLE clerk LOGIN PASSWORD 'made-up';
CREATE SCHEMA crm; CREATE SCHEMA hr;
CREATE TYPE cup AS ENUM ('小', 'chef''s'); ALTER TYPE cup ADD VALUE 'tiny' BEFORE '小';
CREATE DOMAIN code AS varchar(8); CREATE DOMAIN size AS cup;
CREATE TYPE address AS ("City" text, zip code);
CREATE TABLE crm.customer (id int PRIMARY KEY, home address, spot point);
CREATE TABLE hr.staff (id int PRIMARY KEY);
CREATE TABLE secret (id int PRIMARY KEY);
CREATE TABLE users (id int PRIMARY KEY, name text, password text UNIQUE);
CREATE TABLE events (day int PRIMARY KEY) PARTITION BY LIST (day);
CREATE TABLE events_1 PARTITION OF events FOR VALUES IN (1);
CREATE TABLE logs (day int) PARTITION BY LIST (day);
CREATE TABLE logs_1 PARTITION OF logs FOR VALUES IN (1);
CREATE TABLE orders (
  customer int REFERENCES crm.customer, seller int REFERENCES hr.staff, day int REFERENCES events,
  one size NOT NULL, many cup[], "left" numeric(9, 2)
);
CREATE MATERIALIZED VIEW unfilled AS SELECT 1 WITH NO DATA;
COMMENT ON COLUMN orders.day IS '100% sure';
GRANT USAGE ON SCHEMA crm TO clerk;
GRANT SELECT ON crm.customer, hr.staff, events, events_1, logs_1, orders, unfilled TO clerk;
GRANT SELECT (id, name) ON users TO clerk;
ALTER ROLE clerk SET search_path = public, crm;
"""
SHOWN = """\
CREATE TABLE events (
  day INTEGER NOT NULL,
  PRIMARY KEY (day)
);

CREATE TABLE logs_1 (
  day INTEGER
);

CREATE TABLE orders (
  customer INTEGER,
  seller INTEGER,
  day INTEGER,  -- 100% sure
  one ENUM('tiny', '小', 'chef''s') NOT NULL,
  many ENUM('tiny', '小', 'chef''s')[],
  "left" NUMERIC(9,2),
  FOREIGN KEY (customer) REFERENCES crm.customer (id),
  FOREIGN KEY (day) REFERENCES events (day)
);

CREATE TABLE users (
  id INTEGER NOT NULL,
  name TEXT,
  PRIMARY KEY (id)
);

CREATE TABLE crm.customer (
  id INTEGER NOT NULL,
  home ROW("City" TEXT, zip VARCHAR(8)),
  spot POINT,
  PRIMARY KEY (id)
);"""


def test_postgres_shows_what_the_role_can_read(postgres, monkeypatch):
    with postgres.admin() as admin:
        admin.execute("CREATE DATABASE shown")
        reserved = [word for (word,) in admin.execute("SELECT word FROM pg_get_keywords() WHERE catcode IN ('R', 'T')")]
    server = postgres._replace(url=postgres.url.removesuffix("postgres") + "shown")
    with server.admin() as admin:
        admin.execute(SHOP)
    monkeypatch.setenv("SECRET", "made-up")
    source = Source(server.url.replace("jury@", "clerk@"), password_env="SECRET")
    schema = describe(source).schema
    assert schema_text(schema, Context()) == SHOWN
    assert [word for word in reserved if not needs_quotes(word, schema)] == []
    with closing(connect(source)) as engine:
        for table in schema.tables:
            columns = ", ".join(written(schema, column.name) for column in table.columns)
            assert engine.run(f"SELECT {columns} FROM {written(schema, table.namespace, table.name)}").rows == []


def test_sqlite_hides_the_tables_behind_a_virtual_one(tmp_path):
    with closing(sqlite3.connect(tmp_path / "d.sqlite")) as connection:
        connection.executescript("""
            CREATE VIRTUAL TABLE notes USING fts5(body); CREATE VIRTUAL TABLE boxes USING rtree(id, low, high);
            CREATE TABLE notes_archive (id INTEGER PRIMARY KEY AUTOINCREMENT); CREATE VIEW lost AS SELECT * FROM gone;
        """)
    tables = describe(Source(str(tmp_path / "d.sqlite"))).schema.tables
    assert [table.name for table in tables] == ["notes", "boxes", "notes_archive"]


def test_duckdb_hides_views_that_cannot_be_read_and_keys_keep_their_schema(tmp_path):
    (tmp_path / "x.csv").write_text("a\n1\n")
    with duckdb.connect(tmp_path / "d.duckdb") as connection:
        connection.execute(f"""
            CREATE SCHEMA s; CREATE TABLE s.a (id INT PRIMARY KEY); CREATE TABLE s.b (a INT REFERENCES s.a (id));
            CREATE TABLE gone (x INT); CREATE VIEW lost AS FROM gone; DROP TABLE gone;
            CREATE VIEW filed AS FROM '{tmp_path / "x.csv"}'; CREATE VIEW s.fine AS FROM s.a;
        """)
    schema = describe(Source(str(tmp_path / "d.duckdb"))).schema
    assert [table.name for table in schema.tables] == ["a", "b", "fine"]
    assert "REFERENCES s.a (id)" in schema_text(schema, Context())


@pytest.mark.parametrize("engine", [sqlite3, duckdb])
def test_a_column_named_like_any_keyword_can_be_read_as_it_is_shown(engine):
    words = {word for (word,) in duckdb.connect().execute("SELECT keyword_name FROM duckdb_keywords()").fetchall()}
    words |= {word.lower() for word in Dialect.get_or_raise("sqlite").tokenizer_class.KEYWORDS if word.isidentifier()}
    schema = Schema(engine.__name__.rstrip("3"))
    stored = ", ".join(f'"{word}" INT DEFAULT 7' for word in words)
    shown = ", ".join(written(schema, word) for word in words)
    with closing(engine.connect(":memory:")) as connection:
        connection.execute(f"CREATE TABLE t ({stored})").execute("INSERT INTO t DEFAULT VALUES")
        assert connection.execute(f"SELECT {shown} FROM t").fetchall() == [(7,) * len(words)]


@pytest.mark.parametrize("dialect", ["bigquery", "trino"])
def test_a_warehouse_needs_quotes_around_its_keywords_and_other_scripts(dialect):
    names = [*Dialect.get_or_raise(dialect).generator_class.RESERVED_KEYWORDS, "売上"]
    assert [name for name in names if not needs_quotes(name, Schema(dialect))] == []


def test_snowflake_names_are_as_stored_and_quoted_unless_in_upper_case():
    dialect = pytest.importorskip("snowflake.sqlalchemy.snowdialect").SnowflakeDialect()
    from sqlalchemy import Integer

    from sqljury.core.engines.warehouse_engine import _tables

    reflected = dialect.normalize_name
    key = (None, reflected("events"))
    names = ("ID", "order_date", "CustomerName", "売上", "ORDER")
    link = {"constrained_columns": [reflected("order_date")], "referred_columns": [reflected("DAY")]}
    link |= {"referred_schema": reflected("CAL"), "referred_table": reflected("DAYS")}
    inspector = SimpleNamespace(
        dialect=dialect,
        get_view_names=list,
        get_multi_columns=lambda kind: {
            key: [{"name": reflected(name), "type": Integer(), "nullable": True} for name in names]
        },
        get_multi_foreign_keys=lambda kind: {key: [link]},
        **{f"get_multi_{what}": lambda kind: {} for what in ("pk_constraint", "unique_constraints", "table_comment")},
    )
    (table,) = _tables(inspector, folds_to_upper=True)
    assert type(table.name) is str and tuple(column.name for column in table.columns) == names
    text = " ".join(schema_text(Schema("snowflake", (table,), True), Context()).replace(" INTEGER", "").split())
    assert text == (
        'CREATE TABLE "events" ( ID, "order_date", "CustomerName", "売上", "ORDER", '
        'FOREIGN KEY ("order_date") REFERENCES CAL.DAYS (DAY) );'
    )
    assert written(Schema("snowflake"), "order_date") == "order_date"  # on a local copy


def reference(table, dataset="shop"):
    return {"projectId": "p", "datasetId": dataset, "tableId": table}


ITEM = [{"name": "order", "type": "INTEGER"}, {"name": "tags", "type": "STRING", "mode": "REPEATED"}]
DAY = {"schema": {"fields": [{"name": "n", "type": "FLOAT"}]}}
DATASET = {
    "events_20240101": DAY,
    "events_20240102": DAY,
    "hidden": None,
    "sales": {
        "schema": {
            "fields": [
                {"name": "id", "type": "INTEGER", "mode": "REQUIRED"},
                {"name": "device", "type": "RECORD", "fields": [{"name": "os", "type": "STRING"}]},
                {"name": "items", "type": "RECORD", "mode": "REPEATED", "fields": ITEM},
                {"name": "extra", "type": "JSON"},
            ]
        },
        "timePartitioning": {"type": "DAY"},
        "requirePartitionFilter": True,
        "tableConstraints": {
            "primaryKey": {"columns": ["id"]},
            "foreignKeys": [
                {
                    "name": "k",
                    "referencedTable": reference("carts", "web"),
                    "columnReferences": [{"referencingColumn": "id", "referencedColumn": "sale"}],
                }
            ],
        },
    },
}


class BigQuery(BaseHTTPRequestHandler):
    def do_GET(self):
        name = self.path.partition("?")[0].rpartition("/")[2]
        if name == "tables":
            status, body = 200, {"tables": [{"tableReference": reference(t), "type": "TABLE"} for t in DATASET]}
        elif DATASET[name]:
            status, body = 200, {"tableReference": reference(name), "type": "TABLE", **DATASET[name]}
        else:
            status, body = 403, {"error": {"message": "Denied", "errors": [{"reason": "accessDenied"}]}}
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


def test_bigquery_shows_nested_fields_keys_and_daily_tables_as_one(monkeypatch):
    monkeypatch.setenv("NO_GCE_CHECK", "true")
    bigquery = pytest.importorskip("google.cloud.bigquery")
    from google.auth.credentials import AnonymousCredentials

    from sqljury.core.engines.bigquery_engine import read_schema

    with HTTPServer(("127.0.0.1", 0), BigQuery) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        options = {"api_endpoint": f"http://127.0.0.1:{server.server_port}"}
        with bigquery.Client("p", AnonymousCredentials(), client_options=options) as client:
            events, sales = read_schema(client, "p", "shop").tables
        server.shutdown()
    assert (events.name, [column.name for column in events.columns]) == ("events_*", ["n", "_TABLE_SUFFIX"])
    assert {column.name: column.type for column in sales.columns} == {
        "id": "INT64",
        "device": "STRUCT<os STRING>",
        "items": "ARRAY<STRUCT<`order` INT64, tags ARRAY<STRING>>>",
        "extra": "JSON",
        "_PARTITIONTIME": "TIMESTAMP",
    }
    assert (sales.primary_key, sales.foreign_keys) == (("id",), (ForeignKey(("id",), "carts", ("sale",), "web"),))
    assert "_PARTITIONTIME" in sales.comment
