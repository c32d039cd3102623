"""The suites that are worth offering: those in the current folder, and the built-in ones."""

import re
from contextlib import suppress
from pathlib import Path

from sqljury.suites.format.load import builtin_suites

_CASES = re.compile(rb'^(cases|\s*"cases")\s*:', re.MULTILINE)
_BYTES_TO_LOOK_AT = 1 << 16


def suites_nearby() -> dict[str, str]:
    """Each one's name, and a note on it."""
    found = {}
    for path in sorted(path for suffix in ("yaml", "yml", "json") for path in Path().glob(f"*.{suffix}")):
        with suppress(OSError), path.open("rb") as file:
            if _CASES.search(file.read(_BYTES_TO_LOOK_AT)):
                found[path.name] = "in this folder"
    return found | dict.fromkeys(builtin_suites(), "built in")
