"""Follows the manual as a reader would, block by block, with a loopback server as the provider.

| Block | Is |
|---|---|
| `sh` | Run line by line. Each must exit 0, or 1 where its comment says so |
| `python` | Run, with the names of the blocks before it |
| `yaml` | Written to the file that its first line names |
| `diff` | Applied to the file that its first line names |
| `text` | Looked for in what the block before it printed |
"""

import io
import json
import os
import re
import shlex
import shutil
from contextlib import redirect_stdout
from functools import cache
from pathlib import Path

import pytest
from click.testing import CliRunner

import sqljury
from loopback import Loopback
from person import Person
from sqljury.core.models import caller
from sqljury.core.workers.pool import Pool
from sqljury.suites.format.load import load_suite
from sqljury.tui.cli import main, options
from sqljury.tui.screens.review import ReviewApp

ROOT = Path(__file__).parent.parent
PAGES = ("first-run", "your-suite", "triage", "improve-and-decide", "ci-and-python")
TOURS = {"en": ["README.md", *(f"docs/{page}.md" for page in PAGES)], "ja": ["README.ja.md"]}
RUN_BY_CI = ("uv tool install .", "uv run sqljury demo", "uv run sqljury demo --language ja", "uv run pytest")
DRAFTS = {
    "Which regions have customers?": "SELECT DISTINCT region FROM customers",
    "Count the customers.": "SELECT count(*) FROM customers",
}


def reply(call):
    """Writes the gold, but guesses at how statuses are spelt and keeps deleted rows, unless it is told."""
    if "test text-to-SQL systems" in call.prompt:
        return "\n".join(f"easy | aggregation | {question}" for question in DRAFTS)
    cases = load_suite("suite.yaml").cases if Path("suite.yaml").exists() else ()
    golds = DRAFTS | {case.question: case.golds[0] for case in cases}
    sql = next((gold for question, gold in golds.items() if question in call.prompt), "SELECT 1")
    if "is_deleted = 0" not in call.prompt:
        sql = sql.replace(" AND is_deleted = 0", "")
    return re.sub("'[A-Z]+'", lambda code: code[0] if code[0] in call.prompt else code[0].lower(), sql)


@pytest.fixture
def provider(monkeypatch):
    with Loopback(reply) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        yield server


@pytest.fixture
def shared_workers(monkeypatch):
    """Has all commands use the same worker processes, since starting them would take most of the time."""
    start, submit, close = Pool.start, Pool.submit, caller.WorkerProcess.close
    started = []

    @cache
    def worker_for(kind, new=caller.WorkerProcess):
        started.append(new(kind))
        return started[-1]

    with Pool(1) as pool:
        monkeypatch.setattr(Pool, "start", lambda _, *modules: start(pool, *modules))
        monkeypatch.setattr(Pool, "submit", lambda _, *job: submit(pool, *job))
        monkeypatch.setattr(caller.WorkerProcess, "close", lambda _: None)
        monkeypatch.setattr(caller, "WorkerProcess", worker_for)
        yield
    for worker in started:
        close(worker)


@pytest.fixture
def reviewer(monkeypatch):
    """Stands in for the person at the only screen that has no printed form, and accepts one draft."""

    async def accept_one(pilot):
        person = Person(pilot.app, pilot)
        await person.sees("FROM")
        await person.press("a")
        await pilot.press("q")

    monkeypatch.setattr(options, "require_terminal", lambda: None)
    monkeypatch.setattr(ReviewApp, "show", lambda app: app.run(headless=True, auto_pilot=accept_one))


class Reader:
    def __init__(self, monkeypatch, server):
        self.monkeypatch, self.server = monkeypatch, server
        self.names, self.printed = {}, ""

    def follow(self, page):
        for kind, block in re.findall(r"(?ms)^ *```(\w*)[^\n]*\n(.*?)^ *```", (ROOT / page).read_text("utf-8")):
            getattr(self, kind)(block)

    def sh(self, block):
        for line in block.replace("http://localhost:8000/v1", self.server.url).splitlines():
            match shlex.split(line, comments=True):
                case words if " ".join(words) in RUN_BY_CI:
                    pass
                case ["sqljury", *arguments]:
                    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
                    self.printed = result.output
                    assert result.exit_code == bool(re.search("# (exits|終了コード) 1", line)), (line, result.output)
                case ["export", setting]:
                    self.monkeypatch.setenv(*setting.split("="))
                case ["cp", "-r", source, copy]:
                    shutil.copytree(ROOT / source, copy)
                case ["cd", folder]:
                    os.chdir(folder)
                case _:
                    pytest.fail(f"Nothing runs this line: {line}")

    def python(self, block):
        with redirect_stdout(io.StringIO()) as output:
            exec(block, self.names)
        self.printed = output.getvalue()

    def yaml(self, block):
        Path(block.split()[1]).write_text(block, "utf-8")

    def diff(self, block):
        path = Path(block.split()[1])
        old, new = ("".join(re.findall(rf"(?m)^[{sign}](.*\n)", block)) for sign in "-+")
        assert old in path.read_text("utf-8")
        path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")

    def text(self, block):
        assert block.strip() in self.printed


@pytest.mark.usefixtures("shared_workers", "reviewer")
def test_every_block_of_the_manual_does_what_it_says(tmp_path, monkeypatch, provider):
    """One test for both languages, so that they share the workers."""
    for language, pages in TOURS.items():
        (clone := tmp_path / language / "clone").mkdir(parents=True)
        monkeypatch.chdir(clone)
        monkeypatch.setenv("SQLJURY_HOME", str(tmp_path / language / "home"))
        reader = Reader(monkeypatch, provider)
        for page in pages:
            reader.follow(page)

        first, second = (sqljury.open(name).scores().values() for name in ("first", "second"))
        assert [score["unjudged"] for score in (*first, *second)] == [0] * 4
        assert all(after["custom_ex"] > before["custom_ex"] for before, after in zip(first, second, strict=True))
        assert [bool(case.drafted_by) for case in load_suite("suite.yaml").cases] == [False, False, False, True]
        assert "SELECT" not in Path("decision.html").read_text("utf-8")
        assert "SELECT" in Path("report.html").read_text("utf-8")
        assert all(json.loads(line)["sql"] for line in Path("baseline.jsonl").read_text("utf-8").splitlines())
    assert {call.model for call in provider.calls} == {"gpt-4.1", "gpt-4.1-mini", "qwen"}


@pytest.mark.parametrize("command", RUN_BY_CI)
def test_ci_runs_the_commands_that_a_test_cannot(command):
    assert re.search(rf"(?m)^[^#]*{re.escape(command)}( |$)", (ROOT / ".ci" / "run").read_text("utf-8"))


def test_every_picture_is_shown():
    shown = "".join((ROOT / page).read_text("utf-8") for pages in TOURS.values() for page in pages)
    assert [path.name for path in (ROOT / "docs" / "images").iterdir() if f"images/{path.name})" not in shown] == []
