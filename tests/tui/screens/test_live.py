import threading

import pytest

from loopback import Loopback, error
from person import make_session, opened, using
from sqljury.core.workers.pool import Pool
from sqljury.sessions.catalog import stored_paths
from sqljury.sessions.run.runner import AskFor
from sqljury.sessions.run.start import RunOptions, prepare, prepare_demo
from sqljury.suites.format.load import builtin_suites
from sqljury.tui.app import JuryApp


async def test_the_grid_is_usable_during_a_run_and_takes_retries_and_new_questions(scored):
    released, broken = threading.Event(), {"down"}

    def reply(call):
        if call.model in broken:
            return error(401, "bad key")
        if "under 30" in call.prompt:
            released.wait(120)
        return "Here:\n```sql\nSELECT max(age) FROM members\n```" if "oldest" in call.prompt else "SELECT 7"

    with Loopback(reply) as server:
        options = RunOptions(
            str(scored.parent / "suite.yaml"), ["hosted_vllm/up", "hosted_vllm/down"], api_base=server.url
        )
        async with using(JuryApp(prepare(options, Pool(1)).start(), AskFor())) as person:
            await person.sees("9/10", "not judged")
            await person.press("enter", "p")
            await person.sees("SELECT 7", "10 tokens in, 5 out", "CREATE TABLE members")
            await person.press("end")
            await person.sees("How many members")
            await person.press("escape", "right")
            await person.sees("Unreachable, not judged")
            broken.clear()
            await person.press("escape")
            await person.sees("r retries")
            await person.press("r")
            await person.until(lambda: person.state.rows["count"].reviewed_pass("down"))  # while `up` still waits
            released.set()
            await person.sees_no("not judged")
            await person.until(lambda: person.state.progress() == (10, 10))

            await person.press("+")
            await person.type("How old is the oldest member?")
            await person.sees("2 models", "MAX(age)", "58")
            await person.press("g", "g", "escape")
            await person.sees("33%")


async def test_a_replay_fills_the_grid_again_and_changes_nothing(session):
    async with opened(session) as person:
        position = person.state.position
        await person.press("P")
        await person.until(lambda: len(person.app.open_sessions) == 2)
        await person.until(lambda: person.state.progress() == (10, 10))
        await person.sees_no("replay ×")
        await person.press("q")
        await person.until(lambda: len(person.app.open_sessions) == 1)
        assert person.state.position == position


async def test_a_replay_of_a_session_that_has_been_moved_is_refused_without_a_crash(session):
    async with opened(session) as person:
        session.rename(session.with_name("moved"))
        await person.press("P")
        await person.sees("There is no session")
        assert len(person.app.open_sessions) == 1


async def test_a_broken_config_is_reported_after_a_suite_is_typed_on_the_home_screen(home):
    home.mkdir()
    (home / "config.yaml").write_text("no_such_setting: 1")
    async with using(JuryApp()) as person:
        await person.sees("another suite")
        await person.press("down", "down", "enter")
        await person.type(str(builtin_suites()["thelook"]))
        await person.sees("Run it")
        await person.press("f5")
        await person.sees("no_such_setting")


async def test_the_home_screen_starts_runs_and_opens_them_and_two_runs_are_compared(tmp_path, library, monkeypatch):
    make_session(tmp_path / "run", library)
    monkeypatch.chdir(tmp_path / "run")
    async with using(JuryApp()) as person:
        await person.sees("demo", "suite.yaml", "thelook")
        await person.press("tab")
        for model, score in (("ant", "60%"), ("bee", "40%")):
            await person.press("enter")
            await person.sees("Run it")
            await person.press("enter")
            await person.sees("Type it instead")
            await person.press("end", "enter")
            await person.sees("Separate them")
            await person.type(f"{model}.jsonl")
            await person.sees("library v1", score)
            await person.until(lambda: person.state.progress() == (5, 5))
            await person.press("q", "q")
            await person.sees(f"{model} {score} · library v1 · 5 questions")
        assert len(stored_paths()) == 2
        await person.sees("2 runs")
        await person.press("tab", "end", "enter")
        await person.sees("60%")
        await person.press("c", "enter")
        await person.sees("ant", "bee", "fixed", "broken")


async def test_the_demo_starts_from_the_home_screen_and_says_that_it_is_scripted():
    async with using(JuryApp()) as person:
        await person.sees("demo")
        await person.press("enter")
        await person.sees("scripted answers", "Orders by status", "≈")


async def test_the_demo_offers_prepared_live_questions_and_shows_the_figures_above_the_sql():
    prepared = prepare_demo(Pool(1), "sql", "en", 0).start()
    async with using(JuryApp(prepared, AskFor(only="q01"))) as person:
        await person.sees("≈")
        await person.press("+")
        await person.sees("real model")
        await person.press("enter")
        await person.sees("2 of 4 models agree", "36,423.65", "SELECT")
        assert person.screen().index("36,423.65") < person.screen().index("SELECT")


@pytest.mark.parametrize(("kind", "detail"), [("smoke", "look first"), ("agent", "first wrong turn")])
async def test_smoke_and_agent_runs_use_the_same_grid_with_a_pane_of_their_own(kind, detail):
    async with using(JuryApp(prepare_demo(Pool(1), kind, None, 0).start(), AskFor()), (120, 50)) as person:
        await person.until(lambda: len(set(person.state.progress())) == 1)
        await person.sees("scripted answers", "passed")
        await person.press("n", "enter")
        await person.sees(detail)
        await person.press("g", "a", "R", ":", "1", "p")
        await person.sees("Reply")
        await person.press("escape", "escape", "L", "escape", "s")
        await person.sees("Scores")
