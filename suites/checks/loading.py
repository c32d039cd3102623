"""Loads a suite that has something to check or to run."""

import shlex

from sqljury.core.domain.cells import counted
from sqljury.core.domain.suite import Suite
from sqljury.core.errors import SqlJuryError
from sqljury.suites.building.drafts import DraftFile, Status
from sqljury.suites.format.load import load_suite


def load_for_checking(name: str, encoding: str | None) -> Suite:
    """Loads a suite even if an id is repeated, so that this is one finding among the others."""
    return with_cases(load_suite(name, encoding=encoding, repeated_ids=True), name)


def with_cases(suite: Suite, name: str) -> Suite:
    """Returns the suite, or raises with what to do next if it has no cases. `name` is what the user called it."""
    if suite.cases:
        return suite
    drafts = DraftFile(suite).drafts.values() if suite.has.golds else ()
    quoted = shlex.quote(name)
    if accepted := sum(draft.status is Status.ACCEPTED for draft in drafts):
        cause = f"{name} has no cases yet: a review ended before it wrote {counted(accepted, 'accepted draft')}."
        raise SqlJuryError(cause, f"Nothing is lost. Run `sqljury review {quoted}`, and finish it with q.")
    first = f"Draft some with `sqljury draft {quoted} -m MODEL`, and accept them"
    if any(draft.waits for draft in drafts):
        first = "Accept its drafts"
    raise SqlJuryError(f"{name} has no cases yet.", f"{first} with `sqljury review {quoted}`.")
