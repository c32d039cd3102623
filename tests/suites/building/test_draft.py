from contextlib import nullcontext
from importlib import import_module
from pathlib import Path

import pytest

from loopback import Loopback, chat, error
from sqljury.core.errors import SqlJuryError
from sqljury.core.models.caller import Caller
from sqljury.suites.building.drafts import Draft, DraftFile
from sqljury.suites.building.questions import read_questions
from sqljury.suites.format.load import load_suite

PROPOSED = """\
easy | aggregation | How many members are there?
easy | aggregation | How many members do we have?
medium | segmentation | Fees by state?
hard | ranking | Who is the second youngest?
hard | cohort | Card numbers as numbers?
easy | funnel | Something vague?
"""
SQL = {
    "How many": ("SELECT COUNT(*) FROM members", "SELECT COUNT(id) * 1.0 AS n FROM members"),
    "Fees by": ("SELECT state, SUM(fee) FROM loans GROUP BY 1", "SELECT state, AVG(fee) FROM loans GROUP BY 1"),
    "Who is": ("SELECT name FROM members ORDER BY age LIMIT 2",) * 2,
    "Card num": ("SELECT CAST(name AS INTEGER) FROM members", "SELECT CAST(card AS INTEGER) FROM members"),
    "Something": ("I cannot tell.", chat("```sql\nSELECT id FROM members", finish="length")),
    "延滞は": ("SELECT COUNT(*) FROM loans WHERE state = 'Late'",) * 2,
}


def scripted(call):
    if "new question" in call.prompt:
        return PROPOSED
    if "That query failed" in call.prompt:
        return "SELECT CAST(name AS DATE) FROM members"
    question = call.body["messages"][1]["content"]
    return next(replies for start, replies in SQL.items() if question.startswith(start))[call.model == "two"]


def drafts():
    return {draft.question: draft for draft in DraftFile(load_suite("suite.yaml")).drafts.values()}


def draft(sqljury, server, *more):
    return sqljury(
        "draft", "suite.yaml", "-m", "hosted_vllm/one", "-m", "hosted_vllm/two", "--api-base", server.url, *more
    )


@pytest.fixture
def one_caller(monkeypatch):
    """Serves every run of a test, since litellm is slow to start."""
    import_module("sqljury.tui.cli.drafting")  # before the patch, or it would keep the stand-in
    with Caller([]) as caller:
        monkeypatch.setattr("sqljury.core.models.caller.Caller", lambda profiles: nullcontext(caller))
        yield


def test_a_question_may_begin_with_a_hash(tmp_path):
    (path := tmp_path / "own.txt").write_text("# of returns by store\n")
    assert read_questions(path, None) == ["# of returns by store"]


def test_drafting_stops_and_goes_on_without_paying_twice(sqljury, starter, one_caller):
    before = starter.read_text()
    Path("past.sql").write_text("SELECT city FROM members;")
    Path("own.txt").write_bytes("延滞は何件ですか。\r\n\r\n延滞は何件ですか？\r\n".encode("cp932"))
    options = ("--count", 6, "--history", "past.sql", "--questions", "own.txt", "--language", "ja")
    with Loopback(lambda call: error(400, "not now") if call.model == "two" else scripted(call)) as server:
        first = draft(sqljury, server, *options)
        assert first.exit_code == 1
        assert "two did not answer" in first.output
        assert "Dropped 1 near-duplicate" in first.output
        [proposal] = [call for call in server.calls if "new question" in call.prompt]
        assert all(
            part in proposal.prompt for part in ("SELECT city FROM members", "Japanese", "延滞は", "CREATE TABLE")
        )
        [sent_back] = [call for call in server.calls if "That query failed" in call.prompt]
        assert "could not be converted" in sent_back.prompt
        assert not any("Ren" in call.prompt for call in server.calls)

        server.reply, server.calls = scripted, []
        assert draft(sqljury, server, *options).exit_code == 0
        assert [call.model for call in server.calls] == ["two"] * 6

    assert {question: found.agreement for question, found in drafts().items()} == {
        "延滞は何件ですか。": "agreed",
        "How many members are there?": "agreed",
        "Fees by state?": "disputed",
        "Who is the second youngest?": "warned",
        "Card numbers as numbers?": "warned",
        "Something vague?": "no working SQL",
    }
    assert starter.read_text() == before
    assert "Ren" not in Path("suite.drafts.jsonl").read_text(encoding="utf-8")


def test_a_model_with_no_questions_is_not_asked_for_ever(sqljury, starter):
    Path("poor.py").write_text("def answer(*_, **__):\n    return 'Sorry!'\n")
    result = sqljury("draft", "suite.yaml", "-m", "python:poor.py:answer")
    assert result.exit_code == 1
    assert "2 calls" in result.output
    assert "gave no more new questions" in result.output


def test_a_dry_run_sends_and_writes_nothing(sqljury, starter):
    with Loopback() as server:
        profile = f"model: hosted_vllm/one, prices: {{input: 1, output: 2}}, api_base: '{server.url}'"
        Path("config.yaml").write_text(f"profiles:\n  one: {{{profile}}}\n")
        result = sqljury("draft", "suite.yaml", "-m", "one", "--config", "config.yaml", "--count", 12, "--dry-run")
    assert server.calls == []
    assert all(part in result.output for part in ("Write 10 new questions", "CREATE TABLE", "14 calls", "about $"))
    assert not Path("suite.drafts.jsonl").exists()


def test_a_torn_last_line_is_dropped_and_other_damage_is_named(starter):
    suite = load_suite(starter)
    file = DraftFile(suite)
    file.save(Draft("a", "一つ目", ""), Draft("b", "二つ目", ""))
    file.path.write_bytes(file.path.read_bytes()[:-20])
    DraftFile(suite).save(Draft("c", "三つ目", ""))
    assert list(DraftFile(suite).drafts) == ["a", "c"]
    file.path.write_bytes(b"<<<<<<< ours\n" + file.path.read_bytes())
    with pytest.raises(SqlJuryError, match=r"suite\.drafts\.jsonl, line 1"):
        DraftFile(suite)
