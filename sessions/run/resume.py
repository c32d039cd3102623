"""Opens a stored session again, and brings in data that has changed or edits to the suite's file."""

import shlex
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from pathlib import Path

from sqljury.core.config import consent
from sqljury.core.config.profiles import load_config
from sqljury.core.domain.database import Source
from sqljury.core.domain.events import WrittenBack
from sqljury.core.domain.names import switched
from sqljury.core.domain.suite import Suite
from sqljury.core.errors import SqlJuryError
from sqljury.core.messages import listed, msg, tr
from sqljury.sessions.catalog import as_argument, find_session
from sqljury.sessions.run import edits
from sqljury.sessions.run.data_check import perhaps_moved
from sqljury.sessions.run.runner import Runner
from sqljury.sessions.run.start import described
from sqljury.sessions.session import Session
from sqljury.sessions.state import State
from sqljury.suites.editing.case_merge import FileChanges, take_in
from sqljury.suites.sources import DatabaseChoice, chosen_sources


def reopen(name: str | None, *, trust: bool = False, rescore: bool = False) -> Runner:
    with ExitStack() as on_error:
        runner = on_error.enter_context(closing(Runner.open(find_session(name))))
        for named in consent.named_in(runner.session.state.plan) if trust else ():
            consent.grant(named)
        if rescore:
            accept_data(runner, sources_of(runner))
        on_error.pop_all()
    return runner


def rescore(
    runner: Runner,
    suite: Path | None,
    choice: DatabaseChoice,
    config: Path | None,
    off: Sequence[str],
    on: Sequence[str],
    *,
    trust: bool,
) -> list[str]:
    """Sets every verdict aside, and takes in a suite's file, a database and rules. Returns what to tell the user."""
    session = runner.session
    # First, so that a file that does not load leaves the verdicts as they are.
    file = suite and read_again(session.state, suite)[0]
    sources = chosen_sources(sources_of(runner), choice, load_config(config)) if choice.database else sources_of(runner)
    for source in sources.values() if trust else ():  # not its models, which are not called
        consent.grant(source)
    accept_data(runner, sources)
    if off or on:
        session.record(edits.session_rules(switched(session.state.rules, off, on)))
    return take_suite(session, file) if file else list(filter(None, [changed_golds(session)]))


def sources_of(runner: Runner) -> dict[str, Source]:
    return {name: database.source for name, database in runner.session.state.plan.databases.items()}


def accept_data(runner: Runner, sources: dict[str, Source]) -> None:
    consent.require(sources.values(), runner.session.state.plan)
    try:
        databases = described(sources, runner.pool)
    except SqlJuryError as error:
        raise (perhaps_moved(error, runner.session) if sources == sources_of(runner) else error) from None
    runner.accept(databases)


_MOST_BYTES_UNASKED = 8 << 20
_MOST_NAMED = 50
_LEFT = {
    "changed": msg("Left as run, since the question has changed"),
    "added": msg("Left out, since the run has no answer"),
    "removed": msg("Left as run, though no longer in the file"),
}


def read_again(state: State, path: Path) -> tuple[Suite, FileChanges]:
    """The file, read as the run read its own, and what it would change as the session stands."""
    from sqljury.suites.format.load import load_suite  # slow, and `sqljury open` does without it

    run = state.plan.suite
    suite = load_suite(path, language=run.language, encoding=run.encoding, data_elsewhere=True)
    if suite.kind != run.kind or not (changes := _file_changes(state, suite)).shared:
        hint = msg("Name the suite that was run, or start a new run.")
        raise SqlJuryError(msg("{path} has no question of this session.", path=path), hint)
    return suite, changes


def take_suite(session: Session, suite: Suite) -> list[str]:
    """Returns what was taken and what was left, in words."""
    session.refresh()
    changes = _file_changes(session.state, suite)
    file = WrittenBack(suite.path, changes.seen, suite.id, suite.builtin)
    session.record(edits.from_file(session.state, changes.changed, file) if changes.changed else file)
    return list(_told(changes, suite))


def changed_golds(session: Session) -> str:
    """One line if --suite would change a gold, and else nothing."""
    state = session.state
    path = Path(state.suite_on_disk.path)
    # The session may be someone else's, and name a pipe, a device, a share or any private file.
    # So only a plain file of a modest size is read, and its errors, which quote it, are dropped.
    # The kernel's files, some of which never end, have a size of 0.
    try:
        is_local = path.is_absolute() and not path.anchor.startswith("\\\\") and not state.suite_on_disk.builtin
        if not (is_local and path.is_file() and 0 < path.stat().st_size <= _MOST_BYTES_UNASKED):
            return ""
        _, changes = read_again(state, path)
    except (SqlJuryError, OSError, ValueError):
        return ""
    known = ((case, state.rows[case.id].case) for case in changes.changed)
    if not (ids := [new.id for new, old in known if (new.golds, new.then) != (old.golds, old.then)]):
        return ""
    command = f"sqljury rescore {as_argument(session.path)} --suite {shlex.quote(str(path))}"
    return tr(
        "The suite's file now has another gold for {ids}. To judge by the file: {command}",
        ids=listed(ids, 5),
        command=command,
    )


def _file_changes(state: State, suite: Suite) -> FileChanges:
    # A question that the run left out is no news.
    left_out = set(state.plan.part.left_out if state.plan.part else ()) - state.rows.keys()
    in_file = [case for case in suite.cases if case.id not in left_out]
    return take_in(state.suite_on_disk.cases, list(map(state.with_judgements, state.rows.values())), in_file)


def _told(changes: FileChanges, suite: Suite) -> Iterator[str]:
    if ids := [case.id for case in changes.changed]:
        yield tr(
            "Updated from {path}: {ids}. In `sqljury open`, u takes that back.",
            path=suite.path,
            ids=listed(ids, _MOST_NAMED),
        )
    else:
        yield tr("{path} has no new gold, label, rule or judgement for these questions.", path=suite.path)
    for conflict in changes.conflicts:
        yield tr("{conflict}, so the file's replaces this session's edit.", conflict=conflict)
    yield from (f"{_LEFT[why]}: {listed(ids, _MOST_NAMED)}." for why, ids in changes.left.items() if ids)
