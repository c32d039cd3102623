"""Each command on an input ten times the usual size, against a tenth of it. A ratio well over 10 is a fault."""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from commands import endpoint
from measure import SQLJURY, Cost, Figure, Terminal, against, command, cost_of
from workloads import scoring, write_long_query, write_warehouse, write_workload

_LEAST_CPU = 0.05  # seconds; a screen that is still open has none to report
Steps = Iterator[tuple[str, Callable[[], object]]]  # what is done between two steps is not timed


def tenfold(title: str, size: int) -> Callable[[Callable[[Path, int], Steps]], Callable[..., Iterator[Figure]]]:
    """Makes a benchmark of the steps, which are taken at `size` and at a tenth of it."""

    def benchmark(steps: Callable[[Path, int], Steps], folder: Path, spider: Path | None) -> Iterator[Figure]:
        def costs(size: int) -> Iterator[tuple[str, Cost]]:
            os.environ["SQLJURY_HOME"] = str(folder / f"home{size}")
            return ((name, cost_of(step)) for name, step in steps(folder / str(size), size))

        tenths = dict(costs(size // 10))
        for name, cost in costs(size):
            tenth = tenths[name]
            note = f"{cost.megabytes} MB" * bool(cost.megabytes)
            if tenth.cpu > _LEAST_CPU:
                note += f"; CPU {cost.cpu:.1f} s, {cost.cpu / tenth.cpu:.1f} ×"
            yield Figure(f"{title.format(size=size)}: {name}", cost.seconds, "a tenth of it", tenth.seconds, note)

    return lambda steps: partial(benchmark, steps)


def _command(*arguments: object, exits: tuple[int, ...] = (0,)) -> Callable[[], object]:
    return partial(command, *arguments, exits=exits)


def _python(code: str) -> Callable[[], object]:
    return partial(subprocess.run, [sys.executable, "-c", f"import sqljury\n{code}"], check=True)


@tenfold("{size:,} questions × 3", 1000)
def questions(folder: Path, size: int) -> Steps:
    suite, files = write_workload(folder, size, 6)
    before, after = folder / "before.sqljury", folder / "after.sqljury"
    yield "`check`", _command("check", suite, exits=(0, 1))
    yield "run with a gate", _command(*scoring(suite, files[:3], before), "--fail-under", 10)
    for old, new in zip(files[:3], files[3:], strict=True):
        new.replace(old)
    command(*scoring(suite, files[:3], after))
    yield "`compare` with a gate", _command("compare", before, after, "--headless", "--fail-on-regression", exits=(1,))
    yield "`compare` as HTML", _command("compare", before, after, "-o", folder / "changes.html")
    with Terminal(SQLJURY, "compare", before, after) as terminal:
        yield "`compare` on the screen", partial(terminal.wait_for, "broken")
    yield "JUnit", _command("export", after, "--format", "junit")
    yield "the decision page", _command("export", after, "--page-only", "-o", folder / "page.html")
    yield "`improve`, with its diagnoses", _command("improve", after, "--headless")
    yield "`improve` again, from Python", _python(f"sqljury.open({str(after)!r}).improve()")
    with Terminal(SQLJURY, "improve", after) as terminal:
        yield "`improve` again, on the screen", partial(terminal.wait_for, "Learnt from")


@tenfold("{size:,} questions", 1000)
def samples(folder: Path, size: int) -> Steps:
    suite, files = write_workload(folder / "samples", size, 5)
    sampled = folder / "sampled.jsonl"
    sampled.write_text("".join(file.read_text() for file in files))
    yield "pass@k of 5 samples", _command(*scoring(suite, [sampled], folder / "s"), "--repeats", 5)
    with Terminal(SQLJURY, "open", folder / "s") as terminal:
        terminal.wait_for("custom EX")
        yield "their scores on the screen", partial(terminal.press, "s", "95%")
    suite, files = write_workload(folder / "turns", size, 1, turns=4)
    yield "4 turns each", _command(*scoring(suite, files, folder / "t"))


@tenfold("{size:,} questions × 2 contexts", 1000)
def variants(folder: Path, size: int) -> Steps:
    suite, _ = write_workload(folder, size, 0)
    (folder / "notes.yaml").write_text("notes: Amounts are in yen.\n")
    run = ["run", suite, "-m", "hosted_vllm/model", "--api-base", endpoint(0), "--concurrency", 16, "--no-smoke"]
    run += ["--context", "suite", "--context", folder / "notes.yaml", "--headless"]
    yield "ask", _command(*run, "--session", folder / "first")
    yield "`--reuse`", _command(*run, "--reuse", folder / "first")


@tenfold("{size} runs of 100 × 3", 200)
def history(folder: Path, size: int) -> Steps:
    suite, files = write_workload(folder, 100, 6)
    for turn in range(2):
        command(*scoring(suite, files[:3], folder / f"{turn}.sqljury"))
        for old, new in zip(files[:3], files[3:], strict=True):
            shutil.copy(new, old)
    (stored := Path(os.environ["SQLJURY_HOME"], "sessions")).mkdir(parents=True, exist_ok=True)
    for run in range(size):
        shutil.copy(folder / f"{run % 2}.sqljury", stored / f"run{run}.sqljury")
    yield "`sessions`, the first time", _command("sessions")
    yield "`history`", _command("history", "shops", "--headless")
    with Terminal(SQLJURY, "history", "shops") as terminal:
        yield "`history` on the screen", partial(terminal.wait_for, "▲")
    with Terminal(SQLJURY) as terminal:
        yield "the home screen", partial(terminal.wait_for, "model0")


@tenfold("A query of {size} lines", 300)
def long_query(folder: Path, size: int) -> Steps:
    suite, answers = write_long_query(folder, size)
    yield "run", _command(*scoring(suite, [answers], folder / "s"))
    yield "`check`", _command("check", suite, exits=(0, 1))
    with Terminal(SQLJURY, "open", folder / "s") as terminal:
        terminal.wait_for("custom EX")
        yield "its diff on the screen", partial(terminal.press, "\r", "[SQL]", "WHERE")
    yield "`diagnose`", _command("diagnose", folder / "s")
    yield "HTML, with its diff, meaning and steps", _command("export", folder / "s", "--format", "html")


@tenfold("{size:,} tables", 2000)
def tables(folder: Path, size: int) -> Steps:
    database, manifest = write_warehouse(folder, size)
    cases = [{"id": f"q{n}", "question": f"Size {n}?", "gold": f"SELECT count(*) FROM t{n}"} for n in range(20)]
    answers = folder / "model.jsonl"
    answers.write_text(
        "".join(json.dumps({"case": one["id"], "sql": "SELECT sum(id) FROM t1"}) + "\n" for one in cases)
    )
    for name, options, context in (("", [], {}), (" with dbt", ["--dbt", manifest], {"dbt": manifest.name})):
        suite = folder / "suite.yaml"
        yield f"`init`{name}", _command("init", database, *options, "--headless", "-o", folder / f"{len(name)}.yaml")
        suite.write_text(json.dumps({"id": "wide", "database": database.name, "context": context, "cases": cases}))
        yield f"`check`{name}", _command("check", suite, exits=(0, 1))
        yield f"dry run{name}", _command("run", suite, "-m", "hosted_vllm/model", "--api-base", endpoint(), "--dry-run")
    yield "run", _command(*scoring(suite, [answers], folder / "s"))
    yield "`improve`", _command("improve", folder / "s", "--headless")


def refusals(folder: Path, spider: Path | None) -> Iterator[Figure]:
    """Files of 4 GB, which is past every limit. They are sparse, and so take no room."""
    suite, files = write_workload(folder / "work", 10, 1)

    def huge(name: str) -> Path:
        with (folder / name).open("wb") as file:
            file.truncate(4 << 30)
        return folder / name

    def usual() -> None:
        command(*scoring(suite, files, folder / "s"))

    score = ["run", suite, "--headless", "--predictions"]
    for name, arguments in {
        "a suite": ["check", huge("suite.yaml")],
        "predictions": [*score, huge("model.jsonl")],
        "a context": [*score, *files, "--context", huge("context.yaml")],
        "a dbt manifest": ["init", suite.with_name("shops.sqlite"), "--dbt", huge("manifest.json"), "--headless"],
        "a run to compare": ["compare", huge("before.jsonl"), huge("after.jsonl"), "--headless"],
    }.items():
        yield against(f"Refuse 4 GB as {name}", _command(*arguments, exits=(1, 2)), "scoring 10 answers", usual, 1)
