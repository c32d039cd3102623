"""The screens, in a real pseudo-terminal: from a key to the text that it brings."""

import statistics
import sys
import time
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from commands import calling, published
from measure import SQLJURY, Figure, Terminal, against, command
from workloads import scoring, write_workload

from sqljury.sessions.session import Session
from sqljury.sessions.state import GridRow, State

_BARE = """
from textual.app import App
from textual.widgets import Label
class Bare(App):
    BINDINGS = [("j", "count")]
    presses = 0
    def compose(self):
        yield Label("shown")
    def action_count(self):
        self.presses += 1
        self.query_one(Label).update(f"press {self.presses}.")
Bare().run()
"""
_BARE_KEY = "a key in a one-label Textual app"
_KEYS = 40
_CASE = ("[SQL]", " row")  # the grid's preview counts rows too


def _slowest_twentieth(seconds: list[float]) -> float:
    return statistics.quantiles(seconds, n=20, method="inclusive")[-1]


def _bare_key() -> float:
    with Terminal(sys.executable, "-c", _BARE) as terminal:
        terminal.wait_for("shown")
        return _slowest_twentieth([terminal.press("j", f"press {n + 1}.") for n in range(_KEYS)])


def _stored(folder: Path, spider: Path | None) -> tuple[Path, State]:
    command(*scoring(*published(folder, spider), folder / "session"))
    with Session.open(folder / "session") as session:
        return session.path, session.state


def _row_counts(row: GridRow, model: str) -> list[int]:
    """The gold's, and then the answer's if it has a result."""
    return [result.row_count for result in (row.ruling.golds[0], row.verdicts[model].result) if result]


def _shown(text: str, *arguments: object) -> None:
    with Terminal(*arguments) as terminal:
        terminal.wait_for(text)


def opening(folder: Path, spider: Path | None) -> Iterator[Figure]:
    session, _ = _stored(folder, spider)
    bare = ("a one-label Textual app", lambda: _shown("shown", sys.executable, "-c", _BARE))
    yield against("Open 9 × 972 answers", lambda: _shown("custom EX", SQLJURY, "open", session), *bare, 7)


def keys(folder: Path, spider: Path | None) -> Iterator[Figure]:
    session, state = _stored(folder, spider)
    ids, rows = list(state.rows), list(state.rows.values())
    with Terminal(SQLJURY, "open", session) as terminal:
        terminal.wait_for("custom EX")
        terminal.settle(1.5, 2)
        times = {"move on the grid": [terminal.press("j", f"{case} · ") for case in ids[1 : _KEYS + 1]]}
        opened = _KEYS + _KEYS // 2
        for case in ids[_KEYS + 1 : opened + 1]:
            times.setdefault("open a case, with its results", []).append(terminal.press("\r", *_CASE))
            times.setdefault("back to the grid", []).append(terminal.press("q", "custom EX"))
            terminal.press("j", f"{case} · ")
        terminal.press("\r", *_CASE)
        for last, row in pairwise(rows[opened : opened + 2 * _KEYS]):
            # The last question's results may be painted once more, so only a new row count shows that these have come.
            count, *_ = _row_counts(row, state.models[0])
            if count in _row_counts(last, state.models[0]):
                terminal.press("]", f" {row.case.id} · ")
            else:
                times.setdefault("next question, with its results", []).append(terminal.press("]", f" · {count:,} row"))
        terminal.press("q", "custom EX")
        for name, key, text in (("scores", "s", "95%"), ("relabelling", "L", "Relabel"), ("help", "?", "Keys")):
            for _ in range(_KEYS // 2):
                times.setdefault(f"open {name}", []).append(terminal.press(key, text))
                terminal.press("q", "next failure")
    floor = _bare_key()
    for name, seconds in times.items():
        yield Figure(f"Key: {name}", _slowest_twentieth(seconds), _BARE_KEY, floor, "95th percentile")


def keys_in_a_live_run(folder: Path, spider: Path | None) -> Iterator[Figure]:
    suite, _ = write_workload(folder / "work", 1000, 0)
    with Terminal(SQLJURY, *calling(suite, 8)) as terminal:
        terminal.wait_for("custom EX", "%")
        seconds = [terminal.press("j", f"q{n + 1} · ") for n in range(_KEYS)]
    yield Figure(
        "Key: move on the grid in a live run", _slowest_twentieth(seconds), _BARE_KEY, _bare_key(), "95th percentile"
    )


def rescoring(folder: Path, spider: Path | None) -> Iterator[Figure]:
    command("demo", "--headless", "--session", folder / "demo")
    with Terminal(SQLJURY, "open", folder / "demo") as terminal, Session.open(folder / "demo") as session:

        def until_judged(key: str) -> float:
            """From the key until every new verdict is stored."""
            terminal.settle(2, 2)  # a person reading the choices
            before, start = session.state.position, time.perf_counter()
            terminal.send(key)
            while session.state.position == before or session.state.unjudged:
                terminal.settle(0.005, 0.005)
                session.refresh()
            return time.perf_counter() - start

        terminal.wait_for("custom EX")
        terminal.press("n", "q01 · ")
        terminal.press("g", "Edit the gold")
        gold = until_judged("g")
        terminal.press("R", "column_order")
        first, *later = (until_judged(" ") for _ in range(4))
    floor = _bare_key()
    yield Figure("Rescore the demo's 60 × 4 after changing a gold", gold, _BARE_KEY, floor)
    yield Figure("Rescore them after the first switch of a rule", first, _BARE_KEY, floor)
    yield Figure("Rescore them after a later switch", statistics.median(later), _BARE_KEY, floor)
