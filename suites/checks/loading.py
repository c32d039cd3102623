"""A suite that has something to check or to run."""

import shlex

from sqljury.core.domain.cells import counted
from sqljury.core.domain.suite import Suite
from sqljury.core.errors import SqlJuryError
from sqljury.suites.building.drafts import DraftFile, Status
from sqljury.suites.format.load import load_suite


def load_for_checking(name: str, encoding: str | None) -> Suite:
    """A repeated id is then one finding among the others, and not the end of the check."""
    return with_cases(load_suite(name, encoding=encoding, repeated_ids=True), name)


def with_cases(suite: Suite, name: str) -> Suite:
    """A starter suite is refused, with what to do next. `name` is what the user called it."""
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
