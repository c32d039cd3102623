"""What a dbt manifest says of each table: its descriptions, and what its tests and constraints promise."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from sqljury.core.domain.context import DbtClaim, DbtProject, DbtTable
from sqljury.suites.format.dbt_jinja import Call, pieces
from sqljury.suites.format.dbt_manifest import Node, read_manifest
from sqljury.suites.format.dbt_metrics import semantic_layer

_STORED = ("model", "seed", "snapshot", "source")


def load_dbt(path: Path) -> DbtProject:
    manifest = read_manifest(path)
    # Sorted, so that a suite's hash does not change with the order in which dbt found the files.
    listed = [*sorted(manifest.nodes.items()), *sorted(manifest.sources.items())]
    nodes = {key: node for key, node in listed if node.config.enabled is not False}
    # A source may name the table of a seed or a model. They are one table, under the first one's id.
    alike: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for key, node in nodes.items():
        if node.resource_type in _STORED and node.config.materialized != "ephemeral":
            alike[tuple((part or "").casefold() for part in (node.database, node.schema, _name(node)))].append(key)
    ids = {key: keys[0] for keys in alike.values() for key in keys}
    claims: dict[str, list[DbtClaim]] = defaultdict(list)
    for key, node in nodes.items():
        for owner, claim in _tested(node, nodes, ids) if node.test_metadata else _constrained(key, nodes, ids):
            claims[ids.get(owner, "")].append(claim)
    tables = tuple(_table(keys[0], [nodes[key] for key in keys], claims[keys[0]]) for keys in alike.values())
    return DbtProject(tables, *semantic_layer(manifest, ids))


def _name(node: Node) -> str:
    return _unquoted(node.identifier or node.alias or node.name)


def _unquoted(name: str) -> str:
    return name.strip().strip('"`')


def _table(key: str, nodes: list[Node], claims: list[DbtClaim]) -> DbtTable:
    node = nodes[0]
    description = next(filter(None, (one.description for one in nodes)), "").strip()
    if node.version is not None and str(node.version) != str(node.latest_version):
        description = f"{description} (version {node.version}; the current version is {node.latest_version})".strip()
    columns = {
        _unquoted(name).casefold(): column.description
        for one in reversed(nodes)
        for name, column in (one.columns or {}).items()
        if column.description
    }
    namespace = _unquoted(node.schema or "")
    return DbtTable(key, _name(node), namespace, description, tuple(columns.items()), tuple(dict.fromkeys(claims)))


def _constrained(key: str, nodes: Mapping[str, Node], ids: Mapping[str, str]) -> Iterator[tuple[str, DbtClaim]]:
    node = nodes[key]
    found = [(one, one.columns or []) for one in node.constraints or ()]
    found += [(one, [name]) for name, column in (node.columns or {}).items() for one in column.constraints or ()]
    for constraint, names in found:
        columns = tuple(map(_unquoted, names))
        if constraint.type in ("primary_key", "unique", "not_null"):
            yield key, DbtClaim(constraint.type, columns)
        elif constraint.type == "foreign_key":
            target = ids.get(_named(constraint.to, [key, *node.depends_on.nodes], nodes))
            if target and len(constraint.to_columns or ()) == len(columns):
                yield key, DbtClaim("foreign_key", columns, tuple(map(_unquoted, constraint.to_columns or ())), target)


def _tested(node: Node, nodes: Mapping[str, Node], ids: Mapping[str, str]) -> Iterator[tuple[str, DbtClaim]]:
    """Yields what one of dbt's four own tests promises, with the table that it tests."""
    test, needs = node.test_metadata, node.depends_on.nodes
    if test is None or test.namespace not in (None, "dbt"):
        return
    given = test.kwargs or {}
    given |= given["arguments"] if isinstance(given.get("arguments"), dict) else {}
    if not isinstance(column := node.column_name or given.get("column_name"), str):
        return
    kind, values, target = test.name, tuple[str, ...](), ""
    if kind == "relationships":
        kind, values = "foreign_key", (_unquoted(str(given.get("field"))),)
        if not (target := ids.get(_named(given.get("to"), needs, nodes), "")):
            return
    elif kind == "accepted_values":
        if not (values := _literals(given.get("values"), given.get("quote", True))):
            return
    elif kind not in ("unique", "not_null"):
        return
    config = node.config
    only_warns = (config.severity or "").lower() == "warn"
    allows_some = (config.error_if or "!=0").replace(" ", "") not in ("!=0", "<>0", ">0", ">=1")
    claim = DbtClaim(kind, (_unquoted(column),), values, target, config.where or "", only_warns or allows_some)
    yield node.attached_node or _named(given.get("model"), needs, nodes), claim


def _literals(values: Any, quote: object) -> tuple[str, ...]:
    """The values as SQL, or none if a variable or a macro supplies any of them."""
    if not isinstance(values, list) or any("{{" in str(value) for value in values):
        return ()
    return tuple(
        ("'" + value.replace("'", "''") + "'" if quote else value) if isinstance(value, str) else json.dumps(value)
        for value in values
        if value is not None
    )


def _named(text: object, among: list[str], nodes: Mapping[str, Node]) -> str:
    """The id of the node that ref(…), source(…) or a compiled table name means, or nothing."""
    if not isinstance(text, str):
        return ""
    known = {key: nodes[key] for key in among if key in nodes}
    found = [key for key, node in known.items() if node.relation_name == text]
    call = None if found else next(iter(pieces(text if "{{" in text else f"{{{{ {text} }}}}") or ()), None)
    if isinstance(call, Call) and call.name == "get_where_subquery" and call.arguments:
        call = call.arguments[0]
    if isinstance(call, Call):
        found = [key for key, node in known.items() if _is_called(node, call)]
    return found[0] if len(found) == 1 else ""


def _is_called(node: Node, call: Call) -> bool:
    if node.source_name:
        return call.name == "source" and call.arguments == (node.source_name, node.name)
    version = call.keywords.get("v", call.keywords.get("version", node.latest_version))
    return call.name == "ref" and call.arguments[-1:] == (node.name,) and str(version) == str(node.version)
