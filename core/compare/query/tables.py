"""The tables that a query reads, told from its CTEs."""

from sqlglot import exp


def tables_read(tree: exp.Query) -> set[str]:
    read: set[str] = set()
    seen: set[int] = set()
    # A CTE that nothing uses reads nothing.
    pending: list[exp.Expr] = [tree]
    while pending:
        for node in pending.pop().walk(prune=lambda node: isinstance(node, exp.With)):
            if isinstance(node, exp.Table) and node.name:
                if (cte := _cte_named_by(node)) is None:
                    read.add(node.name.lower())
                elif id(cte) not in seen:
                    seen.add(id(cte))
                    pending.append(cte.this)
    return read


def _cte_named_by(table: exp.Table) -> exp.CTE | None:
    inside = table.find_ancestor(exp.CTE)
    query = None if table.db else table.find_ancestor(exp.Query)
    while query:
        for cte in query.ctes:
            # Within its own body, the name of a CTE is the table's that it hides.
            if cte.alias.lower() == table.name.lower() and (cte is not inside or cte.find(exp.Union)):
                return cte
        query = query.find_ancestor(exp.Query)
    return None
