"""Which kind of suite a file holds."""

import re

from sqljury.core.yaml_file import suggestion
from sqljury.core.yaml_values import parse_values
from sqljury.suites.opened_file import OpenedFile

_KINDS = ("sql", "smoke", "agent")
_MAY_NAME_A_KIND = re.compile(r"""kind["']?\s*:""")


def kind_of(file: OpenedFile) -> str:
    # Most files name none, and are not parsed twice.
    values = parse_values(file.text, file.path) if _MAY_NAME_A_KIND.search(file.text) else None
    kind = str(values.get("kind") or "sql") if isinstance(values, dict) else "sql"
    if kind not in _KINDS:
        raise file.error(("kind",), f"there is no kind of suite named {kind!r}.", suggestion(kind, _KINDS))
    return kind
