"""Finds and loads suites: a file, or a built-in suite by its name."""

import re
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from msgspec.structs import replace

from sqljury.core.domain.suite import KINDS, Suite
from sqljury.core.errors import SqlJuryError, suggestion
from sqljury.core.files.yaml_values import parse_values
from sqljury.core.messages import msg, tr
from sqljury.suites.format.opened_file import BUILTIN, OpenedFile

_MAY_NAME_A_KIND = re.compile(r"""kind["']?\s*:""")


def builtin_suites() -> dict[str, Path]:
    return {path.parent.name: path for path in sorted(BUILTIN.glob("*/suite.yaml"))}


def load_suite(
    name_or_path: str | Path,
    *,
    language: str | None = None,
    encoding: str | None = None,
    data_elsewhere: bool = False,
    repeated_ids: bool = False,
) -> Suite:
    """Load a suite. With `data_elsewhere` its databases may be missing, and with `repeated_ids` ids may repeat."""
    path = _find(name_or_path)
    is_builtin = path.resolve().is_relative_to(BUILTIN)
    file = OpenedFile(path, None if is_builtin else encoding, data_elsewhere=data_elsewhere)
    kind = _kind_of(file)
    suite: Suite = import_module(f"sqljury.suites.format.{kind}").load(file, language)
    if not (repeated_ids and KINDS[kind].golds):
        _refuse_repeated_ids(suite, file)
    return replace(suite, builtin=is_builtin)


def _find(name_or_path: str | Path) -> Path:
    path, builtin = Path(name_or_path), builtin_suites()
    if str(name_or_path) in builtin and not path.is_file():
        return builtin[str(name_or_path)]
    if path.is_dir():
        path /= "suite.yaml"
    if not path.exists():
        raise SqlJuryError(
            msg("There is no suite at {path}.", path=path),
            msg("Name a suite file, or one of: {names}.", names=", ".join(builtin)),
        )
    if path.suffix.lower() in (".csv", ".tsv", ".xlsx", ".xls", ".ods"):
        raise SqlJuryError(
            msg("{path} is a sheet, not a suite.", path=path), msg("Make a suite of it with `sqljury import sheet`.")
        )
    return path


def _kind_of(file: OpenedFile) -> str:
    # Most files name none, and are not parsed twice.
    values = parse_values(file.text, file.path) if _MAY_NAME_A_KIND.search(file.text) else None
    kind = str(values.get("kind") or "sql") if isinstance(values, dict) else "sql"
    if kind not in KINDS:
        raise file.error(
            ("kind",), msg("there is no kind of suite named {kind}.", kind=repr(kind)), suggestion(kind, KINDS)
        )
    return kind


def _refuse_repeated_ids(suite: Suite, file: OpenedFile) -> None:
    seen: set[str] = set()
    for position, case in enumerate(suite.cases):
        if case.id in seen:
            cause = msg("the id {case} is repeated.", case=repr(case.id))
            raise file.error(("cases", position, "id"), cause, msg("Give each question an id of its own."))
        seen.add(case.id)


_CASES = re.compile(rb'^(cases|\s*"cases")\s*:', re.MULTILINE)
_BYTES_TO_LOOK_AT = 1 << 16


def suites_nearby() -> dict[str, str]:
    """Each one's name, and a note on it."""
    found = {}
    for path in sorted(path for suffix in ("yaml", "yml", "json") for path in Path().glob(f"*.{suffix}")):
        with suppress(OSError), path.open("rb") as file:
            if _CASES.search(file.read(_BYTES_TO_LOOK_AT)):
                found[path.name] = tr("in this folder")
    return found | dict.fromkeys(builtin_suites(), tr("built in"))
