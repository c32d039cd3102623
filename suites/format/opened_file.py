"""Opens a user's file, points at its lines and the files beside it, and refuses text that YAML would drop."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel

from sqljury.core.errors import SqlJuryError, error_on_line
from sqljury.core.files.text import read_text
from sqljury.core.files.yaml_file import Location, error_at, parse_model
from sqljury.core.files.yaml_values import Loader
from sqljury.core.messages import Words, msg
from sqljury.core.sql.lexer import code_only, without_comments

BUILTIN = Path(__file__).resolve().parents[1] / "builtin"
M = TypeVar("M", bound=BaseModel)


class OpenedFile:
    def __init__(
        self, path: Path, encoding: str | None = None, root: Path | None = None, *, data_elsewhere: bool = False
    ) -> None:
        self.path = path
        self.encoding = encoding
        self.text = read_text(path, encoding)
        self.folder = path.resolve().parent
        self.root = root or self.folder
        self._data_elsewhere = data_elsewhere

    def parse(self, model: type[M]) -> M:
        return parse_model(self.text, self.path, model, refuse_lost_text)

    def error(self, at: Location, cause: Words, hint: Words) -> SqlJuryError:
        return error_at(self.text, self.path, at, cause, hint)

    def database(self, name: str, at: Location) -> Path:
        """The database's path. It need not exist when the user has named another in its place."""
        return self._beside(name) if self._data_elsewhere else self._existing(name, at)

    def open(self, name: str, at: Location) -> "OpenedFile":
        """Opens a file whose text will reach a model, so only one within the suite's folder."""
        return OpenedFile(self.within(name, at, msg("A file that goes into a prompt")), self.encoding, self.root)

    def within(self, name: str, at: Location, what: Words) -> Path:
        """The path of a file that must lie in the suite's folder. `what` says what kind of file it is."""
        path = self._existing(name, at)
        if not path.is_relative_to(self.root):
            hint = msg("{what} must lie within that folder. Copy it there.", what=what)
            raise self.error(at, msg("{name} is outside {root}.", name=repr(name), root=self.root), hint)
        if not path.is_file():
            raise self.error(at, msg("{name} is not a file.", name=repr(name)), msg("Name a file."))
        return path

    def _beside(self, name: str) -> Path:
        return self.folder / name.replace("\\", "/")

    def _existing(self, name: str, at: Location) -> Path:
        try:
            return Path(os.path.realpath(self._beside(name), strict=True))
        except (OSError, ValueError):
            raise self.error(
                at,
                msg("{name} does not exist.", name=repr(name)),
                msg("Paths are relative to {folder}.", folder=self.folder),
            ) from None


def names_text_file(value: str) -> bool:
    """Whether the value of a key that takes text or a file names a file."""
    return "\n" not in value and value.lower().endswith((".txt", ".md"))


# By a file's top key, the fields that hold a question or SQL. Verified queries are imported as cases.
_FIELDS = {"cases": ("question", "prompt", "gold"), "verified_queries": ("question", "sql")}
_SQL_FIELDS = ("gold", "sql")
_YAML_COMMENT = re.compile(r"[ \t]+(#+(\S?).*)")
_ANCHOR_OR_TAG = re.compile(r"\A([&!]\S*\s+)+")


def refuse_lost_text(text: str, path: Path, keys: Sequence[str], scalar: Any) -> None:
    """Checks `scalar`, the parser's event for the value that `keys` lead to."""
    cut = not scalar.style and _YAML_COMMENT.match(text, scalar.end_mark.index)
    may_fold = scalar.style != "|" and "--" in scalar.value
    if not (cut or may_fold) or not (field := _field(keys)):
        return
    is_sql = field in _SQL_FIELDS
    if cut and (cut[2] or cut[1].startswith("# of ") or (is_sql and _ends_in_a_string(scalar.value))):
        cause = msg("YAML takes {cut} for a comment, and cuts it from `{field}`", cut=repr(cut[1][:40]), field=field)
        hint = msg("Put the text in quotes, or under `|`. If it is a comment, put a space after the #.")
        raise error_on_line(path, scalar.end_mark.line + 1, cause, hint)
    is_folded = may_fold and is_sql and scalar.start_mark.line < scalar.end_mark.line
    if is_folded and _code(_as_written(text, scalar)) != _code(scalar.value):
        cause = msg(
            "YAML joins the lines of `{field}` into one, so its -- comment swallows the SQL after it", field=field
        )
        hint = msg("Write `{field}: |`, with the SQL on the lines below and no quotes around it.", field=field)
        raise error_on_line(path, scalar.start_mark.line + 1, cause, hint)


def _field(keys: Sequence[str]) -> str | None:
    # An agent's later turns, and keys that are merged in, are a case's fields too.
    field = next((key for key in keys[1:] if key not in ("then", "<<")), None)
    return field if field and field in _FIELDS.get(keys[0], ()) else None


def _as_written(text: str, scalar: Any) -> str:
    """The value with every line break that its author typed."""
    source = _ANCHOR_OR_TAG.sub("", text[scalar.start_mark.index : scalar.end_mark.index])
    if scalar.style == ">":
        return source.partition("\n")[2]
    if scalar.style:
        # Between quotes a blank line is a line break. One that is escaped was meant to join its lines.
        escape = r"\\.|" if scalar.style == '"' else ""
        spaced = re.sub(rf"(?s){escape}(\n)", lambda found: found[0] + (found[1] or ""), source)
        return str(yaml.load(spaced, Loader))
    return source


def _code(sql: str) -> list[str]:
    return without_comments(sql).split()


def _ends_in_a_string(sql: str) -> bool:
    return "'" in code_only(sql) and "\\" not in sql  # which may escape a quote
