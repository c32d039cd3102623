import json
import shutil
import sqlite3
from pathlib import Path

import pytest

import sqljury
from sqljury.sessions.scores.differences import pairs
from sqljury.sessions.scores.tally import Scores
from sqljury.sessions.session import Session

CASES = "".join(f"  - {{id: q{n}, question: Number {n}, gold: SELECT {n}}}\n" for n in range(1, 7))
ANSWERS = {"ant": [1, 2, 3, 4, 5, 60], "bee": [11, 12, 13, 14, 15, 16]}


def start(folder, name):
    files = [folder / f"{model}.jsonl" for model in ANSWERS]
    for file, numbers in zip(files, ANSWERS.values(), strict=True):
        lines = (json.dumps({"case": f"q{n}", "sql": f"SELECT {said}"}) for n, said in enumerate(numbers, 1))
        file.write_text("\n".join(lines))
    return sqljury.run(folder / "suite.yaml", predictions=files, session=folder / name)


@pytest.fixture
def run(tmp_path):
    database = sqlite3.connect(tmp_path / "d.sqlite")
    database.execute("CREATE TABLE t (n)")
    database.close()
    (tmp_path / "suite.yaml").write_text(f"database: d.sqlite\ncases:\n{CASES}")
    return start(tmp_path, "first")


def lead(run):
    with Session.open(run.path) as session:
        return pairs(Scores(session.state))[0]


def test_a_gold_from_a_model_shows_beside_its_score_now_and_in_later_runs(run, tmp_path):
    assert not run.remarks()
    assert not lead(run).differs
    scores = run.set_gold("q6", "SELECT 60").scores()
    assert (scores["ant"]["custom_ex"], round(scores["ant"]["before_edits"]["custom_ex"])) == (100, 83)
    assert (scores["ant"]["own_golds"], scores["bee"]["own_golds"]) == (1, 0)
    assert lead(run).differs
    assert lead(run).before_edits
    for form in ("md", "html"):
        run.export(report := tmp_path / f"report.{form}")
        assert all(text in report.read_text(encoding="utf-8") for text in ("1 of 6 golds", "83.3% → 100.0%"))
    run.write_back()
    later = start(tmp_path, "second")
    assert later.scores()["ant"]["own_golds"] == 1
    assert "before_edits" not in later.scores()["ant"]
    assert not lead(later).before_edits
    assert not run.undo().remarks()


def test_rescore_takes_judgements_from_the_file_and_keeps_the_score_from_before(run, tmp_path):
    file = tmp_path / "suite.yaml"
    run.override("q6", "ant", True).note("q6", "ant", "In tens").reword("q1", "The first number").write_back()
    assert run.write_back(dry_run=True) == ""
    file.write_text(file.read_text().replace("verdict: pass", "verdict: fail").replace("SELECT 2", "SELECT 20"))
    scores = run.rescore(suite=file).scores()["ant"]
    assert [round(n) for n in (scores["before_edits"]["ex"], scores["ex"], scores["reviewed"])] == [83, 67, 67]
    assert [line["note"] for line in run.rows() if line["note"]] == ["In tens"]
    assert run.undo().scores()["ant"]["reviewed"] == 100


def test_a_kept_pass_needs_a_result_and_the_same_gold(run, tmp_path, monkeypatch):
    monkeypatch.setitem(ANSWERS, "bee", [11, "nope", 13, 14, 15, 16])
    first = start(tmp_path, "failing")
    for case in ("q1", "q2", "q3"):
        first.override(case, "bee", True)
    first.write_back()
    file = tmp_path / "suite.yaml"
    file.write_text(file.read_text().replace("SELECT 1,", "select  1;,").replace("SELECT 3", "SELECT 33"))
    passes = [line["case"] for line in run.rescore(suite=file).rows() if line["model"] == "bee" and line["reviewed"]]
    assert passes == ["q1"]
    assert [x["case"] for x in start(tmp_path, "later").rows() if x["model"] == "bee" and x["reviewed"]] == ["q1"]


def test_a_session_of_format_1_shows_its_edits(tmp_path):
    stored = Path(__file__).parents[2] / "fixtures" / "format1" / "library.sqljury"
    run = sqljury.open(shutil.copy(stored, tmp_path))
    assert run.scores()["scripted"]["before_edits"] == {"custom_ex": 75, "ex": 50}
    assert "null_fill" in run.remarks()[0]
