"""Runs with --explore, through litellm and a loopback server."""

import asyncio
import io
import json
import shutil
from contextlib import closing
from importlib import import_module

import pytest

from loopback import Loopback, chat
from person import opened
from sqljury.core.errors import SqlJuryError
from sqljury.core.files.home import home
from sqljury.sessions.compare_runs.runs import paired_models
from sqljury.sessions.reports.lines import lines
from sqljury.sessions.run.estimate import estimate_run
from sqljury.sessions.run.runner import AskFor
from sqljury.sessions.run.start import RunOptions, prepare
from sqljury.sessions.scores.tally import Scores
from sqljury.sessions.scores.variants import contrasts
from sqljury.sessions.state import State
from sqljury.tui.cli.dry_run import print_dry_run

SCRIPT = """CREATE TABLE payroll (id INT PRIMARY KEY);
CREATE TABLE users (id INT, name TEXT, pay INT REFERENCES payroll (id));
COMMENT ON TABLE users IS '会員の一覧 (see payroll.id)';
INSERT INTO users VALUES (1, 'Chika', NULL), (2, 'Ren', NULL);"""
COUNT = "SELECT count(*) FROM users"
CASE = {"id": "q", "question": "How many users?", "gold": COUNT}
LOOK = chat(tools=[("run_sql", {"sql": "SELECT name FROM users"})])


def results(call):
    return [message["content"] for message in call.body["messages"] if message["role"] == "tool"]


@pytest.fixture
def prepared(tmp_path, pool, caller):
    def make(server, cases=(CASE,), script=SCRIPT, context=None, **options):
        (tmp_path / "a.sql").write_text(script)
        suite = {"database": "a.sql", "context": context or {"exclude_tables": ["payroll"]}, "cases": list(cases)}
        (tmp_path / "s.yaml").write_text(json.dumps(suite))
        config = tmp_path / "config.yaml"
        profile = {"model": "hosted_vllm/m", "api_base": server.url, "prices": {"input": 10_000, "output": 0}}
        config.write_text(json.dumps({"profiles": {"m": profile}}))  # a call costs ten cents
        wanted = RunOptions(str(tmp_path / "s.yaml"), ["m"], config=config, gated=False, **{"explore": True} | options)
        made = prepare(wanted, pool)
        made.caller.close()
        made.caller = caller  # which has started already
        return made

    return make


def finished(prepared):
    runner = prepared.start()
    asyncio.run(runner.run(AskFor()))
    return runner.session


def test_a_model_looks_sees_its_error_and_answers_beside_itself_without_tools(prepared):
    final = f"```sql\n{COUNT} WHERE name IN ('Chika', 'Ren') AND id < 2\n```"
    looks = [("list_tables", {}), ("describe_table", {"table": "USERS"}), ("describe_table", {"table": "pay*"})]
    script = [chat(tools=looks), chat(tools=[("run_sql", {"sql": "SELECT nme FROM users"})]), LOOK, final]

    def reply(call):
        rounds = sum(message["role"] == "assistant" for message in call.body["messages"])
        return script[rounds] if "tools" in call.body else COUNT

    with Loopback(reply) as server, closing((session := finished(prepared(server, explore="both"))).store):
        plain, explored = lines(session.state, True)
        assert [(one["model"], one["explore"], one["custom_ex"]) for one in (plain, explored)] == [
            ("m", False, True),
            ("m + explore", True, False),
        ]
        assert (plain["input_tokens"], explored["input_tokens"]) == (10, 40)
        steps = explored["turns"][0]["steps"]
        assert [bool(step["error"]) for step in steps] == [False, False, True, True, False]
        assert "会員の一覧" in steps[0]["output"]
        assert "name VARCHAR" in steps[1]["output"]
        assert "nme" in steps[3]["error"]
        assert "payroll" not in json.dumps([call.body for call in server.calls])
        (contrast,) = contrasts(Scores(session.state))
        assert (contrast.old, contrast.new, contrast.pooled.broken) == ("no tools", "explore", 1)
        for kind in ("jsonl", "csv", "md", "html", "junit"):
            for rows in (True, False):
                import_module(f"sqljury.sessions.reports.{kind}").write(session, out := io.StringIO(), rows)
                is_shown = rows and kind != "junit"
                assert ("Chika" in out.getvalue(), "nme" in out.getvalue()) == (is_shown, is_shown), kind
                assert ("describe_table" in out.getvalue()) is (kind != "junit"), kind


