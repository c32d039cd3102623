"""Variants, parts and reuse, from the options to the stored session."""

import asyncio
from contextlib import closing

import pytest
from msgspec.structs import replace

from faults.rig import asked, gold, long, right
from loopback import Loopback, Response, chat, error
from sqljury.core.domain.model import Profile, Reply
from sqljury.core.errors import SqlJuryError
from sqljury.core.workers.pool import Pool
from sqljury.sessions.api.start import run as run_from_python
from sqljury.sessions.reports.lines import lines
from sqljury.sessions.run.estimate import estimate_run
from sqljury.sessions.run.resume import read_again
from sqljury.sessions.run.reuse import _had_defaults
from sqljury.sessions.run.runner import AskFor
from sqljury.sessions.run.start import RunOptions, prepare
from sqljury.sessions.wording import spent, title
from sqljury.suites.editing.write_back import plan_write_back
from sqljury.tui.cli.dry_run import print_dry_run


@pytest.fixture(scope="module")
def pool():
    with Pool(1) as started:
        yield started


@pytest.fixture
def prepared(rig, pool):
    made = []

    def make(*models, suite=rig.suite, **options):
        made.append(prepare(RunOptions(str(suite), models, **options), pool))
        return made[-1]

    yield make
    for one in made:
        if one.caller:
            one.caller.close()


@pytest.fixture
def run(rig, prepared):
    def finish(name, *models, max_cost=None, **options):
        runner = prepared(*models, **options).start(rig.folder / name, max_cost)
        with closing(runner.session.store):
            asyncio.run(runner.run(AskFor(max_cost=max_cost)))
        return runner.session.state

    return finish


def written(rig, name, text):
    (path := rig.folder / name).parent.mkdir(exist_ok=True)
    path.write_text(text)
    return path


def test_each_combination_is_a_column_with_its_own_requests(rig, run, prepared, capsys):
    rig.write_suite(1, context={"notes": "own"})
    contexts = ["suite", written(rig, "a/定義.yaml", "notes: pelican"), written(rig, "b/定義.yaml", "notes: walrus")]
    options = {"contexts": contexts, "prompts": ["suite", written(rig, "terse.txt", "{question}")]}
    with Loopback(lambda call: right(call) if "pelican" in call.prompt else Response({"sql": "SELECT 0"})) as server:
        print_dry_run(dry := prepared(f"{server.url}/m", **options))
        state = run("s", f"{server.url}/m", **options)
    printed = capsys.readouterr().out
    assert printed.count("· user ──") == 4 and "m + suite + terse and m + a/定義 + terse" in dry.warning
    found = {line["model"]: line for line in lines(state, True)}
    assert len(found) == len(server.calls) == 6
    (passed,) = [line for line in found.values() if line["custom_ex"]]
    assert [passed[key] for key in ("model", "base_model", "context", "prompt")] == [
        "m + a/定義 + suite",
        "m",
        "a/定義",
        None,
    ]
    with pytest.raises(SqlJuryError, match="twice"):
        prepared("http://127.0.0.1/m", contexts=[contexts[1], str(contexts[1])])


def test_a_contexts_synonyms_reach_only_its_own_column(rig, run):
    rig.write_suite(["SELECT sum(n) AS revenue FROM t"])
    model = "name: m\ntables: [{name: t, facts: [{name: revenue, expr: n, synonyms: [headcount]}]}]"
    with Loopback(lambda call: Response({"sql": "SELECT 6 AS headcount, 7 AS revenue_goal"})) as server:
        both = run("s", f"{server.url}/m", contexts=["suite", written(rig, "named.yaml", model)])
    verdicts = both.rows["q0"].verdicts
    assert (verdicts["m + suite"].custom_ex, verdicts["m + named"].custom_ex) == (False, True)


def test_a_part_says_so_and_leaves_the_other_cases_alone(rig, run, prepared):
    cases = [
        {"id": f"q{n}", "question": f"Question no. {n}", "gold": gold(n), "tags": ["odd"] * (n % 2)} for n in range(6)
    ]
    rig.write_suite(0, cases=cases)
    answers = written(rig, "by_line.txt", "\n".join(map(gold, range(6))))
    state = run("s", predictions=[answers], cases=["q2"], tags=["odd"], limit=3)
    assert [(line["case"], line["ex"], line["part"]) for line in lines(state, True)] == [
        (f"q{n}", True, True) for n in (1, 2, 3)
    ]
    assert "3 of 6" in title(state)
    assert not any(read_again(state, rig.suite)[1].left.values())
    edited = [replace(row.case, difficulty="hard") for row in state.rows.values()]
    whole = prepared(predictions=[answers], limit=6)
    assert (whole.plan.part, whole.warning) == (None, "")
    plan_write_back(state.suite_on_disk, edited).write()
    after = prepared(predictions=[answers]).plan.suite.cases
    assert [case.difficulty for case in after] == [None, "hard", "hard", "hard", None, None]
    for options, meant in ({"cases": ["q11"]}, "'q1'"), ({"tags": ["od"]}, "'odd'"):
        with pytest.raises(SqlJuryError, match=meant):
            prepared(predictions=[answers], **options)


