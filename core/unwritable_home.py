"""The message for a data folder that cannot be written."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqljury.core.errors import SqlJuryError
from sqljury.core.home import home


@contextmanager
def writing_home() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        message = f"{home()} cannot be written: {error.strerror}."
        raise SqlJuryError(message, "Set SQLJURY_HOME to a folder that can.") from None
