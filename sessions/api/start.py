"""Starts or opens a run from Python: `run` and `open`."""

from collections.abc import Iterable
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta

from sqljury.core.api import PathText, Place, checked, known_metrics, texts
from sqljury.core.errors import SqlJuryError
from sqljury.core.messages import msg
from sqljury.core.option_names import as_keywords
from sqljury.core.printable import printable
from sqljury.core.tasks import jobs
from sqljury.core.workers.pool import Pool
from sqljury.sessions.api.arguments import DOLLARS, TEXT, Models, checked_path, named_models, one_of
from sqljury.sessions.api.stored_run import Run, finish, log
from sqljury.sessions.catalog import find_session
from sqljury.sessions.run.runner import AskFor
from sqljury.sessions.run.start import RunOptions, prepare
from sqljury.sessions.session import Session
from sqljury.suites.sources import DatabaseChoice

# The options that take one value or several, with their names in RunOptions.
_REPEATED = {"prompt": "prompts", "context": "contexts", "cases": "cases", "tags": "tags", "reuse": "reuse"}
# The options of `sqljury run` that `run` takes by keyword, and what each may be.
_OPTIONS: dict[str, Any] = {
    **dict.fromkeys(["api_base", "key_env", "language", "encoding", "instruction"], str | None),
    **dict.fromkeys(["password_env", "transpile_from"], str | None),
    **dict.fromkeys(["config", "database"], PathText | None),
    **dict.fromkeys(["read_only_role", "smoke"], bool),
    **dict.fromkeys(_REPEATED, Any),
    "explore": bool | Literal["both"],
    "max_rounds": Annotated[int, Meta(ge=1, le=50)] | None,
    "limit": Annotated[int, Meta(ge=1)] | None,
    "columns": dict[Literal["sql", "case"], str],
    "concurrency": int | None,
    "name": TEXT,
    "repeats": Annotated[int, Meta(ge=1, le=100)],
    "sampling": dict[str, Any],
    "semantic_models": Literal["merged", "split", "both"] | None,
    "tool_choice": Literal["auto", "required", "none"] | None,
}


@as_keywords()
def run(
    suite: Place,
    models: Models = (),
    *,
    predictions: Place | Iterable[Place] = (),
    session: Place | None = None,
    metrics: Iterable[str] = (),
    max_cost: float | None = None,
    **options: Any,
) -> Run:
    """Runs a suite against models, or scores files of their answers, and returns once all are judged.

    A model is a name as `-m` takes it, or a function. `options` are those of `sqljury run`.
    """
    repeated = {field: _several(name, options.pop(name, None)) for name, field in _REPEATED.items()}
    given = {
        name: checked(one_of(msg("option"), name, _OPTIONS), value, _OPTIONS[name]) for name, value in options.items()
    }
    given |= repeated | ({"config": checked_path("config", given["config"])} if given.get("config") else {})
    choice = DatabaseChoice(**{name: given.pop(name) for name in vars(DatabaseChoice()) if name in given})
    given |= {"database": choice, "gated": given.pop("smoke", True), "metrics": known_metrics(metrics)}
    files = [checked_path("predictions", file) for file in texts("predictions", predictions)]
    names, functions = named_models(models)
    checked_path("suite", suite)  # which stays text, since ./thelook is a file and thelook is built in
    wanted = RunOptions(checked("suite", suite, PathText), names, files, functions=functions, **given)
    path = None if session is None else checked_path("session", session)
    max_cost = checked("max_cost", max_cost, DOLLARS)
    with ExitStack() as stack:
        pool = stack.enter_context(Pool(jobs.WORKERS))
        pool.start(jobs.JUDGING)
        prepared = prepare(wanted, pool)
        if prepared.caller:
            stack.enter_context(prepared.caller)
        if prepared.warning:
            log.warning(printable(prepared.warning))
        runner = stack.enter_context(closing(prepared.start(path, max_cost)))
        finish(runner, AskFor(max_cost=max_cost))
    return Run(runner.session.path, functions)


def open(session: Place | None = None, models: Models = ()) -> Run:
    """A session by its path or its name, or else the newest. `models` gives a run's functions again, to resume it."""
    found = Run(
        find_session(None if session is None else str(checked_path("session", session))), named_models(models)[1]
    )
    Session.open(found.path, from_start=True).store.close()  # so that a wrong name fails here
    return found


def _several(name: str, value: object) -> tuple[str | Path, ...]:
    """One value or several. A Run stands for its file, and a Path stays one, since Path("suite") is a file."""
    each = (
        [] if value is None else list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    )
    if name in ("cases", "tags"):
        if value is not None and not each:  # or a filter that found nothing would pay for everything
            raise SqlJuryError(
                msg("The argument {name} is empty.", name=name), msg("Leave it out to run every question.")
            )
        return tuple(checked(name, one, str) for one in each)
    paths = [(one, checked_path(name, one.path if isinstance(one, Run) else one)) for one in each if one != ""]
    return tuple(one if isinstance(one, str) else path for one, path in paths)
