"""Takes a clause apart into the conditions that AND joins."""

from sqlglot import exp


def conjuncts(clause: exp.Expr | None) -> list[exp.Expr]:
    """Returns the conditions with their own brackets, so that the text of each can stand beside an AND."""
    if isinstance(clause, exp.Where | exp.Having | exp.Qualify):
        clause = clause.this
    if not clause:
        return []
    inner = _unbracketed(clause)
    return conjuncts(inner.this) + conjuncts(inner.expression) if isinstance(inner, exp.And) else [clause]


def bare_conjuncts(clause: exp.Expr | None) -> list[exp.Expr]:
    """Returns the conditions without their brackets."""
    return [_unbracketed(condition) for condition in conjuncts(clause)]


def _unbracketed(node: exp.Expr) -> exp.Expr:
    return _unbracketed(node.this) if isinstance(node, exp.Paren) else node
