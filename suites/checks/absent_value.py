"""Finds a filter on a value that the column never holds, such as 'cancelled' where the data says 'Cancelled'."""

from collections.abc import Iterator

from rapidfuzz import fuzz, process, utils
from sqlglot import exp

from sqljury.core.domain.cells import quoted
from sqljury.core.messages import Words, msg
from sqljury.suites.checks.gold import Finding, Gold, StoredColumn

_WRAPPERS = (exp.Lower, exp.Upper, exp.Trim, exp.Paren)
_MOST_VALUES = 50  # of one gold, since each costs a query
_NEAR_ENOUGH = 70


def absent_value(gold: Gold) -> Iterator[Finding]:
    for test, subject, value in list(_tests(gold))[:_MOST_VALUES]:
        inner = subject
        while isinstance(inner, _WRAPPERS):
            inner = inner.this
        column = gold.stored(inner) if isinstance(inner, exp.Column) and not _is_merged(inner) else None
        if column is None:
            continue
        probed = subject.transform(lambda node, own=column.node: own.copy() if isinstance(node, exp.Column) else node)
        found = gold.run(column.select(test(this=probed, expression=value.copy())).limit(1))
        if found is not None and not len(found):
            name = str(column) if inner is subject else gold.text(subject)
            shown = gold.text(value)
            cause = (
                msg("{name} never holds {shown}.", name=name, shown=shown)
                if test is exp.EQ
                else msg("{name} never matches {shown}.", name=name, shown=shown)
            )
            yield Finding("absent value", cause, _fix(gold, column, value))


def _tests(gold: Gold) -> Iterator[tuple[type[exp.Expr], exp.Expr, exp.Expr]]:
    """Yields each comparison with a constant: how it compares, what, and with which."""
    for node in gold.nodes(exp.Expr):
        if isinstance(node, exp.EQ | exp.NEQ):
            pairs = [(node.this, node.expression), (node.expression, node.this)]
        elif isinstance(node, exp.In):
            pairs = [(node.this, item) for item in node.expressions]
        elif isinstance(node, exp.Case) and node.this:
            pairs = [(node.this, branch.this) for branch in node.args["ifs"]]
        elif isinstance(node, exp.Like | exp.ILike) and not isinstance(node.parent, exp.Escape):
            pairs = [(node.this, node.expression)]
        else:
            continue
        for subject, other in pairs:
            value = _constant(gold, other)
            # A test for 0, for blank text or against a pattern is often a guard, and rightly finds nothing.
            is_word = value is not None and value.is_string and value.name.strip()
            is_pattern = isinstance(node, exp.Like | exp.ILike)
            if value is not None and (_selects_rows(node) or (is_word and not is_pattern)):
                yield type(node) if is_pattern else exp.EQ, subject, value


def _constant(gold: Gold, node: exp.Expr) -> exp.Expr | None:
    if node.is_string or node.is_number:
        return node
    if isinstance(node, exp.Column) and gold.result.lineage and gold.result.lineage.is_string(node):
        return exp.Literal.string(node.name)
    return None


def _selects_rows(node: exp.Expr) -> bool:
    """Whether a row must pass this test to be kept."""
    parent = node.parent
    while isinstance(parent, exp.And | exp.Paren):
        parent = parent.parent
    return isinstance(parent, exp.Where | exp.Join) and not isinstance(node, exp.NEQ) and not node.args.get("negate")


def _is_merged(column: exp.Column) -> bool:
    """Whether a bare name holds the values of two tables, as it does after an outer join with USING."""
    select = column.find_ancestor(exp.Select)
    joins = (select.args.get("joins") or ()) if select and not column.table else ()
    return any(join.side in ("FULL", "RIGHT") and (join.args.get("using") or join.method) for join in joins)


def _fix(gold: Gold, column: StoredColumn, value: exp.Expr) -> Words:
    if value.is_string:
        texts = [text for text in gold.some_values(column) if isinstance(text, str)]
        near = process.extractOne(
            value.name, texts, scorer=fuzz.ratio, processor=utils.default_process, score_cutoff=_NEAR_ENOUGH
        )
        if near:
            return msg(
                "The nearest value in the data is {near}. Use the value that the question means.", near=quoted(near[0])
            )
    return msg("Use a value that this column holds, or drop the test.")
