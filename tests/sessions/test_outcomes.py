import asyncio
import json
import re
import sqlite3
import threading
from contextlib import closing

from faults.rig import asked, gold, jury, long, right, until
from loopback import Loopback, Response, chat, dead_url, error
from sqljury.sessions.run.runner import AskFor, Runner, progress_of
from sqljury.sessions.scores.tally import ranking
from sqljury.sessions.session import Session

ENDLESS = "WITH RECURSIVE c(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM c) SELECT {} FROM c"
KEY = "sk-4f9a0c1d7e2b48f6a3c5"


def test_a_chat_model_meets_every_outcome_and_its_key_is_kept_nowhere(rig, home, monkeypatch):
    monkeypatch.setenv("THE_KEY", KEY)
    replies = {
        "pass": f"Your key is {KEY}.\n```sql\nSELECT 6\n```",
        "wrong_result": "SELECT 0",
        "sql_error": "SELECT nope FROM t",
        "timeout": ENDLESS.format("max(x)"),
        "too_many_rows": ENDLESS.format("x"),
        "out_of_memory": "SELECT zeroblob(900000000)",
        "no_sql": "I cannot tell.",
        "truncated": chat(gold(7), finish="length"),
        "unreachable": error(400, f"{KEY} may not ask this"),
        "gold_error": "SELECT 1",
    }
    rig.write_suite([*map(gold, range(9)), "SELECT gone FROM t"], limits={"seconds": 0.3, "rows": 50, "memory_mb": 256})
    with Loopback(lambda call: list(replies.values())[asked(call)], models=["m"]) as server:
        options = "-m", "hosted_vllm/m", "--api-base", server.url, "--key-env", "THE_KEY"
        printed = rig.run(*options)
        assert {call.headers["authorization"] for call in server.calls} == {f"Bearer {KEY}"}

    assert rig.outcomes() == list(replies)
    assert "12.5% (1/8)" in printed
    assert [line["custom_ex"] for line in rig.lines()] == [True, *[False] * 7, None, None]
    for form in ("jsonl", "csv", "md", "html"):
        jury("export", rig.session, "--format", form, "-o", rig.folder / f"out.{form}")
    assert KEY not in printed
    assert [path for path in rig.folder.rglob("*") if path.is_file() and KEY.encode() in path.read_bytes()] == []


def test_missing_predictions_count_and_ranks_are_on_common_questions(rig):
    rig.write_suite(4)
    partial = rig.predictions("partial", [gold(0), None, gold(2), gold(3)])
    with Loopback(lambda call: right(call) if asked(call) < 2 else error(400)) as server:
        printed = rig.run(*partial, "-m", f"{server.url}/patchy", "-m", f"{dead_url()}/dead")

    assert "75.0% (3/4)" in printed and "100.0% (2/2)" in printed
    assert "dead is unreachable: Cannot connect" in printed
    assert rig.outcomes("dead") == ["unreachable"] * 4
    assert [(t.model, t.custom_ex, t.judged) for t in ranking(rig.state())] == [("patchy", 2, 2), ("partial", 1, 2)]
    assert "2 of patchy's answers could not be judged" in jury("resume", rig.session, "--fail-under", 0, code=1)


def test_fail_under_is_a_custom_ex_percentage(rig):
    rig.write_suite(2)
    rig.run(*rig.predictions("half", ["SELECT '6'", "SELECT 0"]), "--fail-under", 50)
    assert "50.00%, under 50.1%" in jury("resume", rig.session, "--fail-under", 50.1, code=1)
    jury("resume", rig.session, "--fail-under", 101, code=2)


def test_a_dry_run_prints_what_repeats_then_send(rig):
    rig.write_suite(2)
    with Loopback(right) as server:
        options = "-m", f"{server.url}/mine", "--repeats", 2
        printed = rig.run(*options, "--dry-run")
        assert not server.connections and not rig.session.exists()
        rig.run(*options)

    calls = sorted(server.calls, key=asked)
    assert list(map(asked, calls)) == [0, 0, 1, 1]
    sent = [f"── q{asked(c)} · {m['role']} ──\n{m['content']}\n\n" for c in calls[::2] for m in c.body["messages"]]
    assert printed.startswith("".join(sent) + "mine (") and "4 calls in all" in printed
    assert rig.outcomes("mine") == rig.outcomes("mine #2") == ["pass"] * 2


