"""Names an option in an error as the user would write it: a flag on the command line, a keyword from Python."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_FROM_PYTHON = ContextVar("from_python", default=False)
_KEYWORDS = {
    "-m": "models=",
    "--model": "models=",
    "--metric": "metrics=",
    "--column": "columns=",
    "--pair": "pairs=",
    "--trust": "trust=True",
    "--allow-missing": "allow_missing=True",
}


def from_python() -> bool:
    return _FROM_PYTHON.get()


def option(flag: str) -> str:
    return _KEYWORDS.get(flag, f"{flag.lstrip('-').replace('-', '_')}=") if from_python() else flag


@contextmanager
def as_keywords() -> Iterator[None]:
    """For a call of the Python API."""
    token = _FROM_PYTHON.set(True)
    try:
        yield
    finally:
        _FROM_PYTHON.reset(token)
