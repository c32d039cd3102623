"""Where a query computes with four-byte floats, and how to make it use eight."""

from collections.abc import Collection, Iterable

from sqlglot import exp

from sqljury.core.sql.lineage import Definition, Lineage, Stored

# The name of the type in each engine that has it.
_FOUR_BYTES = {"duckdb": "FLOAT", "postgres": "REAL", "trino": "REAL"}


def four_byte_nodes(lineage: Lineage, definitions: Iterable[Definition]) -> list[exp.Expr]:
    """The casts to that type, and the references to stored columns of it, that the definitions are made of."""
    if not (kind := _FOUR_BYTES.get(lineage.schema.dialect)):
        return []
    stored = {
        Stored(table.name.lower(), column.name.lower())
        for table in lineage.schema.tables
        for column in table.columns
        if column.type.upper() == kind
    }
    return [
        node
        for node in lineage.nodes_in(definitions)
        if (isinstance(node, exp.DataType) and node.is_type("float"))
        or (isinstance(node, exp.Column) and not stored.isdisjoint(lineage.resolve(node)))
    ]


def with_doubles(tree: exp.Query, nodes: Collection[exp.Expr], dialect: str) -> str:
    """The query's text with each of `nodes` as a double."""
    marked, copy = set(map(id, nodes)), tree.copy()
    for node in [twin for node, twin in zip(tree.walk(), copy.walk(), strict=True) if id(node) in marked]:
        if isinstance(node, exp.DataType):
            node.replace(exp.DataType.build("double"))
        else:
            double = exp.cast(node, "double")
            is_output = isinstance(node.parent, exp.Select) and node.arg_key == "expressions"
            node.replace(exp.Alias(this=double, alias=node.this.copy()) if is_output else double)
    return copy.sql(dialect, copy=False)
