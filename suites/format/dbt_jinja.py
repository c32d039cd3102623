"""Reads the calls in dbt's Jinja, such as ref('orders'). Nothing is ever run."""

from typing import Any, NamedTuple

from jinja2 import Environment, TemplateError, nodes

_PARSER = Environment(autoescape=True)


class Call(NamedTuple):
    name: str
    arguments: tuple[Any, ...]
    keywords: dict[str, Any]  # a chained call such as .grain('month') counts as one


def pieces(template: str) -> list[str | Call] | None:
    """The template's text and calls in order, or None if it holds anything else."""
    try:
        body = _PARSER.parse(template).body
        if not all(isinstance(part, nodes.Output) for part in body):
            return None
        found = [node for part in body for node in part.iter_child_nodes()]
        return [node.data if isinstance(node, nodes.TemplateData) else _call(node) for node in found]
    except (TemplateError, ValueError, RecursionError):
        return None


def _call(node: nodes.Node) -> Call:
    if not isinstance(node, nodes.Call) or node.dyn_args or node.dyn_kwargs:
        raise ValueError(node)
    arguments = tuple(map(_value, node.args))
    keywords = {keyword.key: _value(keyword.value) for keyword in node.kwargs}
    if isinstance(node.node, nodes.Name):
        return Call(node.node.name, arguments, keywords)
    if not isinstance(node.node, nodes.Getattr):
        raise ValueError(node)
    (value,) = (*arguments, *keywords.values())
    inner = _call(node.node.node)
    return inner._replace(keywords=inner.keywords | {node.node.attr: value})


def _value(node: nodes.Node) -> Any:
    if isinstance(node, nodes.List | nodes.Tuple):
        return list(map(_value, node.items))
    return node.value if isinstance(node, nodes.Const) else _call(node)
