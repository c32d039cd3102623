"""Answers that only a person can accept, in scores, reports and comparisons; and the version of the judge."""

import shutil
from pathlib import Path

import pytest
from msgspec.structs import replace

import sqljury as api
from made_runs import VERDICTS, folded, judged, sqljury
from sqljury.core.domain.agent import Call, Conversation, Response, Turn
from sqljury.core.domain.events import JUDGE_VERSION, Edited, Judged, Ruling, SetRules, Undone
from sqljury.core.domain.names import DEFAULT_RULES
from sqljury.core.domain.outcome import Outcome
from sqljury.core.domain.table import ResultRef
from sqljury.core.errors import SqlJuryError
from sqljury.core.tasks.agent.scoring import verdict_of
from sqljury.sessions.compare_runs.runs import compare_runs
from sqljury.sessions.difficulty import suggestions
from sqljury.sessions.doubts import gold_doubt
from sqljury.sessions.filter import Filter
from sqljury.sessions.reports.lines import lines
from sqljury.sessions.run import edits
from sqljury.sessions.run.diagnosing import undiagnosed
from sqljury.sessions.run.gate import require_score
from sqljury.sessions.scores.blocks import Bars, Note
from sqljury.sessions.scores.pages import sections
from sqljury.sessions.scores.tally import Measure, Scores
from sqljury.sessions.session import Session
from sqljury.sessions.wording import judge_warning


def do(state, event):
    state.fold(state.position + 1, event)


def test_only_undecided_answers_wait_and_none_passes_custom_ex():
    state = folded({"a": "△△△△+"})
    rows = list(state.rows.values())
    do(state, edits.decide(rows[0], "a", accepted=True))
    do(state, edits.decide(rows[1], "a", accepted=False))
    do(state, edits.review(rows[2], "a", None))  # seen, which decides nothing
    (tally,) = Scores(state).tallies
    assert tally.undecided == set(rows[2:4]) == set(filter(Filter(state, "is:undecided").shows, rows))
    assert (tally.share(Measure.CUSTOM_EX), tally.share(Measure.REVIEWED)) == ((1, 5), (2, 5))
    exported = [(line["custom_ex"], line["reviewed"], line["undecided"]) for line in lines(state, False)]
    assert exported[:3] == [(False, True, False), (False, False, False), (False, False, True)]
    with pytest.raises(SqlJuryError, match=r"20\.00%.* 2 answers"):
        require_score(state, 50)
    do(state, Undone())
    do(state, Undone())
    assert len(Scores(state).tallies[0].undecided) == 3


def test_every_page_of_scores_counts_them():
    pages = {str(name): blocks for name, _, blocks in sections(folded({"a": "△△+-", "a #2": "△++-", "b": "++--"}))}
    for name in ("Models", "Rules", "Pairs"):
        assert any(isinstance(block, Note) and block.cases == (("is", "undecided"),) for block in pages[name]), name
    for name in ("Models", "Difficulty", "Repeats"):
        (chart,) = (block for block in pages[name] if isinstance(block, Bars))
        assert sum(bar.undecided for _, bars in chart.groups for bar in bars) == 3, name


@pytest.mark.parametrize(("sign", "is_wrong"), [("△", False), ("-", True)])
def test_they_are_not_treated_as_mistakes(sign, is_wrong):
    state = folded({"a": "+", "b": "+"})
    row, verdict = state.rows["q0"], replace(VERDICTS[sign], result=ResultRef("digest", ("n",), 3))
    do(state, Judged(2, (Ruling("q0", {"a": verdict, "b": verdict}, groups=(("a", "b"),)),), JUDGE_VERSION))
    assert bool(gold_doubt(state, row)) == undiagnosed(state, row, "a", lucky=True) == is_wrong
    assert not suggestions(state, [row])


def test_a_switched_rule_has_them_judged_again():
    state = folded({"a": "△+!"})
    do(state, edits.session_rules(state.rules - {"percent"}))
    assert list(state.unjudged) == ["q0"]


