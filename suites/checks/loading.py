"""Loads a suite for checking, so that a repeated id is one finding among the others and not the end of it."""

import shlex
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from sqljury.core.domain.cells import counted
from sqljury.core.domain.suite import Suite
from sqljury.core.errors import SqlJuryError
from sqljury.suites.building.drafts import DraftFile, Status
from sqljury.suites.file import SuiteFile
from sqljury.suites.kinds.dispatch import kind_of
from sqljury.suites.load import choose_language, load_suite, suite_from
from sqljury.suites.opened_file import OpenedFile


def load_for_checking(name: str, encoding: str | None) -> Suite:
    try:
        suite = load_suite(name, encoding=encoding)
    except SqlJuryError:
        path = Path(name, "suite.yaml") if Path(name).is_dir() else Path(name)
        if not _repeats_an_id(path, encoding):
            raise
        return _with_repeated_ids(OpenedFile(path, encoding))
    return with_cases(suite, name)


def with_cases(suite: Suite, name: str) -> Suite:
    """A starter suite is refused, with what to do next. `name` is what the user called it."""
    if suite.cases:
        return suite
    drafts = DraftFile(suite).drafts.values() if suite.kind == "sql" else ()
    quoted = shlex.quote(name)
    if accepted := sum(draft.status is Status.ACCEPTED for draft in drafts):
        cause = f"{name} has no cases yet: a review ended before it wrote {counted(accepted, 'accepted draft')}."
        raise SqlJuryError(cause, f"Nothing is lost. Run `sqljury review {quoted}`, and finish it with q.")
    first = f"Draft some with `sqljury draft {quoted} -m MODEL`, and accept them"
    if any(draft.waits for draft in drafts):
        first = "Accept its drafts"
    raise SqlJuryError(f"{name} has no cases yet.", f"{first} with `sqljury review {quoted}`.")


def _repeats_an_id(path: Path, encoding: str | None) -> bool:
    with suppress(SqlJuryError):  # the caller has a better message for a file that cannot be parsed
        if kind_of(file := OpenedFile(path, encoding)) == "sql":
            ids = [case.id for case in file.parse(SuiteFile).cases]
            return len(set(ids)) < len(ids)
    return False


def _with_repeated_ids(file: OpenedFile) -> Suite:
    entry = file.parse(SuiteFile)
    numbered = [case.model_copy(update={"id": str(number)}) for number, case in enumerate(entry.cases, 1)]
    suite = suite_from(entry.model_copy(update={"cases": numbered}), file, choose_language(entry, None, file))
    cases = (replace(case, id=written.id) for case, written in zip(suite.cases, entry.cases, strict=True))
    return replace(suite, cases=tuple(cases))
