"""A YAML or JSON file as values or as a pydantic model, with errors that name the line and the fix."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, get_args

import yaml

from sqljury.core.errors import SqlJuryError, suggestion
from sqljury.core.files.text import read_text
from sqljury.core.files.yaml_values import Check, as_value, compose, parse_values

if TYPE_CHECKING:
    from pydantic import BaseModel
    from pydantic_core import ErrorDetails

M = TypeVar("M", bound="BaseModel")
Location = Sequence[str | int]  # the keys and list positions that lead to a value

_EXPECTED = {
    "string_type": "text",
    **dict.fromkeys(["dict_type", "model_type"], "a mapping of `key: value` lines"),
    **dict.fromkeys(["list_type", "tuple_type"], "a list, such as [a, b]"),
    **dict.fromkeys(["int_parsing", "int_from_float"], "a whole number"),
    "bool_parsing": "true or false",
    "float_parsing": "a number",
}


def read_yaml(path: Path, encoding: str | None = None) -> object:
    """Reads values. Keys stay text, and so do no, 1.10 and 007."""
    return parse_values(read_text(path, encoding), path)


def read_model(path: Path, model: type[M], encoding: str | None = None) -> M:
    return parse_model(read_text(path, encoding), path, model)


def parse_model(text: str, path: Path, model: type[M], check: Check | None = None) -> M:
    """Parses into the model: 1.10 is text as typed where it wants text, and else a number."""
    from pydantic import ValidationError

    values = parse_values(text, path, as_value, check)
    values = {} if values is None else values
    try:
        return model.model_validate(values)
    except ValidationError as error:
        faults = error.errors(include_url=False)
    if wanting_text := [fault["loc"] for fault in faults if fault["type"] == "string_type"]:
        typed = parse_values(text, path, lambda scalar: scalar or None)
        for location in wanting_text:
            _restore_text(values, typed, location)
        try:
            return model.model_validate(values)
        except ValidationError as error:
            faults = error.errors(include_url=False)
    fault = faults[0]
    if fault["type"] == "missing":
        # A misspelt key also makes the right one missing, and the misspelling is the news.
        beside = (other for other in faults if other["loc"][:-1] == faults[0]["loc"][:-1])
        fault = next((other for other in beside if other["type"] == "extra_forbidden"), fault)
    cause, hint = _explain(fault, model)
    more = f" ({len(faults) - 1} more to mend after this.)" if len(faults) > 2 else ""
    raise error_at(text, path, fault["loc"], cause, hint + more)


def error_at(text: str, path: Path, location: Location, cause: str, hint: str) -> SqlJuryError:
    """Makes an error with its line. That is looked up only now, to keep a good file quick."""
    node, line = compose(text, path), 0
    for part in location:
        if isinstance(node, yaml.SequenceNode) and isinstance(part, int) and part < len(node.value):
            node = node.value[part]
            line = node.start_mark.line
        elif isinstance(node, yaml.MappingNode):
            for key, value in node.value:
                if key.value == part:
                    node, line = value, key.start_mark.line
    return SqlJuryError(f"{path}, line {line + 1}: {cause}", hint)


def _restore_text(values: Any, typed: Any, location: Location) -> None:
    # A location may also hold the labels of a union's branches, which lead nowhere.
    for part in location:
        in_list = isinstance(values, list) and isinstance(part, int) and part < len(values)
        if in_list or (isinstance(values, dict) and part in values):
            if not isinstance(values[part], dict | list):
                values[part] = typed[part]
                return
            values, typed = values[part], typed[part]


def _explain(fault: "ErrorDetails", model: "type[BaseModel]") -> tuple[str, str]:
    kind, location = fault["type"], fault["loc"]
    if kind == "extra_forbidden":
        key = str(location[-1])
        return f"{key!r} is not a known key.", suggestion(key, _keys_at(model, location[:-1]))
    names = [part for part in location if isinstance(part, str) and part.isidentifier()]
    names = [name for name in names if name not in ("str", "int", "float", "bool")]
    name = f"`{names[-1]}`" if names else "the file"
    if kind == "model_type" and location and isinstance(location[-1], int):
        name = f"each item of {name}"
    if kind == "missing":
        return f"{name} is missing.", f"Add {name} here."
    if kind == "value_error":
        # A validator's ValueError holds the cause and, on a second line, the fix.
        cause, _, hint = fault["msg"].removeprefix("Value error, ").partition("\n")
        return cause, hint or f"Change {name}."
    if fault["input"] is None or kind in ("string_too_short", "too_short"):
        return f"{name} is empty.", "Give it a value."
    if kind in _EXPECTED:
        hint = "Put it in quotes." if kind == "string_type" else f"Write {_EXPECTED[kind]}."
        return f"{name} must be {_EXPECTED[kind]}.", hint
    return f"{name} is not valid.", f"{fault['msg']}."


def _keys_at(model: "type[BaseModel]", location: Location) -> list[str]:
    for part in location:
        for name, field in model.model_fields.items():
            if part in (name, field.alias):
                model = next(_models_in(field.annotation), model)
    return [field.alias or name for name, field in model.model_fields.items()]


def _models_in(annotation: Any) -> "Iterator[type[BaseModel]]":
    if hasattr(annotation, "model_fields"):
        yield annotation
    for argument in get_args(annotation):
        yield from _models_in(argument)
