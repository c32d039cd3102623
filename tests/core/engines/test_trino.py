"""Runs only when SQLJURY_TEST_TRINO is a server's URL, such as trino://me@localhost:8080/tpch/tiny."""

import os

import pytest

from sqljury.core.domain.database import Limits, Source
from sqljury.core.engines.connect import connect, describe

URL = os.environ.get("SQLJURY_TEST_TRINO", "")


@pytest.mark.skipif(not URL, reason="SQLJURY_TEST_TRINO is not set")
def test_trino():
    source = Source(URL, limits=Limits(8, 100), read_only_role=True)
    assert "nation" in [table.name for table in describe(source).schema.tables]
    run = connect(source).run
    assert run("SELECT count(*) FROM nation; -- all").rows == [(25,)]
    assert run("SELECT nope FROM nation").outcome == "sql_error"
    assert run("DROP TABLE nation").outcome == "sql_error"
    assert run("SELECT * FROM sf100.orders").outcome == "too_many_rows"
    assert run("SELECT sum(quantity) FROM sf1000.lineitem").outcome == "timeout"
    running = "SELECT count(*) FROM system.runtime.queries WHERE state = 'RUNNING'"
    assert run(running).rows == [(1,)]
