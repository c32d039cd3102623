from contextlib import closing
from pathlib import Path

import duckdb
import pytest
from msgspec.structs import replace

from sqljury.core.compare.result import Result
from sqljury.core.domain.table import Table
from sqljury.core.engines.connect import connect
from sqljury.suites.format.load import load_suite


@pytest.fixture(scope="session")
def thelook():
    return load_suite("thelook")


@pytest.fixture(scope="session")
def shop(thelook, tmp_path_factory):
    """An engine on the shop's data, built once."""
    (source,) = thelook.sources.values()
    path = tmp_path_factory.mktemp("thelook") / "thelook.duckdb"
    with duckdb.connect(path) as connection:
        connection.execute(Path(source.location).read_text(encoding="utf-8"))
    with closing(connect(replace(source, location=str(path)))) as engine:
        yield engine


@pytest.fixture(scope="session")
def shop_result(shop):
    """Runs a query that must not fail."""
    schema = shop.schema()

    def run(sql):
        table = shop.run(sql)
        assert isinstance(table, Table), (table, sql)
        return Result(sql, table, schema, shop.run)

    return run
