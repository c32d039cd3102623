"""Which of a server's tables, views and functions a query names."""

from collections.abc import Collection

from sqlglot import exp

from sqljury.core.sql.parse import parse


def names_read(sql: str, dialect: str, known: Collection[str]) -> set[str]:
    """`known` holds names in lower case, some of them as `schema.name`."""
    tree = parse(sql, dialect)
    if tree is None:
        return {name for name in known if name.rpartition(".")[2] in sql.lower()}
    found = set()
    for table in tree.find_all(exp.Table):
        whole = f"{table.db}.{table.name}".lower()
        found.add(whole if whole in known else table.name.lower())
    if functions := {function.name.lower() for function in tree.find_all(exp.Anonymous)}:
        found |= {name for name in known if name.rpartition(".")[2] in functions}
    return found
