"""Loads a suite for checking, so that a repeated id is one finding among the others and not the end of it."""

from pathlib import Path

from msgspec.structs import replace

from sqljury.core.domain.suite import Suite
from sqljury.core.errors import SqlJuryError
from sqljury.suites.file import SuiteFile
from sqljury.suites.kinds.dispatch import kind_of
from sqljury.suites.load import choose_language, load_suite, suite_from
from sqljury.suites.opened_file import OpenedFile


def load_for_checking(name: str, encoding: str | None) -> Suite:
    try:
        suite = load_suite(name, encoding=encoding)
    except SqlJuryError as error:
        path = Path(name, "suite.yaml") if Path(name).is_dir() else Path(name)
        if "is repeated" not in error.message or kind_of(file := OpenedFile(path, encoding)) != "sql":
            raise
        return _with_repeated_ids(file)
    return with_cases(suite, name)


def with_cases(suite: Suite, name: str) -> Suite:
    """A starter suite is refused, with what to do next. `name` is what the user called it."""
    if not suite.cases:
        hint = f"Draft some with `sqljury draft {name} -m MODEL`, and accept them with `sqljury review {name}`."
        raise SqlJuryError(f"{name} has no cases yet.", hint)
    return suite


def _with_repeated_ids(file: OpenedFile) -> Suite:
    entry = file.parse(SuiteFile)
    numbered = [case.model_copy(update={"id": str(number)}) for number, case in enumerate(entry.cases, 1)]
    suite = suite_from(entry.model_copy(update={"cases": numbered}), file, choose_language(entry, None, file))
    cases = (replace(case, id=written.id) for case, written in zip(suite.cases, entry.cases, strict=True))
    return replace(suite, cases=tuple(cases))