def test_only_what_is_new_is_asked_and_paid_for(rig, run, prepared):
    rig.write_suite(3)
    with Loopback(lambda call: error(400) if asked(call) == 2 and call.number < 3 else right(call)) as server:
        model, first = f"{server.url}/m", rig.folder / "a"
        run("a", model)
        rig.write_suite([gold(0), "SELECT 0", gold(2), gold(3)], version=2)
        total = asyncio.run(estimate_run(prepared(model, reuse=[first], repeats=2))).total
        assert (total.calls, total.reused) == (6, 2)
        assert prepared(model, reuse=[first], sampling={"temperature": 1}).reused.warnings
        assert not prepared(model, reuse=[first], contexts=[written(rig, "c.yaml", "notes: x")]).reused.answers
        state = run("b", model, reuse=[first], max_cost=0.015, concurrency=1)
    assert list(map(asked, server.calls[3:])) == [2, 3]
    found = [(line["reused"], line["custom_ex"], line["cost"]) for line in lines(state, True)]
    assert found == [(True, True, 0.01), (True, False, 0.01), (False, True, 0.01), (False, True, 0.01)]
    assert spent(state) == pytest.approx(0.02)


def test_a_function_is_reused_only_while_its_files_stand(rig, run, prepared):
    rig.write_suite(1)
    code = written(rig, "m.py", "import words\ndef f(question): return words.SQL")
    model = f"python:{code}:f"
    written(rig, "words.py", "SQL = 'SELECT 6'")
    run("a", model)
    assert prepared(model, reuse=[rig.folder / "a"]).reused.answers["f"]["q0"].sql == "SELECT 6"
    written(rig, "words.py", "SQL = 'SELECT 7'")
    assert not prepared(model, reuse=[rig.folder / "a"]).reused.answers


def test_a_function_in_memory_is_never_reused(rig):
    rig.write_suite(2)
    first = run_from_python(rig.suite, {"f": lambda question: "SELECT 6"}, cases="q0")
    second = run_from_python(rig.suite, {"f": lambda question: "SELECT 0"}, reuse=first, limit=1)
    assert [(row["sql"], row["reused"]) for row in second.rows()] == [("SELECT 0", False)]


@pytest.mark.parametrize(
    ("sent", "today", "same"),
    [
        ({"temperature": 0}, {"temperature": 0}, True),
        ({}, {}, True),
        ({"generationConfig": {"temperature": 0}}, {}, False),
        ({"temperature": 0}, {"temperature": 0, "max_tokens": 9}, False),
        ({"temperature": 0}, None, False),
    ],
)
def test_a_reply_of_format_1_needs_todays_defaults(sent, today, same):
    assert _had_defaults(Profile("m", "m"), Reply(sent=sent), today) is same


@long
def test_a_conversation_is_reused_whole_or_not_at_all(rig, run, prepared):
    written(rig, "m.yaml", "name: m\ntables: [{name: t, facts: [{name: n}]}]")
    case = {"id": "a", "question": "Sum?", "tools": "t", "gold": gold(0)}
    rig.write_suite(0, kind="agent", context={"semantic_model": "m.yaml"}, cases=[case])

    def reply(call):
        if not call.body.get("tools"):
            return gold(0)
        name = call.body["tools"][0]["function"]["name"]
        return "Six." if call.body["messages"][-1]["role"] == "tool" else chat(tools=[(name, {"question": "Sum?"})])

    with Loopback(reply, models=["m"]) as server:
        model, first = f"hosted_vllm/m@{server.url}", rig.folder / "a"
        run("a", model, gated=False)
        seen = len(server.calls), len(server.gets)
        row = run("b", model, reuse=[first]).rows["a"]
        assert (len(server.calls), len(server.gets)) == seen  # nor was the gate
        assert row.answers["m"].reused == "a" and row.verdicts["m"].custom_ex
        rig.change("INSERT INTO t VALUES (4)")
        assert not prepared(model, reuse=[first]).reused.answers
