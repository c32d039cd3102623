"""What PostgreSQL can cheaply tell of changes to each table, view and function."""

import sqlalchemy

# A view changes with what it selects from, and a table with its partitions. The server does not record what
# a function reads, so the user's own functions change with every table.
_MARKS = """
WITH RECURSIVE own_schemas AS (
    SELECT oid, nspname FROM pg_namespace WHERE nspname !~ '^(pg_|information_schema$)'
), relations AS (
    SELECT c.oid, nspname, relname, relkind, concat_ws(' ',
        pg_relation_filenode(c.oid), pg_stat_get_tuples_inserted(c.oid),
        pg_stat_get_tuples_updated(c.oid), pg_stat_get_tuples_deleted(c.oid),
        (SELECT md5(ev_action::text) FROM pg_rewrite WHERE ev_class = c.oid AND ev_type = '1'),
        (SELECT md5(string_agg(concat_ws(' ', attname, atttypid, atttypmod), ' ' ORDER BY attnum))
         FROM pg_attribute WHERE attrelid = c.oid)
    ) AS mark
    FROM pg_class c JOIN own_schemas n ON n.oid = relnamespace WHERE relkind IN ('r', 'p', 'v', 'm', 'f')
), everything AS (
    SELECT md5(string_agg(mark, ',' ORDER BY oid)) AS mark FROM relations
), functions AS (
    SELECT p.oid, nspname, proname,
        concat(md5(prosrc), CASE WHEN provolatile <> 'i' THEN (SELECT mark FROM everything) END) AS mark
    FROM pg_proc p JOIN own_schemas n ON n.oid = pronamespace
    WHERE NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_proc'::regclass AND objid = p.oid AND deptype = 'e')
), named AS (
    SELECT oid, false AS is_function, nspname, relname AS name, pg_table_is_visible(oid) AS visible, mark FROM relations
    UNION ALL SELECT oid, true, nspname, proname, pg_function_is_visible(oid), mark FROM functions
), uses AS (
    SELECT inhparent AS outer_oid, inhrelid AS oid, false AS is_function FROM pg_inherits
    UNION SELECT ev_class, refobjid, refclassid = 'pg_proc'::regclass
    FROM pg_rewrite r JOIN relations v ON v.oid = ev_class AND relkind = 'v'
    JOIN pg_depend ON classid = 'pg_rewrite'::regclass AND objid = r.oid
    WHERE refclassid IN ('pg_class'::regclass, 'pg_proc'::regclass)
), reads AS (
    SELECT nspname, name, visible, oid, is_function FROM named
    UNION SELECT nspname, name, visible, u.oid, u.is_function
    FROM reads r JOIN uses u ON u.outer_oid = r.oid AND NOT r.is_function
)
SELECT lower(written), left(md5(string_agg(n.mark, ',' ORDER BY n.oid, n.is_function)), 16)
FROM reads r JOIN named n USING (oid, is_function),
    LATERAL (VALUES (r.nspname || '.' || r.name), (CASE WHEN r.visible THEN r.name::text END)) AS names (written)
WHERE written IS NOT NULL GROUP BY 1
"""


def read_marks(connection: sqlalchemy.Connection) -> dict[str, str]:
    """By `schema.name`, and by `name` too for what the search path finds."""
    connection.exec_driver_sql("SET LOCAL jit = off")  # the planner takes this query for a huge one
    return {row[0]: row[1] for row in connection.exec_driver_sql(_MARKS)}
