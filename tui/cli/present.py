"""Shows a session's work: on the screen when there is a terminal, and else as progress and a summary."""

import asyncio
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress

import click

from sqljury.core.domain.outcome import Outcome
from sqljury.core.errors import SqlJuryError
from sqljury.core.messages import tr
from sqljury.sessions.catalog import as_argument
from sqljury.sessions.run.runner import AskFor, Runner, progress_of
from sqljury.tui.cli.options import echo, has_terminal


def present(
    runner: Runner, work: AskFor, *, headless: bool, fail_under: float | None = None, warning: str = ""
) -> None:
    if headless or fail_under is not None or not has_terminal():
        with closing(runner):
            run_headless(runner, work, fail_under, warning)
    else:
        from sqljury.tui.app import JuryApp

        app = JuryApp(runner, work, warning)
        with on_termination(lambda number: app.exit(return_code=128 + number)):
            app.show()


_SECONDS_BETWEEN_LINES = 5.0


def run_headless(runner: Runner, work: AskFor, fail_under: float | None = None, warning: str = "") -> None:
    session = runner.session
    if warning:
        echo(warning, err=True)
    stopped, signals = None, list[int]()
    name = as_argument(session.path)
    command = f"sqljury {'retry' if work.ask == 'unreachable' else 'resume'} {name}"
    try:
        asyncio.run(_watch(runner, work, signals))
    except KeyboardInterrupt:
        with suppress(OSError):  # the terminal may be what has gone
            echo(tr("Stopped. Every reply so far is kept: {command}", command=command), err=True)
        sys.exit(128 + (signals[0] if signals else signal.SIGINT))
    except SqlJuryError as error:
        rows = session.state.rows.values()
        is_news = any(row.answers for row in rows) and name not in str(error) and str(session.path) not in str(error)
        hint = (
            tr("{hint}\nEvery reply so far is kept: {command}", hint=error.hint, command=command)
            if is_news
            else error.hint
        )
        stopped = SqlJuryError(error.message, hint.strip())
        if not any(row.verdicts for row in rows):
            raise stopped from None

    from sqljury.tui.render.summary import print_summary

    print_summary(session, wrong_turns=True)
    if stopped:
        raise stopped
    if fail_under is not None:
        from sqljury.sessions.run.gate import require_score  # which loads all that compares two runs

        require_score(session.state, fail_under)


async def _watch(runner: Runner, work: AskFor, signals: list[int]) -> None:
    progress, running = _Progress(runner, work), asyncio.create_task(runner.run(work))
    try:
        with on_termination(signals.append):
            while not running.done() and not signals:
                await asyncio.wait([running], timeout=0.2)
                with suppress(OSError):  # a closed pipe is no reason to lose replies
                    progress.show()
    finally:
        with suppress(OSError):
            progress.clear()
    if signals:
        raise KeyboardInterrupt
    await running


class _Progress:
    def __init__(self, runner: Runner, work: AskFor) -> None:
        self._runner, self._count = runner, progress_of(runner.session.state, work)
        self._told: set[object] = set()
        self._live = sys.stderr.isatty()
        self._next_line = time.monotonic() + _SECONDS_BETWEEN_LINES

    def show(self) -> None:
        runner = self._runner
        for model, fault in runner.faults.items():
            if fault.held_back:
                said = tr("{model} is {held_back}", model=model, held_back=fault.message)
            else:
                said = tr("{model} is unreachable: {why}", model=model, why=fault.message)
            is_too_long = fault.outcome is Outcome.PROMPT_TOO_LONG
            self._tell(("model", model), f"{model}: {fault.message}" if is_too_long else said)
        if runner.hold_up and runner.asking:
            self._tell(
                ("hold-up", runner.hold_up.message), tr("Judging waits: {message}", message=runner.hold_up.message)
            )
        if self._live or time.monotonic() > self._next_line:
            self._next_line = time.monotonic() + _SECONDS_BETWEEN_LINES
            done, total = self._count()
            line = tr("{done} of {total} answers judged", done=f"{done:,}", total=f"{total:,}")
            bar = "━" * (30 * done // max(total, 1))
            click.echo(f"\r{bar:┄<30} {line}" if self._live else line, nl=not self._live, err=True)

    def _tell(self, subject: object, line: str) -> None:
        if subject not in self._told:
            self._told.add(subject)
            self.clear()
            echo(line, err=True)

    def clear(self) -> None:
        if self._live:
            click.echo("\r\x1b[K", nl=False, err=True)


@contextmanager
def on_termination(stop: Callable[[int], object]) -> Iterator[None]:
    """Calls `stop` with the signal's number. A signal that is being ignored, as under nohup, stays so."""
    names = ("SIGTERM", "SIGHUP") if threading.current_thread() is threading.main_thread() else ()
    known = [getattr(signal, name) for name in names if hasattr(signal, name)]
    numbers = [number for number in known if signal.getsignal(number) is signal.SIG_DFL]
    for number in numbers:
        signal.signal(number, lambda received, _: stop(received))
    try:
        yield
    finally:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)
