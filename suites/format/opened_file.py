"""A user's file while it is being loaded: it can point at its own lines, and at the files beside it."""

import os
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel

from sqljury.core.errors import SqlJuryError
from sqljury.core.files.text import read_text
from sqljury.core.files.yaml_file import Location, error_at, parse_model
from sqljury.suites.format.lost_text import refuse_lost_text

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

    def error(self, at: Location, cause: str, hint: str) -> SqlJuryError:
        return error_at(self.text, self.path, at, cause, hint)

    def database(self, name: str, at: Location) -> Path:
        """The database's path. It need not exist when the user has named another in its place."""
        return self._beside(name) if self._data_elsewhere else self._existing(name, at)

    def open(self, name: str, at: Location) -> "OpenedFile":
        """A file whose text will reach a model, so someone else's suite must not choose it freely."""
        path = self._existing(name, at)
        if not path.is_relative_to(self.root):
            hint = "A file that goes into a prompt must lie within that folder. Copy it there."
            raise self.error(at, f"{name!r} is outside {self.root}.", hint)
        if not path.is_file():
            raise self.error(at, f"{name!r} is not a file.", "Name a file.")
        return OpenedFile(path, self.encoding, self.root)

    def _beside(self, name: str) -> Path:
        return self.folder / name.replace("\\", "/")

    def _existing(self, name: str, at: Location) -> Path:
        try:
            return Path(os.path.realpath(self._beside(name), strict=True))
        except (OSError, ValueError):
            raise self.error(at, f"{name!r} does not exist.", f"Paths are relative to {self.folder}.") from None


def names_text_file(value: str) -> bool:
    """Whether the value of a key that takes text or a file names a file."""
    return "\n" not in value and value.lower().endswith((".txt", ".md"))
