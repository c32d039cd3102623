"""From an open session to a second one: another run to compare with, or itself played again."""

from pathlib import Path

from sqljury.sessions.catalog import describe, stored_paths
from sqljury.sessions.driver import Driver
from sqljury.sessions.session import Session
from sqljury.tui.screens.dialogs import Choose, Option
from sqljury.tui.workbench import Workbench

_MOST_OFFERED = 30


def contrast_with_another(bench: Workbench) -> None:
    from sqljury.tui.screens.contrast import ContrastScreen

    def chosen(path: Path) -> None:
        other = Session.open(path)
        bench.app.warn(other.store.warning)
        before, after = sorted((other, bench.session), key=lambda session: session.state.plan.started)
        bench.app.push_screen(ContrastScreen(before, after, bench.looking_pool), lambda _: other.store.close())

    paths = [path for path in stored_paths() if path != bench.session.path][:_MOST_OFFERED]
    if paths:
        options = [Option(path, f"{path.stem}  {describe(path)}") for path in paths]
        bench.app.ask(Choose("Compare this run with", options), chosen)
    else:
        bench.app.say("There is no other stored session. `sqljury compare A B` takes any two files.")


def replay(bench: Workbench) -> None:
    with bench.app.reporting():
        bench.app.open_session(Driver.open(bench.session.path, from_start=True), replay=1.0)
