"""Shows a session's work: on the screen when there is a terminal, and else as lines of text."""

import sys
from contextlib import closing

from sqljury.core.errors import SqlJuryError
from sqljury.sessions.run.driver import Driver, Work


def present(driver: Driver, work: Work, *, headless: bool, fail_under: float | None = None, warning: str = "") -> None:
    if headless or fail_under is not None or not has_terminal():
        from sqljury.tui.cli.headless import run_headless

        with closing(driver):
            run_headless(driver, work, fail_under, warning)
    else:
        from sqljury.tui.app import JuryApp
        from sqljury.tui.cli.signals import on_termination

        app = JuryApp(driver, work, warning)
        with on_termination(lambda number: app.exit(return_code=128 + number)):
            app.show()


def has_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def require_terminal() -> None:
    if not has_terminal():
        raise SqlJuryError("This command opens a screen, so it needs a terminal.")
