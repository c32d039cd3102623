"""A YAML or JSON file as values or as a pydantic model, with errors that name the line and the fix."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, get_args

import yaml

from sqljury.core.errors import SqlJuryError, suggestion
from sqljury.core.files.text import read_text
from sqljury.core.files.yaml_values import Check, as_value, compose, parse_values
from sqljury.core.messages import Words, either, msg

if TYPE_CHECKING:
    from pydantic import BaseModel
    from pydantic_core import ErrorDetails

M = TypeVar("M", bound="BaseModel")
Location = Sequence[str | int]  # the keys and list positions that lead to a value

_EXPECTED = {
    "string_type": msg("text"),
    **dict.fromkeys(["dict_type", "model_type"], msg("a mapping of `key: value` lines")),
    **dict.fromkeys(["list_type", "tuple_type"], msg("a list, such as [a, b]")),
    **dict.fromkeys(["int_type", "int_parsing", "int_from_float"], msg("a whole number")),
    **dict.fromkeys(["bool_type", "bool_parsing"], msg("true or false")),
    **dict.fromkeys(["float_type", "float_parsing", "finite_number"], msg("a number")),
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
    if len(faults) > 2:
        hint = msg("{hint} ({others} more to mend after this.)", hint=hint, others=len(faults) - 1)
    raise error_at(text, path, fault["loc"], cause, hint)


def error_at(text: str, path: Path, location: Location, cause: Words, hint: Words) -> SqlJuryError:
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
    return SqlJuryError(msg("{path}, line {line}: {cause}", path=path, line=line + 1, cause=cause), hint)


def _restore_text(values: Any, typed: Any, location: Location) -> None:
    # A location may also hold the labels of a union's branches, which lead nowhere.
    for part in location:
        in_list = isinstance(values, list) and isinstance(part, int) and part < len(values)
        if in_list or (isinstance(values, dict) and part in values):
            if not isinstance(values[part], dict | list):
                values[part] = typed[part]
                return
            values, typed = values[part], typed[part]


def _explain(fault: "ErrorDetails", model: "type[BaseModel]") -> tuple[Words, Words]:
    kind, location = fault["type"], fault["loc"]
    if kind == "extra_forbidden":
        key = str(location[-1])
        return msg("{key} is not a known key.", key=repr(key)), suggestion(key, _keys_at(model, location[:-1]))
    names = [part for part in location if isinstance(part, str) and part.isidentifier()]
    names = [name for name in names if name not in ("str", "int", "float", "bool")]
    name: Words = f"`{names[-1]}`" if names else msg("the file")
    if kind == "model_type" and location and isinstance(location[-1], int):
        name = msg("each item of {name}", name=name)
    if kind == "missing":
        return msg("{name} is missing.", name=name), msg("Add {name} here.", name=name)
    if isinstance(error := fault.get("ctx", {}).get("error"), SqlJuryError):
        return error.words, error.hint_words
    if fault["input"] is None or kind in ("string_too_short", "too_short"):
        return msg("{name} is empty.", name=name), msg("Give it a value.")
    if kind in _EXPECTED:
        hint = msg("Put it in quotes.") if kind == "string_type" else msg("Write {expected}.", expected=_EXPECTED[kind])
        return msg("{name} must be {expected}.", name=name, expected=_EXPECTED[kind]), hint
    return msg("{name} is not valid.", name=name), _wanted(fault)


def _wanted(fault: "ErrorDetails") -> Words:
    """What a value of the right type must also be. Only a rare rule is left in pydantic's words."""
    rule = fault.get("ctx", {})
    match fault["type"]:
        case "literal_error":
            return msg("Input should be {choices}.", choices=either(rule["expected"].split(" or ")))
        case "greater_than":
            return msg("Input should be greater than {limit}.", limit=f"{rule['gt']:.16g}")
        case "greater_than_equal":
            return msg("Input should be greater than or equal to {limit}.", limit=f"{rule['ge']:.16g}")
        case "less_than_equal":
            return msg("Input should be less than or equal to {limit}.", limit=f"{rule['le']:.16g}")
        case "string_pattern_mismatch":
            return msg("String should match pattern {pattern}.", pattern=repr(rule["pattern"]))
    return f"{fault['msg']}."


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
