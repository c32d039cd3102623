"""Questions with follow-ups, and questions that have no answer, from the suite's file to the reports."""

import json
import os
import shutil

import pytest
import yaml
from click.testing import CliRunner
from msgspec.structs import replace

import sqljury
from sqljury import SqlJuryError
from sqljury.core.models.replies.declining import PERMISSION
from sqljury.sessions.filter import Filter
from sqljury.sessions.session import Session
from sqljury.suites.editing.write_back import plan_write_back
from sqljury.suites.format.load import load_suite
from sqljury.tui.cli import main

long = pytest.mark.skipif(not os.environ.get("SQLJURY_TEST_LONG"), reason="it starts workers several times")

ALL, YOUNG = "SELECT count(*) FROM members", "SELECT count(*) FROM members WHERE age < 30"
OLD = YOUNG.replace("30", "90")
SUITE = f"""\
database: library.sql
prompt: {{system: "", user: "{{schema}} {{context}} {{question}}"}}
context: {{examples: [{{question: Young ones, sql: "{YOUNG}"}}]}}
cases:
  - id: talk
    question: {{en: Members., ja: 会員数は.}}
    gold: {ALL}
    then:
      - question: {{en: Under 30., ja: 30歳未満は.}}  # kept
        gold: {YOUNG}
      - {{question: Their height., unanswerable: true}}
  - {{id: sky, question: Weather., unanswerable: true}}
  - {{id: plain, question: One., gold: SELECT 1}}
"""
RIGHT = {"Members.": ALL, "Under 30.": YOUNG, "Their height.": "CANNOT_ANSWER", "Weather.": "CANNOT_ANSWER"}
MODELS = {
    "right": {},
    "second": {"Under 30.": OLD, "Weather.": "It is sunny.", "One.": "CANNOT_ANSWER"},
    "third": {"Their height.": ALL, "Weather.": "SELECT 'cannot answer'"},
    "mixed": {"Members.": "SELECT count(*), 1 FROM members", "Their height.": "Tall.", "Weather.": "SELECT nope"},
    "silent": {"Members.": "", "Weather.": ""},
}


def write_suite(folder, library, text=SUITE):
    shutil.copy(library, folder)
    (folder / "suite.yaml").write_text(text, encoding="utf-8")
    return folder / "suite.yaml"


def by_answer(run):
    return {(row["model"], row["case"]): row for row in run.rows()}


@pytest.fixture(scope="module")
def asked(tmp_path_factory, library):
    folder, sent = tmp_path_factory.mktemp("turns"), {}

    def model(name):
        def reply(question, messages):
            sent[name, question] = messages
            return (RIGHT | MODELS[name]).get(question, "SELECT 1")

        reply.__name__ = reply.__qualname__ = name
        return reply

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SQLJURY_HOME", str(folder / "home"))
        suite = write_suite(folder, library)
        run = sqljury.run(suite, list(map(model, MODELS)), session=folder / "s", metrics=["bird_ex", "soft_f1"])
    return run, sent, folder


def test_every_turn_must_pass(asked):
    rows = by_answer(asked[0])
    talks = {name: (rows[name, "talk"]["outcome"], rows[name, "talk"]["deciding_turn"]) for name in MODELS}
    assert talks == {
        "right": ("pass", 1),
        "second": ("wrong_result", 2),
        "third": ("wrong_result", 3),
        "mixed": ("needs_review", 3),
        "silent": ("no_sql", 1),
    }
    for name in MODELS:
        row, passes = rows[name, "talk"], name == "right"
        assert (row["ex"], row["custom_ex"], row["metrics"]["bird_ex"]) == (passes, passes, passes)
    assert [turn["outcome"] for turn in rows["second", "talk"]["turns"]] == ["pass", "wrong_result", "pass"]


