"""A small scored session, and a person who uses the app on it by keys."""

import asyncio
import json
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager

import pytest
from textual import events
from textual.keys import _character_to_key, key_to_character

from sqljury.core.workers.pool import Pool
from sqljury.sessions.run.runner import AskFor, Runner
from sqljury.sessions.run.start import RunOptions, prepare
from sqljury.sessions.session import Session
from sqljury.tui.app import JuryApp

HOSTILE = "a[/x]b [red]c \x1b[31m\x1b]0;title\x07 <script>alert(1)</script> =SUM(A1)"

SUITE = """\
# The front desk's questions.
id: library
version: 1
database: library.sqlite
cases:
  - id: count   # the easiest
    question: How many members are there?
    gold: SELECT count(*) AS members FROM members
    difficulty: hard
    type: aggregation
  - id: loans
    question: 会員ごとの貸出件数
    gold: SELECT m.name, count(l.id) AS loans FROM members m LEFT JOIN loans l ON l.member_id = m.id GROUP BY m.id
    difficulty: medium
    tags: [desk]
  - id: late
    question: What share of loans are late?
    gold: SELECT 1.0 * sum(state = 'Late') / count(*) AS late_rate FROM loans
    difficulty: easy
  - id: doubt
    question: Who is under 30?
    gold: SELECT name FROM members WHERE age < 20
    difficulty: easy
  - id: names
    question: Each member's name
    gold: SELECT name FROM members
    difficulty: easy
"""
ANSWERS = {
    "ant": {
        "count": "SELECT count(*) FROM members",
        "loans": "SELECT name, count(*) AS n FROM members JOIN loans ON member_id = members.id GROUP BY members.id",
        "late": "SELECT round(100.0 * sum(state = 'Late') / count(*), 1) AS pct FROM loans",
        "doubt": "SELECT name FROM members WHERE age < 30",
        "names": "SELECT DISTINCT name FROM members",
    },
    "bee": {
        "count": "SELECT count(id) FROM members",
        "loans": "SELECT name, (SELECT count(*) FROM loans WHERE member_id = m.id) FROM members m",
        "late": "SELECT nope FROM loans",
        "doubt": "SELECT name FROM members WHERE age <= 29",
        "names": "SELECT replace(upper(name), 'A', 'O') FROM members",
    },
}


def make_session(folder, library, suite=SUITE, answers=ANSWERS):
    folder.mkdir(exist_ok=True)
    with sqlite3.connect(folder / "library.sqlite") as database:
        database.executescript(library.read_text(encoding="utf-8"))
    database.close()
    (folder / "suite.yaml").write_text(suite, encoding="utf-8")
    files = []
    for model, by_case in answers.items():
        files.append(folder / f"{model}.jsonl")
        files[-1].write_text("".join(json.dumps({"case": case, "sql": sql}) + "\n" for case, sql in by_case.items()))
    runner = prepare(RunOptions(str(folder / "suite.yaml"), predictions=files), Pool(1)).start(folder / "session")
    # In a thread of its own, since the test's event loop may be running.
    with ThreadPoolExecutor() as thread:
        thread.submit(asyncio.run, runner.run(AskFor())).result()
    runner.close()
    return folder / "session"


class Person:
    """Presses keys and reads the screen."""

    def __init__(self, app, pilot):
        self.app, self.pilot = app, pilot

    @property
    def state(self):
        return self.app.open_sessions[-1].state

    @property
    def cursor(self):
        selection = self.app.open_sessions[-1].selection
        return selection.row.case.id, selection.model

    def screen(self):
        return "\n".join(strip.text.rstrip() for strip in self.app.screen._compositor.render_strips())

    async def press(self, *keys):
        """Waits for each key to have its effect. Pilot's own press guesses at that from the clock, which is slower."""
        for key in keys:
            name = _character_to_key(key) if len(key) == 1 else key
            self.app.post_message(events.Key(name, key if len(key) == 1 else key_to_character(key)))
            await self.pilot.pause(0)
            await self.app.typeahead.drained()
            await self.pilot.pause(0)

    async def type(self, text, then="enter"):
        self.app.focused.insert_text_at_cursor(text)
        await self.press(then)

    async def until(self, condition):
        for _ in range(3000):
            if condition():
                return
            await asyncio.sleep(0.02)
        pytest.fail(f"it never happened; the screen shows:\n{self.screen()}")

    async def sees(self, *texts):
        await self.until(lambda: all(text in self.screen() for text in texts))

    async def settled(self):
        """Waits until the panes have caught up with the session."""
        await self.until(lambda: not getattr(self.app.screen, "_loading", False))
        await self.pilot.pause()

    async def sees_no(self, text):
        await self.until(lambda: text not in self.screen())


@asynccontextmanager
async def using(app, size=(120, 36)):
    async with app.run_test(size=size, notifications=True) as pilot:
        await pilot.pause()
        yield Person(app, pilot)


def opened(path, size=(120, 36)):
    return using(JuryApp(Runner(Session.open(path), Pool(1))), size)
