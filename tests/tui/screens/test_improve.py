import os

import pytest
from msgspec.structs import replace

import sqljury
from loopback import Loopback
from made_lessons import GOLDS, reply, write_shop
from made_runs import folded, plan_of, stored
from person import opened
from sqljury.core.config import consent
from sqljury.sessions.improve.learning import material_of
from sqljury.sessions.improve.trial import result_of
from sqljury.sessions.scores.remarks import remarks_on
from sqljury.sessions.session import Session
from sqljury.suites.format.load import load_suite
from sqljury.tui.render.lessons import COUNTS_KEY, result_lines
from sqljury.tui.screens.scores.compare_runs import CompareRunsScreen
from sqljury.tui.screens.session.case_base import CaseScreen


@pytest.fixture
def server():
    with Loopback(lambda call: reply(call.prompt)) as server:
        yield server


def ask(suite, server, session, **options):
    return sqljury.run(suite, "hosted_vllm/m", api_base=server.url, smoke=False, session=session, **options)


async def test_from_failures_to_a_suite_that_uses_the_lessons(tmp_path, server, monkeypatch):
    suite = write_shop(tmp_path / "shop", context="{notes: 金額は税込。}")
    run = ask(suite, server, tmp_path / "first")
    async with opened(run.path, (80, 24)) as person:
        await person.press("i")
        screen = person.app.screen
        await person.until(lambda: screen.lessons and screen.check_action("try", ()))
        assert sorted(lesson.kind for lesson in screen.lessons) == ["code", "filter"]
        assert len(server.calls) == 16
        await person.sees(str(COUNTS_KEY))

        await person.press("enter", "enter")
        assert isinstance(person.app.screen, CaseScreen)
        assert person.cursor == screen.lessons[0].answers[0]
        await person.press("escape", "space")
        assert screen.lessons[0].text not in screen.improved.notes
        await person.press("e")
        person.app.focused.insert("[b]大事[/b]: ")
        await person.press("ctrl+s")
        await person.sees("[x] [b]大事[/b]: ")

        with monkeypatch.context() as patch:  # as in someone else's session
            patch.setattr(consent, "is_granted", lambda _: False)
            await person.press("t")
            await person.until(lambda: person.app._notifications and screen.check_action("try", ()))
        if os.environ.get("SQLJURY_TEST_LONG"):  # each estimate imports litellm
            await person.press("t")
            await person.sees("8 calls")
            await person.press("escape")
            await person.until(lambda: screen.check_action("try", ()))
        await person.press("t")
        await person.sees("8 calls")
        assert len(server.calls) == 16
        await person.press("enter")
        await person.until(lambda: screen.trial and screen.check_action("try", ()))
        person.app.clear_notifications()
        await person.sees("0% → 100%", "p = 0.008")
        assert (screen.trial.result.fixed, screen.trial.result.broken) == (8, 0)
        asked = {question for call in server.calls[16:] for question in GOLDS if question in call.prompt}
        assert len(asked) == 8
        assert asked.isdisjoint(row.case.question for row in screen.material.rows)
        assert all("大事" in call.prompt and "税込" in call.prompt for call in server.calls[16:])

        await person.press("c")
        assert isinstance(person.app.screen, CompareRunsScreen)
        assert (person.app.screen.compared.fixed, list(person.app.screen.compared.changes)) == (8, ["context"])
        await person.press("q", "w")
        await person.sees("context.yaml")
        await person.press("enter")
        await person.sees("Only save it")
        await person.press("u")
        await person.sees("Write these changes?")
        await person.press("end")
        await person.sees("+context: context.yaml")
        await person.press("enter")
        await person.until(lambda: load_suite(suite).context == screen.improved)
        learnt = [row.case.id for row in screen.material.rows]

    later = sqljury.run(suite, {"m": lambda question: reply(f"{question} '確定' 削除日時 IS NULL")})
    with Session.open(later.path) as session:
        (remark,) = remarks_on(session.state)
        assert remark.figures == {"m": "100%"}
        assert all(case in str(remark.sentences[0]) for case in learnt)
        assert "(8/8)" in str(remark.sentences[1])
        # A second round is tried only on questions that the first did not learn from.
        assert {row.case.id for row in material_of(session.state, hold_out=True).held_out}.isdisjoint(learnt)
    later.export(tmp_path / "report.md")
    assert "(8/8)" in (tmp_path / "report.md").read_text(encoding="utf-8")


async def test_too_few_questions_to_split_and_no_model_to_ask(session):
    async with opened(session, (80, 24)) as person:
        await person.press("i")
        screen = person.app.screen
        await person.until(lambda: screen.lessons is not None)
        assert (screen.lessons, screen.material.held_out) == ([], ())
        await person.sees("too few")
        await person.press("space", "e", "enter", "t", "w", "c")
        assert person.app.screen is screen


def test_a_trial_on_the_model_s_own_golds_is_called_flattered():
    plan = plan_of(["a"], 8)
    cases = tuple(replace(case, drafted_by="a") for case in plan.suite.cases)
    plan = replace(plan, suite=replace(plan.suite, cases=cases))
    before, after = (folded({"a": sign * 8}, plan) for sign in "-+")
    text = " ".join(line.plain for line in result_lines(result_of(before, after), after, True, held_out=True))
    assert "8 of 8 golds" in text and "really better" not in text


async def test_a_comparison_opens_on_the_model_that_changed_most(tmp_path):
    old, new = stored(tmp_path / "old", {"a": "++", "b": "++"}), stored(tmp_path / "new", {"a": "++", "b": "+-"})
    with Session.open(old) as before, Session.open(new) as after:
        assert CompareRunsScreen(before, after, None).compared.name == "b"
        assert CompareRunsScreen(before, after, None, model="a").compared.name == "a"
