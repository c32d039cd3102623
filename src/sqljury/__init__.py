"""Judge text-to-SQL: `sqljury.judge` for one answer, and `sqljury.run` for a suite."""

import os
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sqljury.core.api import Judge, Judgement, extract_sql, judge
    from sqljury.core.domain.database import Limits, Source
    from sqljury.core.domain.outcome import Outcome
    from sqljury.core.errors import SqlJuryError
    from sqljury.sessions.api.start import open as open
    from sqljury.sessions.api.start import run
    from sqljury.sessions.api.stored_run import Run

__version__ = "0.1.0"
# Without `open`, which `from sqljury import *` must not put in place of the built-in one.
__all__ = ["Judge", "Judgement", "Limits", "Outcome", "Run", "Source", "SqlJuryError", "extract_sql", "judge", "run"]

# Where Git cannot make symbolic links, as on Windows, the four beside this file are text files.
if os.path.isfile(f"{__path__[0]}/core"):  # noqa: PTH113 - pathlib is slow to import
    __path__.append(os.path.realpath(f"{__path__[0]}/../.."))

_HOMES = {
    **dict.fromkeys(["Judge", "Judgement", "extract_sql", "judge"], "core.api"),
    **dict.fromkeys(["open", "run"], "sessions.api.start"),
    "Run": "sessions.api.stored_run",
    **dict.fromkeys(["Limits", "Source"], "core.domain.database"),
    "Outcome": "core.domain.outcome",
    "SqlJuryError": "core.errors",
}


def __getattr__(name: str) -> object:
    # Imported on first use, since the command line and every worker import this package too.
    if name not in _HOMES:
        raise AttributeError(f"module 'sqljury' has no attribute {name!r}")
    return getattr(import_module(f"sqljury.{_HOMES[name]}"), name)