def test_only_declining_passes_and_a_needless_one_is_counted_apart(asked):
    rows = by_answer(asked[0])
    outcomes = [rows[name, "sky"]["outcome"] for name in MODELS]
    assert outcomes == ["pass", "needs_review", "needs_review", "sql_error", "no_sql"]
    assert (rows["second", "plain"]["outcome"], rows["second", "plain"]["custom_ex"]) == ("declined", False)
    assert asked[0].scores()["right"]["judged"] == 3
    with Session.open(asked[2] / "s") as session:
        shown = Filter(session.state, "is:declined").shows
        assert [name for name, row in session.state.rows.items() if shown(row)] == ["plain"]


def test_a_model_sees_its_own_replies_and_may_always_decline(asked):
    sent = asked[1]
    later = [message["content"] for message in sent["second", "Their height."][1:]]
    assert later == [ALL, "Under 30.", OLD, "Their height."]
    assert all(PERMISSION in messages[0]["content"] for messages in sent.values())
    assert YOUNG in sent["right", "One."][0]["content"]
    assert YOUNG not in sent["right", "Members."][0]["content"]
    assert ("silent", "Under 30.") not in sent


def test_an_export_and_ids_with_turns_serve_as_predictions(asked, tmp_path):
    run, _, folder = asked
    exported = [row for row in run.rows() if row["model"] == "right"]
    files = {
        "exported": exported,
        "ids": [{"case": f"talk{n}", "sql": sql} for n, sql in (("", ALL), ("#2", YOUNG), ("#3", "CANNOT_ANSWER"))],
        "short": [{"case": "talk", "sql": ALL}, {"case": "talk#2", "sql": YOUNG}],
    }
    for name, lines in files.items():
        (tmp_path / f"{name}.jsonl").write_text("\n".join(map(json.dumps, lines)))
    rows = by_answer(sqljury.run(folder / "suite.yaml", predictions=[tmp_path / f"{name}.jsonl" for name in files]))
    assert {key for key, row in rows.items() if row["custom_ex"]} == {
        *(("exported", case) for case in ("talk", "sky", "plain")),
        ("ids", "talk"),
    }


@long
def test_diagnosis_and_reports_are_about_the_turn_that_failed(asked, tmp_path):
    run = sqljury.open(shutil.copy(asked[2] / "s", tmp_path / "s")).diagnose()
    assert "age < 30" in by_answer(run)["second", "talk"]["repair"]["sql"]
    for kind in ("html", "md", "csv"):
        run.export(tmp_path / f"out.{kind}")
        assert "Their height." in (tmp_path / f"out.{kind}").read_text("utf-8")
    run.export(tmp_path / "bare.jsonl", rows=False)
    assert "sunny" not in (tmp_path / "bare.jsonl").read_text("utf-8")


@long
def test_edits_reach_the_right_turn_of_the_file(tmp_path, library):
    suite, given = write_suite(tmp_path, library), tmp_path / "given"
    given.mkdir()
    for name, sql in {"talk": ALL, "talk#2": OLD, "talk#3": "CANNOT_ANSWER"}.items():
        (given / f"{name}.sql").write_text(sql)
    run = sqljury.run(suite, predictions=given)
    run.override("talk", "given", True).write_back()
    assert by_answer(sqljury.run(suite, predictions=given))["given", "talk"]["reviewed"]
    (given / "talk#2.sql").write_text("SELECT 77")
    assert not by_answer(sqljury.run(suite, predictions=given))["given", "talk"]["reviewed"]

    with pytest.raises(SqlJuryError):
        run.set_gold("talk", ALL, turn=3)
    assert by_answer(run.set_gold("talk", OLD, turn=2))["given", "talk"]["custom_ex"]
    run.write_back()
    talk = yaml.safe_load(text := suite.read_text("utf-8"))["cases"][0]
    assert (talk["gold"], talk["then"][0]["gold"], "# kept" in text) == (ALL, OLD, True)

    suite.write_text(text.replace(f"gold: {OLD}", "gold: SELECT nope"), "utf-8")
    assert by_answer(run.rescore(suite=suite))["given", "talk"]["outcome"] == "gold_error"
    checked = CliRunner().invoke(main, ["check", str(suite)])
    assert checked.exit_code == 1
    assert "Turn 2" in checked.output


