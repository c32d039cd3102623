from pathlib import Path

import pytest
from msgspec.structs import replace

import sqljury as api
from made_runs import plan_of, sqljury, stored
from sqljury.core.domain.context import Context
from sqljury.core.domain.events import Part
from sqljury.core.errors import SqlJuryError
from sqljury.sessions.catalog import find_session, stored_paths
from sqljury.sessions.history import read_history, runs_named
from sqljury.sessions.session import Session
from sqljury.sessions.summaries import summaries


def changed(size, **fields):
    plan = plan_of(["a"], size)
    return replace(plan, suite=replace(plan.suite, **fields))


@pytest.fixture
def keep(home):
    def keep(signs, plan=None):
        return stored(home / "sessions" / f"run{len(stored_paths())}.sqljury", signs, plan)

    return keep


def scores(history, model="a"):
    return [by_model[model].as_count if model in by_model else None for by_model in history.scores]


def test_scores_are_on_the_shared_questions_and_a_small_run_does_not_shrink_them(keep):
    paths = [keep({"a": signs}) for signs in ("+---", "++--++", "-", "+++?+-")]
    history = read_history(paths[::-1])
    assert scores(history) == ["1/4", "2/4", "0/1", "3/3"]
    assert [run.is_partial for run in history.runs] == [False, False, True, False]
    step = history.runs[3].steps["a"]
    assert (step.since, step.fixed, step.broken) == (1, 1, 1)
    assert scores(read_history(paths, last=1)) == ["4/5"]


def test_a_run_of_a_chosen_part_takes_no_question_away(keep):
    part = replace(plan_of(["a"], 3), part=Part(left_out=("q3",)))
    assert scores(read_history([keep({"a": "+--+"}), keep({"a": "++-"}, part)])) == ["2/4", "2/3"]


def test_a_model_is_held_against_its_own_last_judged_run(keep):
    paths = [keep({"a": "+-"}), keep({"a": "??", "b": "++"}), keep({"b": "+-"})]
    history = read_history([*paths, keep({"a": "++"}, changed(2, context=Context(keys=False)))])
    assert scores(history) == ["1/2", "0/0", None, "2/2"]
    assert (history.runs[3].steps["a"].since, history.runs[3].changed, history.runs[2].changed) == (0, ["context"], [])


def test_a_reworded_question_is_the_same_and_a_replaced_one_is_not(keep):
    first, second, third = plan_of(["a"], 3).suite.cases
    cases = first, replace(second, question="reworded"), replace(third, question="another", golds=("SELECT 2",))
    history = read_history([keep({"a": "+--"}), keep({"a": "+++"}, changed(3, cases=cases))])
    assert scores(history) == ["1/2", "2/2"]
    assert [history.record(one, "a") for one in history.questions] == [[True, True], [False, True], [False], [True]]


def test_a_suite_stands_for_its_runs_and_a_damaged_session_is_passed_over(keep, home, tmp_path):
    paths = {keep({"a": "+-"}), keep({"a": "++"})}
    keep({"a": "++"}, changed(2, id="other"))
    (home / "sessions" / "bad.sqljury").write_text("nonsense")
    (tmp_path / "s.yaml").write_text("{id: shop, database: gone.db, cases: [{id: a, question: b, gold: SELECT 1}]}")
    assert set(runs_named(["shop"])) == set(runs_named([str(tmp_path / "s.yaml")])) == paths
    assert "100% +1" in sqljury("history", "shop", "--headless").output
    assert "a ✗ wrong" in sqljury("history", "shop", "--case", "q1").output
    assert [sqljury("history", *words).exit_code for words in (["shoq"], ["bad"], ["shop", "--case", "x"])] == [1, 1, 1]


def test_a_name_is_listed_and_finds_its_run(keep):
    first, second = keep({"a": "+-"}), keep({"a": "++"})
    assert "a 50%" in sqljury("sessions").output
    api.open(first).rename(" 用語集  あり ")
    assert "“用語集 あり” · a 50%" in sqljury("sessions").output
    assert find_session("用語集 あり") == first
    api.open(second).rename("用語集 あり")
    for refused in (lambda: find_session("用語集 あり"), lambda: api.open(first).rename("\x1b[31m")):
        with pytest.raises(SqlJuryError):
            refused()


def test_a_run_is_named_as_it_starts(tmp_path, library):
    (suite := tmp_path / "s.yaml").write_text(
        f"{{id: s, database: '{library}', cases: [{{id: a, question: b, gold: SELECT 1}}]}}"
    )
    (answers := tmp_path / "m.jsonl").write_text('{"case": "a", "sql": "SELECT 1"}')
    sqljury("run", suite, "--predictions", answers, "--name", "first try", "--headless")
    assert api.open("first try").scores()["m"]["custom_ex"] == 100


def test_a_list_reads_only_changed_sessions_and_survives_a_damaged_cache(keep, home, monkeypatch):
    paths = [keep({"a": "+-"})]
    first = summaries(paths)
    with monkeypatch.context() as patch:
        patch.delattr(Session, "open")
        assert summaries(paths) == first
    (home / "cache" / "summaries.json").write_bytes(b"\xff[")
    assert summaries(paths) == first


def test_a_flattered_score_is_marked_wherever_runs_are_compared(tmp_path):
    plan = plan_of(["a"], 8)
    context = replace(plan.suite.context, learnt_from=tuple(case.id for case in plan.suite.cases))
    taught = replace(plan, suite=replace(plan.suite, context=context), part=Part(("q9",)))
    old, new = stored(tmp_path / "old", {"a": "-" * 8}), stored(tmp_path / "new", {"a": "+" * 8}, taught)
    outputs = [sqljury(command, old, new, "--headless").output for command in ("compare", "history")]
    for report in (tmp_path / "compared.md", tmp_path / "compared.html"):
        sqljury("compare", old, new, "-o", report)
        outputs.append(report.read_text(encoding="utf-8"))
    for output in outputs:
        assert "learnt from all of these questions" in output and "really better" not in output
    assert [(run.flattered, run.is_part) for run in summaries([Path(old), Path(new)])] == [((), False), (("a",), True)]
