import os
from pathlib import Path

import pytest
from tests.loopback import Loopback
from tests.made_sales import write_sales
from tests.person import using

from sqljury.core.errors import SqlJuryError
from sqljury.sessions.known_models import Entered, known_models, missing_key, remember, typed_models
from sqljury.suites.building.by_hand import change_zone, remove_question
from sqljury.suites.building.drafts import Draft, DraftFile, SqlReply
from sqljury.suites.format.load import load_suite
from sqljury.tui.app import JuryApp


async def test_from_csv_files_to_a_suite_with_questions(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_sales(tmp_path)
    Path("sheet.csv").write_bytes("質問,正解SQL\n社員の数は,SELECT count(*) FROM 社員\n".encode("cp932"))
    async with using(JuryApp(), (80, 24)) as person:
        await person.sees("your own data")
        await person.press("down", "enter")
        await person.sees("売上/")
        await person.press("enter")
        await person.sees("Asia/Tokyo", "[ ] 受注.ステータス")
        await person.press(*["down"] * 5, "enter")
        await person.sees("[x] 受注.ステータス")
        await person.press("ctrl+s")
        await person.sees("Write a question")
        await person.press("down", "enter")
        await person.sees("sheet.csv")
        await person.press("enter")
        await person.sees("社員の数は")
        await person.press("up", "enter")
        await person.sees("A new question")
        await person.type("受注の数は")
        await person.sees("ctrl+s")
        person.app.focused.insert("SELECT count(*) FROM 受注")
        await person.press("ctrl+s")
        await person.sees("2 questions")
        await person.press("tab", "f2", "end")
        await person.type("?")
        await person.sees("q01  社員の数は?")
        await person.press("delete")
        await person.sees("Delete q01")
        await person.press("escape")
        assert len(load_suite("売上.yaml").cases) == 2
        await person.press("delete")
        await person.sees("Delete q01")
        await person.press("enter")
        await person.until(lambda: len(load_suite("売上.yaml").cases) == 1)
    suite = load_suite("売上.yaml")
    assert [(case.id, case.question) for case in suite.cases] == [("q02", "受注の数は")]
    assert list(suite.context.samples) == ["受注.ステータス"] and "削除" not in suite.context.notes
    change_zone(suite, "UTC")
    changed = load_suite("売上.yaml")
    assert (changed.sources["売上"].timezone, changed.version) == ("UTC", suite.version + 1)


@pytest.mark.skipif(not os.environ.get("SQLJURY_TEST_LONG"), reason="it imports litellm in a worker")
async def test_no_call_is_made_before_the_cost_is_seen_and_a_pasted_key_is_not_saved(tmp_path, home, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ITS_KEY", "")
    Path("s.yaml").write_text(
        f"database: {write_sales(tmp_path)}\ntimezone: Asia/Tokyo\ncases: [{{id: a, question: q, gold: SELECT 1}}]",
        "utf-8",
    )
    with Loopback() as server:
        remember(Entered("openai/local", server.url, "ITS_KEY"))
        async with using(JuryApp(), (80, 24)) as person:
            await person.sees("s.yaml")
            await person.press("tab", "enter")
            await person.sees("Run it")
            await person.press("enter")
            await person.sees("ITS_KEY")
            await person.press("enter", "ctrl+s")
            await person.type("sk-pasted-123456789")
            await person.sees("1 call")
            assert not server.calls
            await person.press("enter")
            await person.until(lambda: person.app.open_sessions and person.state.progress() == (1, 1))
        assert server.calls[0].headers["authorization"] == "Bearer sk-pasted-123456789"
    assert not any(b"sk-pasted" in file.read_bytes() for file in home.rglob("*") if file.is_file())


def test_an_entered_model_is_kept_without_a_key(monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    with pytest.raises(SqlJuryError):
        remember(Entered("openai/a", key_env="sk-123"))
    remember(Entered("openai/a"))
    remember(Entered("openai/a", "http://127.0.0.1:1/v1"))
    assert list(map(missing_key, known_models().values())) == ["OPENAI_API_KEY", ""]


def test_models_are_read_as_a_person_types_them():
    address = "http://127.0.0.1:1/v1"
    typed = typed_models("\uff41、b, ollama_chat/c", address, "", "")
    assert [one.model for one in typed] == ["hosted_vllm/a", "hosted_vllm/b", "ollama_chat/c"]
    remember(*typed_models("a", address, "", "\uff12.5 $10"))
    assert [one.prices for one in known_models().values()] == [(2.5, 10)]
    for names, prices in (("a", "1"), ("a", "-1 2"), ("a", "nan 2"), ("a b", "1 2")):
        with pytest.raises(SqlJuryError):
            typed_models(names, address, "", prices)


def test_deleting_a_question_changes_no_other(tmp_path, library):
    path, second = tmp_path / "s.yaml", "  # kept\n  - {id: b, question: r, gold: %s}\n"
    start = f"database: {library}\ncases:\n  - id: a\n    question: q\n    gold: &g SELECT 1\n"
    path.write_text(shared := start + second % "*g")
    with pytest.raises(SqlJuryError):
        remove_question(suite := load_suite(str(path)), suite.cases[0])
    assert path.read_text() == shared
    path.write_text(start + second % "SELECT 2")
    for left in (["b"], []):
        assert "# kept" in path.read_text()
        remove_question(suite := load_suite(str(path)), suite.cases[0])
        after = load_suite(str(path))
        assert ([case.id for case in after.cases], after.version) == (left, suite.version + 1)


async def test_a_review_that_is_opened_from_a_suite_goes_back_to_it(tmp_path, monkeypatch, library):
    monkeypatch.chdir(tmp_path)
    Path("s.yaml").write_text(f"database: {library}\ncases: []\n")
    reply = SqlReply("ant", "", "SELECT 7 AS seven")
    DraftFile(load_suite("s.yaml")).save(Draft("k", "How many?", str(library), attempts=(reply,)))
    async with using(JuryApp(), (80, 24)) as person:
        await person.sees("s.yaml")
        await person.press("end", "down", "enter")
        await person.sees("Review the drafts")
        await person.press("down", "down", "down", "enter")
        await person.sees("seven")
        await person.press("enter")
        await person.sees_no("seven")
        await person.press("escape")
        await person.sees("What to do", "1 question")
    assert load_suite("s.yaml").cases[0].drafted_by == "ant"
