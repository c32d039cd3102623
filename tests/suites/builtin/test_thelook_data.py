import hashlib
from pathlib import Path

import duckdb
import pytest

from sqljury.core.engines.connect import describe

CHECKSUM = "145dbec787d0a437"

# Each finds the rows that break what the schema's comments and the semantic model promise.
CONTRADICTIONS = {
    "an order before sign-up": "FROM orders o JOIN users u ON u.id = user_id WHERE o.created_at <= u.created_at",
    "an event before sign-up": "FROM events e JOIN users u ON u.id = user_id WHERE e.created_at < u.created_at",
    "two orders of a user at once": "SELECT 1 FROM orders GROUP BY user_id, created_at HAVING COUNT(*) > 1",
    "times that do not fit the status": """
        FROM orders
        WHERE (shipped_at IS NULL) <> (status IN ('Processing', 'Cancelled'))
           OR (delivered_at IS NOT NULL) <> (status IN ('Complete', 'Returned'))
           OR (returned_at IS NOT NULL) <> (status = 'Returned')
           OR shipped_at <= created_at OR delivered_at <= shipped_at OR returned_at <= delivered_at""",
    "a time after the clock": """
        FROM (SELECT GREATEST(created_at, shipped_at, delivered_at, returned_at) AS t FROM orders
              UNION ALL SELECT created_at FROM events UNION ALL SELECT created_at FROM inventory_items)
        WHERE t >= '2025-01-01'""",
    "an order unlike its items": """
        SELECT order_id, user_id, status, created_at, shipped_at, delivered_at, returned_at, num_of_item FROM orders
        EXCEPT
        SELECT order_id, user_id, status, created_at, shipped_at, delivered_at, returned_at, COUNT(*)
        FROM order_items GROUP BY ALL""",
    "an item unlike its unit of stock": """
        FROM order_items i JOIN inventory_items s ON s.id = inventory_item_id
        WHERE s.product_id <> i.product_id OR s.created_at >= i.created_at OR sale_price > product_retail_price
           OR sold_at IS DISTINCT FROM IF(status = 'Cancelled', NULL, i.created_at)""",
    "an order without its purchase event": """
        SELECT user_id, created_at FROM orders
        EXCEPT SELECT user_id, created_at FROM events WHERE event_type = 'purchase'""",
    "a broken session": """
        SELECT 1 FROM events GROUP BY session_id
        HAVING COUNT(DISTINCT (user_id, browser, traffic_source, created_at::DATE)) > 1
            OR MAX(sequence_number) <> COUNT(*)
            OR COUNT_IF(event_type = 'purchase') > LEAST(1, COUNT_IF(event_type = 'cart'))
            OR COUNT_IF(event_type = 'cart') > COUNT_IF(event_type = 'product')""",
    "a view of no product": """
        SELECT uri FROM events WHERE event_type = 'product' EXCEPT SELECT '/product/' || id FROM products""",
}


def checksum(rows_of, schema):
    digest = hashlib.sha256()
    for name in sorted(table.name for table in schema.tables):
        digest.update(repr(rows_of(f"FROM {name} ORDER BY 1")).encode())
    return digest.hexdigest()[:16]


def test_the_data_has_not_changed(thelook, shop):
    """Scores are comparable only on the same rows: with new data, raise the suite's version."""
    assert (thelook.version, checksum(lambda sql: list(shop.run(sql).rows), shop.schema())) == (1, CHECKSUM)


def test_the_script_needs_no_files_and_leaves_only_its_tables(thelook, shop):
    (source,) = thelook.sources.values()
    with duckdb.connect(config={"enable_external_access": False, "threads": 4}) as connection:
        connection.execute("SET TimeZone = 'Asia/Tokyo'")
        connection.execute(Path(source.location).read_text(encoding="utf-8"))
        assert checksum(lambda sql: connection.execute(sql).fetchall(), shop.schema()) == CHECKSUM
        assert len(connection.execute("FROM duckdb_tables()").fetchall()) == 7
        assert not connection.execute("FROM duckdb_functions() WHERE NOT internal").fetchall()
        assert not connection.execute("FROM duckdb_variables()").fetchall()


def test_the_sandbox_builds_it_with_keys_and_comments(thelook):
    (source,) = thelook.sources.values()
    tables = describe(source).schema.tables
    assert all(table.primary_key and table.comment for table in tables)
    assert sum(len(table.foreign_keys) for table in tables) == 9


@pytest.mark.parametrize("contradiction", CONTRADICTIONS)
def test_the_data_agrees_with_itself(shop_result, contradiction):
    assert shop_result(CONTRADICTIONS[contradiction]).rows == []
