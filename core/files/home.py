"""Where sqljury keeps its own files. SQLJURY_HOME moves them all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

from sqljury.core.errors import SqlJuryError


def home() -> Path:
    return Path(os.environ.get("SQLJURY_HOME") or platformdirs.user_data_dir("sqljury")).absolute()


def home_folder(name: str) -> Path:
    folder = home() / name
    # Sessions and built databases hold the user's rows.
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


@contextmanager
def writing_home() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        message = f"{home()} cannot be written: {error.strerror}."
        raise SqlJuryError(message, "Set SQLJURY_HOME to a folder that can.") from None
