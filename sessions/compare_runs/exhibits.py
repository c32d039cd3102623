"""What there is to look at for a question that was fixed or broken."""

from typing import NamedTuple

from msgspec.structs import replace

from sqljury.core.domain.inspection import Comparison
from sqljury.sessions.compare_runs.runs import Flip, RunComparison
from sqljury.sessions.session import Session


class View(NamedTuple):
    comparison: Comparison
    left: str
    right: str


def view(before: Session, after: Session, contrast: RunComparison, flip: Flip, *, gold: bool, rows: bool) -> View:
    """The two answers or, with `gold`, the one that failed beside its gold."""
    old = before.comparison(flip.before, contrast.old_model, rows=rows)
    new = after.comparison(flip.after, contrast.new_model, rows=rows)
    if gold:
        return View(old, "gold", "before") if flip.fixed else View(new, "gold", "after")
    # The earlier answer must not be run again on the later run's data.
    return View(replace(new, left=old.right, pairings=(), repaired=None, may_connect=False), "before", "after")