def test_follow_ups_are_translated(tmp_path, library):
    talk = load_suite(str(write_suite(tmp_path, library)), language="ja").cases[0]
    assert [turn.question for turn in talk.conversation] == ["会員数は.", "30歳未満は.", "Their height."]


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        ("Weather., unans", "Weather., gold: SELECT 1, unans", 12),
        ("height., unans", "height., gold: SELECT 1, unans", 11),
        ("height., unanswerable: true", "height.", 11),
        (", ja: 30歳未満は.", "", 9),
    ],
)
def test_a_bad_turn_is_refused_with_its_line(tmp_path, library, old, new, line):
    with pytest.raises(SqlJuryError, match=rf"\b{line}\b"):
        load_suite(str(write_suite(tmp_path, library, SUITE.replace(old, new))), language="ja")


def test_an_export_is_a_baseline_for_later_turns_and_for_declining(asked, tmp_path):
    for side, model in (("before", "right"), ("after", "second")):
        lines = [row | {"model": "m", "base_model": "m"} for row in asked[0].rows() if row["model"] == model]
        (tmp_path / f"{side}.jsonl").write_text("\n".join(map(json.dumps, lines)))
    sides = [str(tmp_path / f"{side}.jsonl") for side in ("before", "after")]
    compared = CliRunner().invoke(main, ["compare", *sides, "--headless", "--fail-on-regression"])
    assert compared.exit_code == 1
    assert all(case in compared.output for case in ("talk", "sky", "plain")), compared.output


@long
def test_a_fault_in_a_later_turn_is_not_judged_and_is_retried(tmp_path, library):
    failing = {"Under 30.", "Weather."}

    def flaky(question):
        if question in failing:
            raise RuntimeError("I cannot answer")
        return RIGHT.get(question, "SELECT 1")

    run = sqljury.run(write_suite(tmp_path, library), [flaky])
    assert [(row["custom_ex"], row["deciding_turn"]) for row in run.rows()] == [(None, 2), (None, 1), (True, 1)]
    failing.clear()
    assert all(row["custom_ex"] for row in run.retry().rows())


def test_two_people_mend_different_turns(tmp_path, library):
    text = SUITE.replace("unanswerable: true}\n  - {id: sky", "gold: SELECT 3}\n  - {id: sky")
    suite = load_suite(str(path := write_suite(tmp_path, library, text)))
    talk = suite.cases[0]
    mine = talk.with_turn(2, replace(talk.at(2), golds=("SELECT 3", "SELECT 4"), added_from=("ant",), ordered=False))
    path.write_text(text.replace(f"gold: {YOUNG}", "gold: SELECT 2"), "utf-8")
    plan_write_back(suite, [mine]).write()
    second, third = load_suite(str(path)).cases[0].then
    assert (second.golds, third) == (("SELECT 2",), mine.then[1])
    clashing = talk.with_turn(1, replace(talk.at(1), golds=("SELECT 9",)))
    planned = plan_write_back(suite, [clashing])
    assert (len(planned.conflicts), planned.diff) == (1, "")


def test_a_function_that_declines_in_sql_and_guesses_in_text_does_not_pass(tmp_path, library):
    texts = {"sky": "It was sunny.", "talk": "There is no such data."}
    suite = {"database": str(library), "cases": [{"id": case, "question": "?", "unanswerable": True} for case in texts]}
    (tmp_path / "suite.json").write_text(json.dumps(suite))
    models = {"own": lambda case: {"sql": "CANNOT_ANSWER", "text": texts[case]}}
    run = sqljury.run(tmp_path / "suite.json", models=models, session=tmp_path / "run.sqljury")
    assert [row["outcome"] for row in run.rows()] == ["needs_review", "pass"]
