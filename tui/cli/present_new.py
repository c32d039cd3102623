"""Starts a prepared run and shows it."""

from pathlib import Path

from sqljury.sessions.driver import Work
from sqljury.sessions.state import State
from sqljury.tui.cli.present import has_terminal, present
from sqljury.tui.launch import Prepared


def present_new(
    prepared: Prepared, path: Path | None, work: Work, *, headless: bool, fail_under: float | None = None
) -> State:
    driver = prepared.start(path)
    try:
        present(driver, work, headless=headless, fail_under=fail_under, warning=prepared.warning)
    finally:
        # The summary holds only scores. A log of these kinds is read for its reasons, most of all when it fails.
        if prepared.plan.suite.kind != "sql" and (headless or fail_under is not None or not has_terminal()):
            from sqljury.tui.render.details.printed import print_reasons

            print_reasons(driver.session.state)
    return driver.session.state
