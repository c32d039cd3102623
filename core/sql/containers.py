"""Finds what a query puts in a list, a row, a struct, a map or JSON."""

from collections.abc import Iterable, Iterator
from enum import Enum

from sqlglot import exp

from sqljury.core.sql.lineage import BaseColumn, Definition, Lineage


class Every(Enum):
    ITEM = "item"  # of a list, or the values of a map
    KEY = "key"

    __hash__ = object.__hash__  # Enum's own is written in Python, and a path is hashed for each value


# One step into a nested value: a field's name, a row's position, or every item or key.
Step = str | int | Every

_SAME_PARTS = (
    *(exp.Alias, exp.Paren, exp.Cast, exp.Filter, exp.Window, exp.Order, exp.Coalesce),
    *(exp.ArraySort, exp.ToMap, exp.JSONFormat, exp.ParseJSON),
)
_LISTS = (exp.Array, exp.List, exp.ArrayAgg, exp.JSONArray, exp.JSONArrayAgg)
_OBJECTS = (exp.Struct, exp.JSONObject, exp.JSONObjectAgg, exp.JSONBObjectAgg)


def inside(lineage: Lineage, definitions: Iterable[Definition], step: Step) -> tuple[Definition, ...]:
    """Returns the expressions that fill one part of a nested value, with a nameless column for each unknown."""
    found: list[Definition] = []
    seen, pending = set(), list(definitions)
    while pending:
        node = pending.pop()
        if id(node) in seen:
            continue
        seen.add(id(node))
        if isinstance(node, BaseColumn):
            found.append(node)
        elif isinstance(node, exp.Column):
            pending += lineage.resolve(node)
        elif isinstance(node, exp.Query):
            pending += [one for output in lineage.outputs(node)[:1] for one in output.definitions]
        elif isinstance(node, _SAME_PARTS):
            pending.append(node.this)
        elif _function(node) in ("to_json", "to_jsonb"):
            pending += node.expressions
        else:
            found += list(map(_bare, _parts(node, step))) or [BaseColumn("", "")]
    return tuple(found)


def _parts(node: exp.Expr, step: Step) -> Iterator[exp.Expr]:
    name, arguments = _function(node), list(node.iter_expressions())
    if isinstance(node, exp.Transform):
        yield node.expression.this
    elif isinstance(node, exp.Map):
        both = arguments[:1] if step is Every.KEY else arguments[1:]
        yield from (item for side in both for item in _parts(side, Every.ITEM))
    elif isinstance(step, int):
        yield from arguments[step : step + 1] if isinstance(node, exp.Tuple | exp.Struct) or name == "row" else ()
    elif isinstance(node, _LISTS) or name.endswith(("_array", "json_agg", "jsonb_agg")):
        yield from arguments
    elif isinstance(node, _OBJECTS) or name.endswith("_object"):
        pairs = [(one.this, one.expression) for one in arguments if isinstance(one, exp.PropertyEQ | exp.JSONKeyValue)]
        for key, value in pairs or zip(arguments[::2], arguments[1::2], strict=False):
            is_computed = not key.is_string and not isinstance(key, exp.Identifier | exp.Literal)
            if step is Every.KEY:
                yield key
            elif step is Every.ITEM or is_computed or key.name == step:
                yield value


def _function(node: exp.Expr) -> str:
    return node.name.lower() if isinstance(node, exp.Anonymous) else ""


def _bare(node: exp.Expr) -> exp.Expr:
    """Returns an aggregate's argument without its ORDER BY and DISTINCT."""
    node = node.this if isinstance(node, exp.Order) else node
    return node.expressions[0] if isinstance(node, exp.Distinct) else node