@pytest.mark.parametrize("key", ["descriptions", "descriptions_by_database"])
def test_a_description_finds_a_table_and_leaves_its_queries_as_written(prepared, key):
    said = {"users.name": "A nickname"}
    context = {key: said if key == "descriptions" else {"a.sql": said}}
    script = [
        chat(tools=[("list_tables", {"search": "nickname"}), ("run_sql", {"sql": "SELECT max(rowid) FROM users"})]),
        COUNT,
    ]
    with Loopback(lambda call: script[call.number]) as server:
        finished(prepared(server, context=context)).store.close()
    listed, rows = results(server.calls[1])
    assert (listed.split()[0], rows) == ("users", "max(rowid)\n1")


def test_the_first_prompt_stays_small_and_a_table_is_found_by_a_column(prepared, capsys):
    many = "".join(f"CREATE TABLE warehouse_fact_{n} (a INT, 金額{n} INT);" for n in range(120))
    script = [chat(tools=[("list_tables", {"search": "金額７７"})]), COUNT]
    with Loopback(lambda call: script[call.number]) as server:
        run = prepared(server, script=SCRIPT + many)
        print_dry_run(run)
        assert "rows of the database" in capsys.readouterr().out
        assert asyncio.run(estimate_run(run)).total.calls == 4
        finished(run).store.close()
    assert len(server.calls[0].prompt) < 700
    assert results(server.calls[1]) == ["warehouse_fact_77"]


@pytest.mark.parametrize(("last", "outcome"), [(COUNT, "pass"), (LOOK, "no_sql")], ids=["answers", "goes on"])
def test_when_the_rounds_run_out_it_is_asked_once_for_its_answer(prepared, last, outcome):
    many = chat(tools=[("run_sql", {"sql": COUNT})] * 12)
    with Loopback(lambda call: last if call.body["tool_choice"] == "none" else many) as server:
        session = finished(prepared(server, max_rounds=2))
    with closing(session.store):
        assert [call.body["tool_choice"] for call in server.calls] == ["auto", "auto", "none"]
        assert [text.startswith("Error") for text in results(server.calls[1])] == [False] * 10 + [True] * 2
        assert session.state.rows["q"].verdicts["m"].outcome == outcome


def test_a_call_that_arrives_as_text_is_not_judged_as_the_answer(prepared):
    call = {"name": "run_sql", "arguments": {"sql": COUNT}}
    with Loopback(lambda _: f"<tool_call>{json.dumps(call)}</tool_call>") as server:
        session = finished(prepared(server))
    with closing(session.store):
        assert session.state.rows["q"].verdicts["m"].outcome == "no_sql"


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT 2",
        "SELECT 2 FROM users WHERE id > 0 LIMIT 1",
        "SELECT max(2) FROM users",
        "WITH users(n) AS (VALUES (2)) SELECT n FROM users",
    ],
)
def test_a_result_that_was_copied_into_the_query_does_not_pass(prepared, sql):
    with Loopback(lambda call: sql if results(call) else LOOK) as server:
        session = finished(prepared(server))
    with closing(session.store):
        verdict = session.state.rows["q"].verdicts["m"]
    assert (verdict.outcome, verdict.ex, verdict.custom_ex) == ("needs_review", False, False)


