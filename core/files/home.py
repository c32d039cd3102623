"""Where sqljury keeps its own files. SQLJURY_HOME moves them all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

from sqljury.core.errors import SqlJuryError, os_cause
from sqljury.core.messages import msg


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
        message = msg("{home} cannot be written: {cause}.", home=home(), cause=os_cause(error))
        raise SqlJuryError(message, msg("Set SQLJURY_HOME to a folder that can.")) from None
