"""Finds where a query loses digits, by rounding or with four-byte floats, and rewrites it to keep them."""

import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

from sqlglot import exp

from sqljury.core.sql.dialects import dialect_named
from sqljury.core.sql.lineage import Definition, Lineage, base_column_of

_WITH_UNIT = r"(?P<before>[^\d{{}}%]*){}(?P<after>[^\d{{}}%]*)"
_PRINTF = re.compile(_WITH_UNIT.format(r"%[,'+]{0,2}\d*\.(?P<places>\d+)f(?P<percent>%%)?"))
_BRACES = re.compile(_WITH_UNIT.format(r"\{0?:,?\d*\.(?P<places>\d+)f\}(?P<percent>%)?"))
_TO_CHAR = re.compile(r"(?:FM)?[90,]+(?:[.D](?P<decimals>[90]+))?(?P<percent>\"?%\"?)?", re.IGNORECASE)


class Rounding(NamedTuple):
    operand: exp.Expr
    places: int
    percent_sign: bool = False
    around: tuple[str, str] = ("", "")  # what a format writes before and after the number


def rounding_at(node: exp.Expr, dialect: str) -> Rounding | None:
    if isinstance(node, exp.Round):
        return None if node.args.get("truncate") else _round(node.this, node.args.get("decimals"))
    if isinstance(node, exp.Cast):
        return _decimal_cast(node, dialect)
    if isinstance(node, exp.Format):
        return _format([node.this, *node.expressions])
    if isinstance(node, exp.TimeToStr | exp.ToChar):
        found = _TO_CHAR.fullmatch(node.text("format"))
        return found and Rounding(node.this, len(found["decimals"] or ""), bool(found["percent"]))
    if isinstance(node, exp.Anonymous) and node.expressions:
        if node.name.lower() == "printf":
            return _format(node.expressions)
        if node.name.lower() in ("round_even", "roundbankers"):
            return _round(*node.expressions[:2])
    return None


def without_roundings(tree: exp.Query, nodes: Collection[exp.Expr], dialect: str) -> str:
    """Returns the query's text with each of `nodes` replaced by its operand."""
    marked = {id(twin) for node in nodes for twin in (node, *_repeats(node))}
    copy = tree.copy()
    twins = [twin for node, twin in zip(tree.walk(), copy.walk(), strict=True) if id(node) in marked]
    for node in reversed(twins):
        rounding = rounding_at(node, dialect)
        bare: exp.Expr = exp.Paren(this=rounding.operand if rounding else node.this)
        if isinstance(node, exp.Cast):
            bare = exp.Cast(this=bare, to=exp.DataType.build("double"))
        if rounding and rounding.percent_sign:
            bare = exp.Paren(this=exp.DPipe(this=bare, expression=exp.Literal.string("%")))
        if rounding and any(rounding.around):
            before, after = map(exp.Literal.string, rounding.around)
            bare = exp.Paren(this=exp.DPipe(this=exp.DPipe(this=before, expression=bare), expression=after))
        node.replace(bare)
    return copy.sql(dialect, copy=False)


def _repeats(node: exp.Expr) -> list[exp.Expr]:
    """Returns the same expression in GROUP BY or ORDER BY, which an engine may need to match the select list."""
    select = node.find_ancestor(exp.Select)
    clauses = filter(None, map(select.args.get, ("group", "order"))) if select else ()
    return [found for clause in clauses for found in clause.find_all(type(node)) if found == node]


def _round(operand: exp.Expr, places: exp.Expr | None = None) -> Rounding | None:
    if places is None:
        return Rounding(operand, 0)
    return Rounding(operand, int(places.to_py())) if places.is_int else None


def _decimal_cast(cast: exp.Cast, dialect: str) -> Rounding | None:
    sizes = [size.this for size in cast.to.expressions]
    if dialect_named(dialect).loose_types or not cast.is_type("decimal") or not sizes:
        return None
    return _round(cast.this, sizes[1] if len(sizes) > 1 else None)


def _format(arguments: list[exp.Expr]) -> Rounding | None:
    if len(arguments) != 2 or not arguments[0].is_string:
        return None
    found = _PRINTF.fullmatch(arguments[0].name) or _BRACES.fullmatch(arguments[0].name)
    return found and Rounding(
        arguments[1], int(found["places"]), bool(found["percent"]), (found["before"], found["after"])
    )


def four_byte_nodes(lineage: Lineage, definitions: Iterable[Definition]) -> list[exp.Expr]:
    """Returns the casts to a four-byte float, and the columns of that type, in these definitions."""
    if not (kind := dialect_named(lineage.schema.dialect).four_byte_float):
        return []
    stored = {
        base_column_of(table, column)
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
    """Returns the query's text with each of `nodes` as a double."""
    marked, copy = set(map(id, nodes)), tree.copy()
    for node in [twin for node, twin in zip(tree.walk(), copy.walk(), strict=True) if id(node) in marked]:
        if isinstance(node, exp.DataType):
            node.replace(exp.DataType.build("double"))
        else:
            double = exp.cast(node, "double")
            is_output = isinstance(node.parent, exp.Select) and node.arg_key == "expressions"
            node.replace(exp.Alias(this=double, alias=node.this.copy()) if is_output else double)
    return copy.sql(dialect, copy=False)
