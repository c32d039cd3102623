"""`rescore` after the suite's file was changed or moved."""

import json
import os
import shutil

import pytest
from msgspec.structs import replace

from faults.rig import Rig, gold, jury
from sqljury.core.domain.events import SetCase, Undone, WrittenBack
from sqljury.sessions.compare_runs.changes import changes
from sqljury.sessions.run import edits
from sqljury.sessions.session import Session
from sqljury.sessions.state import State
from sqljury.suites.editing.case_merge import take_in
from sqljury.suites.editing.write_back import plan_write_back
from sqljury.suites.format.load import load_suite


@pytest.fixture
def run(rig):
    """The gold of q1 is wrong, and every answer is right."""
    rig.write_suite([gold(0), gold(9), gold(2)])
    rig.run(*rig.predictions("m", map(gold, range(3))))
    return rig


def rewrite(rig, **cases):
    """None removes a case."""
    suite = json.loads(rig.suite.read_text())
    found = {case["id"]: case for case in suite["cases"]}
    found |= {name: fields and found.get(name, {"id": name}) | fields for name, fields in cases.items()}
    rig.suite.write_text(json.dumps(suite | {"cases": list(filter(None, found.values()))}))


def record(rig, make):
    with Session.open(rig.session) as session:
        session.record(make(session.state.rows))


def take(rig, **options):
    return jury("rescore", rig.session, "--suite", rig.suite, **options)


def test_a_mended_gold_is_noticed_taken_and_undone_as_one_edit(run):
    assert "--suite" not in jury("rescore", run.session)
    before = shutil.copy(run.session, run.folder / "before.sqljury")
    rewrite(run, q1={"gold": gold(1)}, q2={"difficulty": "hard", "tags": ["x"], "rules_off": ["percent"]})
    notice = f"another gold for q1. To judge by the file: sqljury rescore {run.session} --suite {run.suite}\n"
    assert notice in jury("rescore", run.session) and run.outcomes()[1] == "wrong_result"

    assert f"Updated from {run.suite}: q1 and q2." in take(run)
    assert run.outcomes() == ["pass"] * 3
    assert tuple(row.case for row in run.state().rows.values()) == load_suite(run.suite).cases
    assert "no new gold" in take(run) and "--suite" not in jury("rescore", run.session)
    compared = jury("compare", before, run.session)
    assert "golds changed: q1" in compared and "percent is now off for q2" in compared and "1 fixed" in compared

    record(run, lambda _: Undone())
    state = run.state()
    assert not state.undo_stack and all(row.case == row.original for row in state.rows.values())
    assert not plan_write_back(state.suite_on_disk, [row.case for row in state.rows.values()]).diff
    assert notice in jury("rescore", run.session)
    assert "Updated" in take(run) and run.outcomes() == ["pass"] * 3


def test_a_label_written_since_can_still_be_taken_back_from_the_file(run):
    rewrite(run, q1={"gold": gold(1)})
    take(run)
    record(run, lambda rows: edits.relabel({rows["q1"]: "hard"}))
    cases = tuple(row.case for row in run.state().rows.values())
    plan_write_back(run.state().suite_on_disk, cases).write()
    for event in (WrittenBack(str(run.suite), cases), Undone(), Undone()):
        record(run, lambda _, event=event: event)
    state = run.state()
    plan_write_back(state.suite_on_disk, [row.case for row in state.rows.values()]).write()
    case = load_suite(run.suite).cases[1]
    assert (case.difficulty, case.golds) == (None, (gold(1),))


def test_the_sessions_edits_stay_or_are_named(run):
    record(run, lambda rows: edits.set_golds(rows["q0"], ["SELECT 6"]))
    record(run, lambda rows: edits.set_golds(rows["q1"], ["SELECT 7"]))
    assert "--suite" not in jury("rescore", run.session)  # which would change nothing
    rewrite(run, q0={"type": "sum"}, q1={"gold": gold(1)})
    printed, rows = take(run), run.state().rows
    assert "q1: gold was also changed in the file, so the file's replaces this session's edit." in printed
    assert (rows["q0"].case.golds, rows["q0"].case.type, rows["q1"].case.golds) == (("SELECT 6",), "sum", (gold(1),))
    planned = plan_write_back(run.state().suite_on_disk, [row.case for row in rows.values()])
    assert "SELECT 6" in planned.diff and not planned.conflicts
    record(run, lambda _: Undone())
    assert run.state().rows["q1"].case.golds == ("SELECT 7",)


def test_changed_added_and_removed_questions_are_left_and_named(run):
    rewrite(run, q1={"question": "Another", "gold": gold(1)}, q2=None, q3={"question": "New", "gold": gold(3)})
    printed = take(run)
    assert "question has changed: q1." in printed and "no answer: q3." in printed and "in the file: q2." in printed
    assert tuple(row.case for row in run.state().rows.values()) == run.state().plan.suite.cases


def test_a_broken_file_or_another_suite_changes_nothing(run):
    position = run.state().position
    assert "has no question of this session" in jury("rescore", run.session, "--suite", "thelook", code=1)
    run.suite.write_text("{")
    assert "not valid JSON" in take(run, code=1)
    assert run.state().position == position


def test_a_moved_folder_is_followed(tmp_path):
    (tmp_path / "pa").mkdir()
    old = Rig(tmp_path / "pa")
    old.write_suite(1)
    old.run(*old.predictions("m", [gold(0)]))
    folder = old.folder.rename(tmp_path / "pb")
    session, suite = folder / old.session.name, folder / old.suite.name
    assert f"sqljury rescore {session} --database" in jury("rescore", session, code=1)
    jury("rescore", session, "--database", folder / old.database.name, "--suite", suite)
    with Session.open(session) as opened:
        assert opened.state.suite_on_disk.path == str(suite) and not opened.state.undo_stack


def test_the_notice_is_silent_whatever_path_the_session_names(run):
    (private := run.folder / "private.yaml").write_text("hush: [hush")
    paths = [private, run.folder, run.folder / "gone", run.folder / ("x" * 300), f"{run.folder}/a\0b", ""]
    if hasattr(os, "mkfifo"):
        os.mkfifo(pipe := run.folder / "suite.yaml")
        paths.append(pipe)
    usual = jury("rescore", run.session)
    for path in paths:
        record(run, lambda _, path=path: WrittenBack(str(path), ()))
        assert jury("rescore", run.session) == usual


def test_an_agents_first_gold_is_taken_and_other_expectations_are_left(run):
    cases = load_suite("support").cases
    one, other = [case for case in cases if case.golds][:2]
    mended = replace(one, golds=("SELECT 1",), turns=(replace(one.turns[0], golds=("SELECT 1",)), *one.turns[1:]))
    stricter = replace(other, turns=(replace(other.turns[0], must_not=("no",)), *other.turns[1:]))
    intake = take_in([one, other], [one, other], [mended, stricter])
    assert intake.changed == [replace(one, golds=mended.golds)] and intake.left["changed"] == [other.id]
    plan = run.state().plan
    taken, fresh = (State(replace(plan, suite=replace(plan.suite, cases=(c,)))) for c in (intake.changed[0], mended))
    assert changes(taken, fresh, "m", "m") == {}


def test_a_reworded_question_is_judged_again_and_a_new_tag_is_not(run):
    state = run.state()
    case = state.rows["q0"].case
    assert state.rejudges(SetCase(replace(case, question="Another question?")))
    assert not state.rejudges(SetCase(replace(case, tags=("x",))))
