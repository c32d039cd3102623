import json
import shutil

from made_runs import stored
from person import opened, using
from sqljury.sessions.history import read_state
from sqljury.tui.app import JuryApp


async def test_from_home_through_the_history_to_a_comparison_and_its_export(home, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    stored(home / "sessions" / "one.sqljury", {"a": "+--+", "b": "++++"})
    last = stored(home / "sessions" / "two.sqljury", {"a": "+++-", "b": "++++"})
    async with using(JuryApp(), (80, 24)) as person:
        await person.sees("shop v")
        await person.press("H")
        await person.sees("2 runs", "75% +2 −1")
        await person.press("ctrl+n")
        await person.type("用語集 [b]")
        await person.sees("2 用語集 [b] · a")
        assert read_state(last).name == "用語集 [b]"
        await person.press("enter", "enter")
        await person.sees("All models", "50.0%", "the same")
        await person.press("E", "end", "enter")
        await person.sees("two-compared.jsonl")
        await person.press("enter")
        await person.sees("Changed verdicts", "1/3")
        await person.press("escape")
        await person.sees("All models")
        await person.press("escape", "down", "o")
        await person.until(lambda: person.app.open_sessions)
        assert person.app.open_sessions[-1].session.path.stem == "one"
    lines = map(json.loads, (tmp_path / "two-compared.jsonl").read_text().splitlines())
    assert [line["change"] for line in lines] == ["same", "fixed", "fixed", "broken", *["same"] * 4]


async def test_from_a_session_to_a_question_s_record_and_its_answer_in_another_run(session, tmp_path):
    shutil.copy(session, tmp_path / "other.sqljury")
    async with opened(session, (80, 24)) as person:
        await person.press("f2")
        await person.type("mine")
        await person.sees("“mine”")
        await person.press("H")
        await person.sees("2 runs", "5 shared questions")
        await person.press("right", "tab")
        await person.sees("bee on each question", "!!")
        await person.press("enter")
        await person.sees("SELECT nope FROM loans")
        await person.press("enter")
        await person.until(lambda: len(person.app.open_sessions) == 2)
        assert person.cursor == ("late", "bee")