def test_runs_are_compared_like_with_like(prepared):
    with Loopback(lambda _: COUNT) as server:
        plain, only, both = (State(prepared(server, explore=how).plan) for how in (False, True, "both"))
    assert paired_models(plain, only) == paired_models(plain, both) == [("m", "m")]
    assert (paired_models(only, both), paired_models(both, only)) == ([("m", "m + explore")], [("m + explore", "m")])


async def test_the_steps_are_on_the_answers_screen(prepared):
    with Loopback(lambda call: COUNT if results(call) else LOOK) as server:
        runner = await asyncio.to_thread(lambda: prepared(server).start())
        with closing(runner.session.store):
            await runner.run(AskFor())
    async with opened(runner.session.path) as person:
        await person.press("enter")
        await person.sees("run_sql ×1")
        await person.press("x")
        await person.sees("SELECT name FROM users", "Chika")


def test_max_cost_stops_a_conversation_and_resuming_pays_for_nothing_twice(prepared):
    with Loopback(lambda call: LOOK if len(results(call)) < 4 else COUNT) as server:
        runner = prepared(server).start()
        with closing(runner.session.store):
            with pytest.raises(SqlJuryError, match="--max-cost"):
                asyncio.run(runner.run(AskFor(max_cost=0.15)))
            assert len(server.calls) == 2
            asyncio.run(runner.run(AskFor()))
    row = runner.session.state.rows["q"]
    assert (len(server.calls), row.verdicts["m"].ex, row.answers["m"].usage.cost) == (5, True, pytest.approx(0.5))


def test_replies_are_reused_only_while_the_rows_are_the_same(prepared):
    with Loopback(lambda call: COUNT if results(call) else LOOK) as server:
        with closing((session := finished(prepared(server))).store):
            pass
        assert prepared(server, reuse=[session.path]).reused.answers["m"]["q"].sql == COUNT
        assert not prepared(server, reuse=[session.path], script=SCRIPT.replace("Ren", "Rin")).reused.answers


def test_a_session_from_elsewhere_sends_no_rows_to_a_model_that_was_only_used_without_them(prepared):
    with Loopback(lambda _: COUNT) as server:
        runner = prepared(server).start()
        shutil.rmtree(home() / "consent")
        prepared(server, explore=False).start().session.store.close()
        with closing(runner.session.store), pytest.raises(SqlJuryError, match="sends rows"):
            asyncio.run(runner.run(AskFor()))
    assert not server.calls


def test_follow_ups_and_declining(prepared):
    cases = [
        CASE | {"then": [{"question": "And twice those?", "gold": "SELECT 2 * count(*) FROM users"}]},
        {"id": "weather", "question": "What is the weather?", "unanswerable": True},
        {"id": "lost", "question": "What is the tide?", "unanswerable": True},
    ]
    finals = {
        "How many users?": COUNT,
        "And twice those?": "SELECT count(*) * 2 FROM users",
        "What is the weather?": "CANNOT_ANSWER: none.",
    }

    def reply(call):
        asked = [message["content"] for message in call.body["messages"] if message["role"] == "user"][-1]
        return finals.get(asked, LOOK) if call.body["messages"][-1]["role"] == "tool" else LOOK

    with Loopback(reply) as server, closing((session := finished(prepared(server, cases, max_rounds=1))).store):
        found = list(lines(session.state, True))
    assert [line["custom_ex"] for line in found] == [True, True, False]
    assert [[len(turn["steps"]) for turn in line["turns"]] for line in found] == [[1, 1], [1], [1]]
    assert all("CANNOT_ANSWER" in call.prompt for call in server.calls)
    assert any("Chika" in call.prompt and call.prompt.endswith("And twice those?") for call in server.calls)


def test_explore_is_refused_where_it_would_do_nothing(pool):
    for options in (
        RunOptions("support", ["python:os:getcwd"], explore=True),
        RunOptions("thelook", ["python:os:getcwd"], max_rounds=2),
    ):
        with pytest.raises(SqlJuryError, match="--explore"):
            prepare(options, pool)
