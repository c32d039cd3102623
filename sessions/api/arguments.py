"""Checks the arguments of the Python API for runs: paths, names and models."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta

from sqljury.core.api import PathText, checked
from sqljury.core.errors import SqlJuryError, os_cause, suggestion
from sqljury.core.messages import Words, msg
from sqljury.core.models.caller import Functions

Model = str | Callable[..., object]
Models = Model | Iterable[Model] | Functions
TEXT = Annotated[str, Meta(pattern=r"^[^\ud800-\udfff]*$")]  # a lone surrogate cannot be stored
DOLLARS = Annotated[float, Meta(ge=0)] | None


def named_models(models: Any) -> tuple[list[str], Functions]:
    """Each model's name, and the functions among them by name."""
    if isinstance(models, Mapping):
        pairs = list(models.items())
    else:
        each = models if isinstance(models, Iterable) and not isinstance(models, str) else [models]
        pairs = [
            (getattr(one, "__name__", type(one).__name__).strip("<>"), one) if callable(one) else (one, None)
            for one in each
        ]
    names = checked("models", [name for name, _ in pairs], list[PathText])
    functions = {name: one for name, (_, one) in zip(names, pairs, strict=True) if callable(one)}
    if (isinstance(models, Mapping) and len(functions) < len(names)) or any(names.count(n) > 1 for n in functions):
        hint = msg('Give a dict that holds only functions, such as {"a": first, "b": second}.')
        raise SqlJuryError(msg("Each of the models must be a name, or a function with a name of its own."), hint)
    return names, functions


def checked_path(name: str, value: object) -> Path:
    path = Path(checked(name, value, PathText))
    try:
        path.exists()
    except OSError as error:  # a name that is too long, or a folder that is closed
        raise SqlJuryError(
            msg("The argument {name} cannot be used: {strerror}.", name=name, strerror=os_cause(error))
        ) from None
    return path


def one_of(noun: Words, name: str, known: Iterable[str]) -> str:
    name = str(checked(str(noun), name, str))
    if name not in known:
        raise SqlJuryError(
            msg("There is no {noun} named {name}.", noun=noun, name=f"{name!r}"), suggestion(name, known)
        )
    return name