def test_a_comparison_counts_them_on_each_side():
    before, after = folded({"a": "△△++"}), folded({"a": "+△△△"})
    do(after, edits.decide(after.rows["q3"], "a", accepted=False))
    assert compare_runs(before, after, [("a", "a")])[0].undecided == (2, 2)


@pytest.mark.parametrize(
    ("queries", "said", "outcome"),
    [("△-", "Osaka", "needs_review"), ("△+", "Osaka", "pass"), ("△", "Kobe", "bad_reply"), ("-", "Osaka", "bad_reply")],
)
def test_an_agent_needs_review_only_if_nothing_else_is_wrong(queries, said, outcome):
    turn = Turn("Where?", golds=("SELECT 1",), must=(("Osaka",),))
    response = Response(text=said, calls=tuple(Call("analyst", "", sql=sign) for sign in queries))
    assert verdict_of((turn,), Conversation((response,)), lambda _, call: VERDICTS[call.sql]).outcome == outcome


def test_a_change_of_judge_is_named():
    old, new = folded({"a": "+-"}, judge=1), folded({"a": "++"})
    assert list(compare_runs(old, new, [("a", "a")])[0].changes) == ["judge"]
    assert not compare_runs(new, new, [("a", "a")])[0].changes
    assert judge_warning(old) and not judge_warning(new)
    for case, judges in (("q0", [1, JUDGE_VERSION]), ("q1", [JUDGE_VERSION])):
        do(old, Judged(2, (Ruling(case, {"a": VERDICTS["+"]}),), JUDGE_VERSION))
        assert old.judges() == judges
    assert not judge_warning(old)


def test_a_rule_that_did_not_exist_when_rules_were_switched_is_on():
    state, others = folded({"a": "+"}), DEFAULT_RULES - {"percent", "rounding"}
    do(state, Edited("", (SetRules(tuple(others), known=(*others, "rounding")),)))
    assert state.rules == others | {"percent"}
    do(state, edits.session_rules(others))
    assert state.rules == others


def test_a_session_of_format_1_keeps_its_verdicts_until_it_is_rescored(tmp_path):
    kept = shutil.copytree(Path(__file__).parents[1] / "fixtures" / "format1", tmp_path / "kept")
    path = kept / "library.sqljury"
    run = api.open(path)
    assert {row["judge_version"] for row in run.rows()} == {1}
    run.export(kept / "out.md")
    assert "sqljury rescore" in repr(run) and "sqljury rescore" in (kept / "out.md").read_text(encoding="utf-8")
    assert "sqljury rescore" not in sqljury("rescore", path, "--database", kept / "library.sql").output
    assert {row["judge_version"] for row in run.rows()} == {JUDGE_VERSION}
    with Session.open(path) as session:
        assert session.state.rules == DEFAULT_RULES - {"null_fill"}


def test_an_older_verdict_that_would_pass_today_gets_no_repair(tmp_path, library):
    case = {"id": "q", "question": "Members", "gold": "SELECT name FROM members"}
    run = api.open(judged(tmp_path, library, [case], {"a": ["SELECT name FROM members WHERE id > 0"]}))
    with Session.open(run.path) as session:
        wrong = replace(session.state.rows["q"].verdicts["a"], outcome=Outcome.WRONG_RESULT, ex=False)
        session.record(Judged(session.state.position, (Ruling("q", {"a": wrong}),), judge=1))
    (row,) = run.diagnose().rows()
    assert (row["outcome"], row["repair"]) == ("wrong_result", None) and "rescore" in row["diagnosis"]


def test_a_form_is_not_taken_for_luck(tmp_path, library):
    gold = "SELECT state, COUNT(*) AS loans FROM loans WHERE fee > 10 GROUP BY state"
    right = gold.replace("BY state", "BY ROLLUP (state)")
    cases = [{"id": name, "question": "Loans over 10 by state", "gold": gold} for name in ("right", "wrong")]
    path = judged(tmp_path, library, cases, {"a": [right, right.replace("fee > 10", "fee < 10")]})
    right, wrong = api.open(path).diagnose(lucky=True).rows()
    assert right["custom_ex"] and not right["refuted"]
    assert wrong["repair"] and "still fail" not in wrong["diagnosis"]
