"""Judge text-to-SQL: `sqljury.judge(gold, answer, database)`."""

import os
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sqljury.core.api import Judgement, judge
    from sqljury.core.domain.database import Limits, Source
    from sqljury.core.domain.outcome import Outcome
    from sqljury.core.errors import SqlJuryError

__version__ = "0.1.0"
__all__ = ["Judgement", "Limits", "Outcome", "Source", "SqlJuryError", "judge"]

# Where Git cannot make symbolic links, as on Windows, the four beside this file are text files.
if os.path.isfile(f"{__path__[0]}/core"):  # noqa: PTH113 - pathlib is slow to import
    __path__.append(os.path.realpath(f"{__path__[0]}/../.."))

_HOMES = {
    "Limits": "domain.database",
    "Source": "domain.database",
    "Outcome": "domain.outcome",
    "SqlJuryError": "errors",
}


def __getattr__(name: str) -> object:
    # Imported on first use, since the command line and every worker import this package too.
    if name not in __all__:
        raise AttributeError(f"module 'sqljury' has no attribute {name!r}")
    return getattr(import_module(f"sqljury.core.{_HOMES.get(name, 'api')}"), name)