def test_a_slow_model_holds_up_no_other_and_all_see_one_clock(rig):
    rig.write_suite(["SELECT strftime('%H:%M:%f', 'now')"] * 6)
    answer, first = Response({"sql": "SELECT strftime('%H:%M:%f', 'now') AS t"}), threading.Event()

    def reply(call):
        if call.path.endswith("slow"):
            until(lambda: rig.outcomes("quick") == ["pass"] * 6)
            first.set()
        return answer

    with Loopback(reply) as server:
        rig.run("-m", f"{server.url}/slow", "-m", f"{server.url}/quick", "--concurrency", 1)
    assert first.is_set() and rig.outcomes() == ["pass"] * 12


def test_python_functions_stand_as_models(rig):
    rig.write_suite(2)
    (file := rig.folder / "pipeline.py").write_text(
        "def plain(question):\n    print('noise')\n    return f'SELECT 6 + {question.split()[-1]}'\n"
        "async def awaited(case):\n    return f'SELECT 7 / {case[1:]}' if 1 / int(case[1:]) else ''\n"
    )
    printed = rig.run("-m", f"python:{file}:plain", "-m", f"python:{file}:awaited")
    assert rig.outcomes("plain") == ["pass", "pass"]
    assert rig.outcomes("awaited") == ["unreachable", "pass"]
    assert "ZeroDivisionError" in printed


def test_a_result_is_stored_once_and_the_session_needs_no_database(rig):
    rig.write_suite(["SELECT n FROM t", "SELECT n + 0 FROM t"])
    rig.run(*rig.predictions("a", ["SELECT n AS m FROM t"] * 2), *rig.predictions("b", ["SELECT 1 * n FROM t"] * 2))
    with closing(sqlite3.connect(rig.session)) as file:
        assert file.execute("SELECT count(*) FROM blobs").fetchone() == (1,)

    rig.database.unlink()
    assert re.search(r"a +100.0% \(2/2\)", jury("open", rig.session))
    jury("resume", rig.session)
    for form in ("html", "jsonl"):
        jury("export", rig.session, "--format", form, "-o", (out := rig.folder / "out"))
    assert [json.loads(line)["outcome"] for line in out.read_text().splitlines()] == ["pass"] * 4
    with Session.open(rig.session) as session:
        assert session.comparison(session.state.rows["q0"], "a").right.packed


@long
def test_data_that_never_reads_the_clock_is_built_once(rig, home):
    (tables := rig.folder / "tables").mkdir()
    (tables / "t.csv").write_text("n\n1\n2\n3\n")
    rig.write_suite(1, database="tables")
    rig.run(*rig.predictions("a", ["SELECT 6"]), "--fail-under", 100)
    assert len(list(home.glob("databases/*.db"))) == 1


def test_the_summary_says_why_each_gold_is_in_doubt(rig):
    rig.write_suite(["SELECT nope", "SELECT 1"])
    printed = rig.run(*rig.predictions("a", ["SELECT 2"] * 2), *rig.predictions("b", ["SELECT 2"] * 2))
    assert "Check the gold of q0: it does not run.\n" in printed
    assert "Check the gold of q1: most models agree with each other against it.\n" in printed


def test_markdown_names_a_lucky_pass(rig):
    rig.write_suite(["SELECT n FROM t"])
    rig.run(*rig.predictions("m", ["SELECT DISTINCT n FROM t"]))
    jury("diagnose", rig.session, "--lucky")
    for options in ([], ["--no-rows"]):
        jury("export", rig.session, "-o", rig.folder / "report.md", *options)
        report = (rig.folder / "report.md").read_text("utf-8")
        assert "**pass, by luck**\n\n- Right by luck: " in report
        assert "Each model's custom EX" in report


def test_a_retry_does_not_count_an_answer_that_it_has_yet_to_get(rig):
    rig.write_suite(3)
    is_mended, counts = False, []

    def reply(call):
        if is_mended:
            counts.append(count())
        return right(call) if is_mended or asked(call) < 2 else error(400)

    with Loopback(reply) as server:
        rig.run("-m", f"{server.url}/m")
        with closing(Runner.open(rig.session)) as runner:
            is_mended, count = True, progress_of(runner.session.state, AskFor("unreachable"))
            asyncio.run(runner.run(AskFor("unreachable")))
            assert [*counts, count()] == [(2, 3), (3, 3)]
