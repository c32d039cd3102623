import json
import os
import shlex
import sys

import pytest

from faults.rig import TABLE, gold, jury, long
from sqljury.sessions import catalog
from sqljury.sessions.session import Session


def test_what_cannot_run_is_refused_with_the_next_step(rig):
    rig.write_suite(0)
    assert "sqljury draft" in rig.run("-m", "python:nowhere:answer", code=1)
    assert not rig.session.exists()
    rig.session.write_text("mine")
    rig.suite.unlink()  # which would be the complaint, had it been read first
    assert "exists already" in rig.run("-m", "python:nowhere:answer", code=1)
    assert rig.session.read_text() == "mine"


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have no such names")
def test_a_name_in_shift_jis_and_a_home_that_cannot_be_written_are_explained(rig, monkeypatch):
    rig.write_suite(1)
    assert "is not UTF-8" in rig.run(*rig.predictions(os.fsdecode("回答".encode("cp932")), [gold(0)]), code=1)
    monkeypatch.setenv("SQLJURY_HOME", str(rig.suite / "home"))
    assert "Set SQLJURY_HOME" in jury("run", rig.suite, *rig.predictions("m", [gold(0)]), code=1)


def test_database_stands_in_for_a_file_that_is_missing(rig):
    rig.write_suite(1, database="theirs.sqlite")
    answers = rig.predictions("m", [gold(0)])
    assert "'theirs.sqlite' does not exist" in rig.run(*answers, code=1)
    rig.run(*answers, "--database", rig.database, "--fail-under", 100)


def test_encoding_serves_each_file_that_is_not_utf_8(rig):
    suite = {"database": rig.database.name, "cases": [{"id": "q0", "question": "都市は", "gold": "SELECT '札幌'"}]}
    rig.suite.write_text(json.dumps(suite, ensure_ascii=False), "utf-8")
    for name, text in {"m.txt": "SELECT '札幌'", "p.txt": "質問 {question} {context}", "c.yaml": "notes: 注意"}.items():
        (rig.folder / name).write_text(text, "euc_jp")
    files = {"--predictions": "m.txt", "--prompt": "p.txt", "--context": "c.yaml"}
    rig.run(*(word for flag, name in files.items() for word in (flag, rig.folder / name)), "--encoding", "euc_jp")
    used = rig.state().plan.suite
    assert (used.prompt.user[:2], used.context.notes, rig.outcomes()) == ("質問", "注意", ["pass"])


@long
def test_encoding_reaches_the_data_only_if_it_is_not_utf_8(rig):
    (rig.folder / "m.txt").write_text("SELECT '札幌'", "cp932")
    rig.write_suite(["SELECT city FROM c"], database="data.sql")
    for saved_as in ("utf-8", "cp932"):
        (rig.folder / "data.sql").write_text(f"{TABLE} CREATE TABLE c AS SELECT '札幌' AS city", saved_as)
        jury("run", rig.suite, "--predictions", rig.folder / "m.txt", "--encoding", "cp932", "--fail-under", 100)


def test_sessions_are_listed_and_found_by_name_and_an_unversioned_change_is_noticed(rig, home):
    assert "no sessions yet" in jury("resume", code=1)
    for question in (gold(0), gold(1)):
        rig.write_suite([question])
        printed = jury("run", rig.suite, *rig.predictions("m", [gold(0)]))
    assert "Raise its version" in printed
    (home / "sessions" / "broken.sqljury").write_text("no database")
    (home / "sessions" / "gone.sqljury").symlink_to("nowhere")
    broken, newer, older = jury("sessions").splitlines()[:3]
    assert "not a sqljury session" in broken and older.endswith("m 100% · sums v1 · 1 question")
    assert "0.0% (0/1)" in jury("open", newer.split()[0])


@pytest.mark.parametrize(
    ("suite_id", "start"), [("売上 分析/1", "売上-分析-1-2"), ("बिक्री", "बिक्री-2"), ("../", "run-2")]
)
def test_a_stored_session_keeps_its_suites_letters_and_goes_by_its_name(rig, home, suite_id, start):
    rig.write_suite(1, id=suite_id)
    printed = jury("run", rig.suite, *rig.predictions("m", [gold(0)]))
    (stored,) = (home / "sessions").glob("*.sqljury")
    assert stored.stem.startswith(start) and str(home) not in printed
    assert shlex.split(printed.splitlines()[-1])[-3:] == ["sqljury", "open", stored.stem]
    rig.database.unlink()
    assert str(home) not in jury("rescore", stored.stem, code=1)


def test_a_run_whose_name_is_taken_while_it_starts_gets_the_next(rig, monkeypatch):
    rig.write_suite(1)
    rig.run(*rig.predictions("m", [gold(0)]))
    with Session.open(rig.session) as session:
        plan = session.state.plan
    taken, unused_path = [], catalog.unused_path

    def lose_the_first_race(*arguments):
        path = unused_path(*arguments)
        if not taken:
            taken.append(path)
            path.write_text("theirs")
        return path

    monkeypatch.setattr(catalog, "unused_path", lose_the_first_race)
    with catalog.create_stored(plan, ()) as session:
        assert session.path != taken[0] and session.state.plan == plan
    assert taken[0].read_text() == "theirs"
