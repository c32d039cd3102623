"""The command line, from process start to exit."""

import asyncio
import json
import sqlite3
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

from measure import SQLJURY, Figure, Terminal, against, command, peak_memory, timed
from workloads import scoring, write_workload

from sqljury.sessions.session import Session

LATENCY = 0.2
_MESSAGE = {"role": "assistant", "content": "SELECT count(*) FROM sales"}
_BODY = json.dumps({"choices": [{"index": 0, "finish_reason": "stop", "message": _MESSAGE}]}).encode()


def published(folder: Path, spider: Path | None) -> tuple[Path, list[Path]]:
    if not spider:
        return write_workload(folder / "work", 972, 9)
    command("import", "spider", spider / "dev.json", "--databases", spider / "database", "-o", folder / "spider.yaml")
    return folder / "spider.yaml", sorted((spider / "predictions").iterdir())


def endpoint(latency: float = LATENCY) -> str:
    """An OpenAI-style server that waits, and costs next to nothing itself."""

    async def serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with closing(writer), suppress(asyncio.IncompleteReadError, ConnectionError):
            while True:
                lines = (await reader.readuntil(b"\r\n\r\n")).decode().lower().split("\r\n")
                await reader.readexactly(sum(int(line[15:]) for line in lines if line.startswith("content-length:")))
                await asyncio.sleep(latency)
                writer.write(b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\n")
                writer.write(b"Content-Length: %d\r\n\r\n%b" % (len(_BODY), _BODY))

    loop = asyncio.new_event_loop()
    server = loop.run_until_complete(asyncio.start_server(serve, "127.0.0.1", 0, backlog=256))
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/v1"


def calling(suite: Path, concurrency: int) -> list[object]:
    models = [word for n in range(4) for word in ("-m", f"hosted_vllm/model{n}")]
    return ["run", suite, *models, "--api-base", endpoint(), "--concurrency", concurrency, "--no-smoke"]


def python_start() -> None:
    subprocess.run([sys.executable, "-c", "pass"], check=True)


def help_text(folder: Path, spider: Path | None) -> Iterator[Figure]:
    for flag in ("--help", "--version"):
        yield against(f"`{flag}`", lambda flag=flag: command(flag), "starting Python", python_start, 9)


def score(folder: Path, spider: Path | None) -> Iterator[Figure]:
    suite, files = published(folder, spider)
    command(*scoring(suite, files, folder / "first"))
    queries: dict[str, set[str]] = {}
    with Session.open(folder / "first") as session:
        for row in session.state.rows.values():
            location = session.state.plan.databases[row.case.database].source.location
            queries.setdefault(location, set()).update(row.case.golds, (a.sql or "" for a in row.answers.values()))

    def run_each() -> None:
        for location, texts in queries.items():
            with closing(sqlite3.connect(f"{Path(location).as_uri()}?mode=ro", uri=True)) as database:
                for sql in texts:
                    with suppress(sqlite3.Error):
                        database.execute(sql).fetchall()

    floor = "sqlite3 running each distinct query"
    yield against("Score 9 × 972 answers", lambda: command(*scoring(suite, files, folder / "s")), floor, run_each)
    yield against("Export them as JSON Lines", lambda: command("export", folder / "s"), floor, run_each)
    yield against(
        "Export them as HTML", lambda: command("export", folder / "s", "--format", "html"), floor, run_each, 1
    )
    yield against("Repair every wrong one", lambda: command("diagnose", folder / "s"), floor, run_each, 1)


def calls(folder: Path, spider: Path | None) -> Iterator[Figure]:
    arguments = calling(write_workload(folder / "work", 250, 0)[0], 16)
    seconds = sorted(timed(lambda: command(*arguments, "--headless")) for _ in range(3))[1]
    yield Figure("Ask 4 models 250 questions, 16 at a time", seconds, "the endpoint's waiting", 16 * LATENCY)


def scale(folder: Path, spider: Path | None) -> Iterator[Figure]:
    def steps(cases: int) -> dict[str, tuple[float, int]]:
        session, work = folder / f"s{cases}", write_workload(folder / str(cases), cases, 10)
        found = {}
        with peak_memory() as peak:
            found["run from predictions"] = timed(lambda: command(*scoring(*work, session))), peak[0]
        with peak_memory() as peak, Terminal(SQLJURY, "open", session) as terminal:
            found["open"] = timed(lambda: terminal.wait_for("Question 1?")), 0
            terminal.settle(0.5, 2)
            terminal.press("/", "Filter")
            found["filter"] = terminal.press("is:fail\r", "esc clears"), 0
            found["open"] = found["open"][0], peak[0]
        with peak_memory() as peak:
            found["export"] = timed(lambda: command("export", session)), peak[0]
        return found

    small = steps(1_000)
    for step, (seconds, memory) in steps(10_000).items():
        yield Figure(f"10,000 × 10: {step}", seconds, "a tenth of it", small[step][0], f"{memory} MB" * bool(memory))


def large_inputs(folder: Path, spider: Path | None) -> Iterator[Figure]:
    def judge(sql: str, answer: str, database: Path) -> None:
        command("judge", sql, answer, "--database", database)

    def script(name: str, tables: int) -> Path:
        columns = ", ".join(f"c{n} INTEGER" for n in range(12))
        (folder / name).write_text("".join(f"CREATE TABLE t{n} ({columns});\n" for n in range(tables)))
        judge("SELECT 1", "SELECT 1", folder / name)  # built once, as it is for a user
        return folder / name

    small, many = script("small.sql", 1), script("many.sql", 500)
    floor = ("`judge` of `SELECT 1`", lambda: judge("SELECT 1", "SELECT 1", small))
    yield against("`judge` of `SELECT 1`", floor[1], "starting Python", python_start)
    yield against("`judge` on 500 tables", lambda: judge("SELECT count(*) FROM t7", "SELECT 0", many), *floor)
    long = (
        "SELECT\n"
        + "\n+ ".join(f"(CASE WHEN i > {n}\nTHEN 1\nELSE 0\nEND\n)" for n in range(100))
        + " FROM range(9) t(i)"
    )
    yield against("`judge` of a 500-line query", lambda: judge(long, long.replace(">", ">= 1 +"), small), *floor)
