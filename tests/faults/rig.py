"""A small suite, a model that answers it, and the `sqljury` command, for tests that go from end to end."""

import json
import os
import re
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path

import psutil
import pytest
from click.testing import CliRunner

from loopback import Response
from sqljury.sessions.reports.lines import lines
from sqljury.sessions.session import Session
from sqljury.tui.cli import main

LONG = bool(os.environ.get("SQLJURY_TEST_LONG"))
long = pytest.mark.skipif(not LONG, reason="set SQLJURY_TEST_LONG to run it")
COMMAND = [sys.executable, "-c", "from sqljury.tui.cli import main; main()"]
TABLE = "CREATE TABLE t (n INTEGER); INSERT INTO t VALUES (1), (2), (3);"


def gold(number):
    return f"SELECT sum(n) + {number} FROM t"


def asked(call):
    """The number of the question in a call to an endpoint or a chat model; None for a probe."""
    found = re.search(r"Question no\. (\d+)", call.prompt)
    return found and int(found[1])


def right(call, **response):
    """The right answer from an endpoint, in other words than the gold's."""
    return Response({"sql": f"SELECT {asked(call)} + sum(n) FROM t", "cost": 0.01}, **response)


def jury(*arguments, code=0):
    """Runs the command in this process, which is quicker, and returns all that it printed."""
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert code is None or result.exit_code == code, result.output
    return result.output


def start(*arguments, **options):
    command = [*COMMAND, *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options)


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return found


def processes(home):
    """The live processes that were started with this SQLJURY_HOME."""
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.environ().get("SQLJURY_HOME") == str(home) and process.pid != os.getpid():
                found.append(process)
    return found


class Rig:
    def __init__(self, folder):
        self.folder = Path(folder)
        self.database = self.folder / "data.sqlite"
        self.session = self.folder / "run.sqljury"
        self.suite = self.folder / "suite.json"
        self.change(TABLE)

    def change(self, script):
        with closing(sqlite3.connect(self.database)) as connection:
            connection.executescript(script)

    def write_suite(self, golds, **more):
        """`golds` is a list of them, or how many of the usual ones."""
        golds = map(gold, range(golds)) if isinstance(golds, int) else golds
        cases = [{"id": f"q{n}", "question": f"Question no. {n}", "gold": sql} for n, sql in enumerate(golds)]
        self.suite.write_text(json.dumps({"id": "sums", "database": self.database.name, "cases": cases} | more))

    def predictions(self, name, answers, prefix="q"):
        """`answers` is in the order of the cases, with None for one that is left out."""
        path = self.folder / f"{name}.jsonl"
        path.write_text(
            "\n".join(json.dumps({"case": f"{prefix}{n}", "sql": sql}) for n, sql in enumerate(answers) if sql)
        )
        return "--predictions", path

    def config(self, **profiles):
        (path := self.folder / "config.json").write_text(json.dumps({"profiles": profiles}))
        return "--config", path, *(word for name in profiles for word in ("-m", name))

    def run(self, *arguments, code=0):
        return jury("run", self.suite, "--session", self.session, *arguments, code=code)

    def start(self, *arguments, **options):
        return start("run", self.suite, "--session", self.session, *arguments, **options)

    def state(self):
        with Session.open(self.session) as session:
            return session.state

    def lines(self, model=None):
        return [line for line in lines(self.state(), True) if model in (None, line["model"])]

    def outcomes(self, model=None):
        return [line["outcome"] for line in self.lines(model)]

    def stored(self):
        """The numbers of the questions that have a reply."""
        rows = self.state().rows.values() if self.session.exists() and self.session.stat().st_size else ()
        return {int(row.case.id[1:]) for row in rows if any(not answer.fault for answer in row.answers.values())}

    def judged(self):
        return self.state().progress()[0]
