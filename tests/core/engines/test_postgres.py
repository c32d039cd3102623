import datetime

import pytest
from msgspec.structs import replace

from sqljury.core.domain.database import Limits, Source
from sqljury.core.engines.connect import connect, describe
from sqljury.core.errors import SqlJuryError


@pytest.fixture(scope="session")  # a worker may come back to this file, and the database would be there already
def server(postgres, library):
    with postgres.admin() as admin:
        admin.execute("CREATE DATABASE library")
    server = postgres._replace(url=postgres.url.removesuffix("postgres") + "library")
    with server.admin() as admin:
        admin.execute(library.read_text().replace("DOUBLE", "FLOAT"))
    return server


@pytest.fixture
def source(server, monkeypatch):
    monkeypatch.setenv("SECRET", server.password)
    return Source(server.url, "2024-04-01", "Asia/Tokyo", Limits(30, 100), password_env="SECRET")


def test_schema_clock_and_errors(source):
    loans, _ = describe(source).schema.tables
    assert (loans.primary_key, loans.foreign_keys[0].table) == (("id",), "members")
    run = connect(source).run
    assert run("SELECT current_date, 'now() 5%'; -- x").rows == [(datetime.date(2024, 4, 1), "now() 5%")]
    assert str(run("DELETE FROM loans").message).startswith("Only a query")
    assert run("SELECT '札幌', nope FROM loans").position == 13
    assert connect(replace(source, limits=Limits(0.2))).run("SELECT pg_sleep(60)").outcome == "timeout"
    assert run("SELECT generate_series(1, 1000000000)").outcome == "too_many_rows"


@pytest.mark.parametrize(
    "sql",
    [
        "DELETE FROM loans",
        "SELECT 1; COMMIT; DELETE FROM loans",
        "WITH d AS (DELETE FROM loans RETURNING 1) SELECT * FROM d",
        "SELECT * INTO other FROM loans",
        "SELECT * FROM loans FOR UPDATE",
        "SELECT pg_advisory_lock(1)",
        "SELECT set_config('statement_timeout', '0', false)",
        "SELECT pg_read_file('PG_VERSION')",
        "SELECT ('PG_VERSION'::text).pg_read_file",
        "SELECT U&\"pg\\005fread\\005ffile\"('PG_VERSION')",
        "SELECT query_to_xml('SELECT 1', true, true, '')",
        "SELECT * FROM pg_hba_file_rules",
    ],
)
def test_even_a_superuser_only_reads(source, sql):
    assert connect(source).run(sql).outcome == "sql_error"
    assert connect(source).run("SELECT count(*) FROM loans").rows == [(9,)]


def test_a_dropped_connection_is_the_databases_fault(source, server):
    engine = connect(source)
    [(pid,)] = engine.run("SELECT pg_backend_pid()").rows
    with server.admin() as admin:
        admin.execute("SELECT pg_terminate_backend(%s, 2000)", [pid])
    assert engine.run("SELECT 1").outcome == "database_error"
    assert engine.run("SELECT 1").rows == [(1,)]


def test_the_password_comes_only_from_the_named_variable(source, server, monkeypatch, tmp_path):
    (tmp_path / "pgpass").write_text(f"*:*:*:*:{server.password}")
    (tmp_path / "pgpass").chmod(0o600)
    monkeypatch.setenv("PGPASSFILE", str(tmp_path / "pgpass"))
    monkeypatch.setenv("PGPASSWORD", server.password)
    with pytest.raises(SqlJuryError, match="no password supplied"):
        describe(replace(source, password_env=None))
    for url in (server.url.replace("@", f":{server.password}@"), f"{server.url}?password={server.password}"):
        with pytest.raises(SqlJuryError, match="--password-env") as caught:
            describe(Source(url))
        assert server.password not in str(caught.value)


def test_other_servers_need_the_users_word(server):
    with pytest.raises(SqlJuryError, match="--read-only-role"):
        describe(Source(server.url.replace("postgresql", "trino")))
