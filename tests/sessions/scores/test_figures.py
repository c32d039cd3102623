import math
import random

import pytest
from msgspec.structs import replace
from rich.cells import cell_len

from made_runs import folded, plan_of
from sqljury.core.domain.answer import Answer
from sqljury.core.domain.events import Diagnosed
from sqljury.core.domain.model import Usage
from sqljury.core.domain.verdict import Diagnosis, Witness
from sqljury.sessions.filter import Filter, term
from sqljury.sessions.run import edits
from sqljury.sessions.scores.blocks import Bars, Note, Table
from sqljury.sessions.scores.chance import Share, holm, paired_p
from sqljury.sessions.scores.differences import headlines, pairs, stability_table
from sqljury.sessions.scores.pages import CAUSES, COST, DIFFICULTY, MODELS, PAIRS, RULES, pages_of
from sqljury.sessions.scores.standings import cost_table, score_table
from sqljury.sessions.scores.tally import Measure, Scores
from sqljury.tui.render.scores import lay_out, paint


def cells(table):
    return [[str(figure.text) for figure in row] for row in table.rows]


def notes(page, scores):
    return " ".join(str(block.text) for block in page.blocks(scores) if isinstance(block, Note))


def bars(scores):
    (chart,) = (block for block in DIFFICULTY.blocks(scores) if isinstance(block, Bars))
    return [(str(title.text).split()[0], *(bar.share for bar in group)) for title, group in chart.groups]


@pytest.mark.parametrize("share", [Share(81, 263), Share(1, 29), Share(0, 20), Share(20, 20)])
def test_an_interval_ends_where_the_score_test_turns(share):
    for end in share.interval:
        rate = end / 100
        assert abs(share.passes / share.of - rate) == pytest.approx(
            1.959964 * math.sqrt(rate * (1 - rate) / share.of), abs=1e-6
        )
    assert share.interval[0] < share.interval[1]


@pytest.mark.parametrize(("wins", "losses"), [(0, 0), (5, 0), (6, 0), (3, 14), (7, 7), (2100, 1900)])
def test_the_paired_test_is_the_binomial_tail(wins, losses):
    tail = sum(math.comb(wins + losses, heads) for heads in range(min(wins, losses) + 1))
    assert paired_p(wins, losses) == pytest.approx(min(1, 2 * tail / 2 ** (wins + losses)))


def test_holm():
    assert holm([0.04, 0.01, 0.03, 0.5]) == pytest.approx([0.09, 0.04, 0.09, 0.5])


def test_one_miss_does_not_round_away():
    assert [Share(n, 10_000).as_percent for n in (0, 1, 9_999, 10_000)] == ["0.0%", "0.1%", "99.9%", "100.0%"]


def test_models_are_ranked_on_the_questions_judged_for_all():
    scores = Scores(folded({"flaky": "+-??", "steady": "+~--", "down": "????"}))
    assert [[*row[:4], row[-1]] for row in cells(score_table(scores))] == [
        ["steady", "1", "50.0%", "2/4", "·"],
        ["flaky", "2", "50.0%", "1/2", "2"],
        ["down", "–", "–", "0/0", "4"],
    ]
    assert "Ranked on the 2 questions judged for every model: steady 2, flaky 1." in notes(MODELS, scores)


def test_overrides_give_a_third_score_and_leave_the_machines():
    state = folded({"a": "+-?-"})
    for case in ("q1", "q2"):
        state.fold(4, edits.review(state.rows[case], "a", True))
    table = score_table(Scores(state))
    shown = dict(zip(map(str, table.head), cells(table)[0], strict=True))
    assert (shown["custom EX"], shown["reviewed score"]) == ("33.3%", "75.0%")
    assert bars(Scores(state, Measure.REVIEWED)) == [("easy", Share(1, 2)), ("hard", Share(2, 2))]


def test_unknown_cost_is_not_zero():
    state = folded({"a": "++", "b": "++"})
    state.rows["q0"].answers["a"] = Answer("SELECT 1", usage=Usage(10, None, 0.5, 2.0))
    assert cells(cost_table(Scores(state))) == [
        ["a", "≥ $0.5000", "2.00 s", "2.00 s", "≥ 10", "unknown"],
        ["b", *["unknown"] * 5],
    ]


def test_labels_changed_after_the_run_are_called_circular():
    state = folded({"a": "+-+-"})
    assert "circular" not in notes(DIFFICULTY, Scores(state))
    state.fold(4, edits.relabel({state.rows["q0"]: "easy"}))
    assert "circular" in notes(DIFFICULTY, Scores(state))
    assert bars(Scores(state)) == [("easy", Share(1, 3)), ("hard", Share(1, 1))]
    assert bars(Scores(state, original_labels=True)) == [("easy", Share(0, 2)), ("hard", Share(2, 2))]


def test_a_lead_must_hold_up_among_all_the_pairs():
    two = {"a": "++++++", "b": "------"}
    for signs, said in (two, "a is better than b"), (two | {"c": "------"}, "could be chance"):
        state = folded(signs)
        assert said in str(headlines(state, pairs(Scores(state)))[0])
    assert len(pairs(Scores(folded(two | {"a #2": "++++++"})))) == 1


def test_stability_over_repeats():
    state = folded({"a": "++-+?", "a #2": "+--+-", "a #3": "++-++"})
    assert cells(stability_table(Scores(state))) == [["a", "75.0%", "2", "1", "1", "50.0%", "75.0%"]]
    assert PAIRS not in pages_of(state)


def test_causes_say_what_is_not_yet_diagnosed():
    state = folded({"a": "--!++"})
    state.fold(4, Diagnosed(3, "q0", {"a": Diagnosis("", ("join", "order"))}))
    state.fold(5, Diagnosed(3, "q3", {"a": Diagnosis(witness=Witness("CREATE", "two rows"))}))
    causes, refuted = (block for block in CAUSES.blocks(Scores(state)) if isinstance(block, Table))
    assert cells(causes) == [["wrong join", "1", "1"], ["wrong order", "1", "1"]]
    assert cells(refuted) == [["a", "1", "100.0%", "1", "1", "2"]]
    assert "2 of 3 wrong answers and 1 of 2 passing answers" in notes(CAUSES, Scores(state))


def test_every_count_is_what_its_filter_finds():
    chance = random.Random(4)
    state = folded({name: chance.choices("++~-!?", k=60) for name in ("gpt", "gpt mini", 'a"b')})
    tables = [(page, b) for page in (MODELS, RULES, PAIRS) for b in page.blocks(Scores(state)) if isinstance(b, Table)]
    counts = [
        (page, f) for page, table in tables for row in table.rows for f in row if f.cases and str(f.text).isdigit()
    ]
    assert len(counts) > 25
    for page, figure in counts:
        chosen = Filter(state, " ".join(term(*pair) for pair in figure.cases))
        rows = [row for row in state.rows.values() if chosen.shows(row)]
        answers = sum(chosen.picks(row, model) for row in rows for model in chosen.models)
        assert int(figure.text) == (len(rows) if page is PAIRS else answers), figure


@pytest.mark.parametrize("kind", ["smoke", "agent"])
def test_other_suites_have_one_score(kind):
    plan = plan_of(["a", "b"], 2, kind)
    plan = replace(plan, suite=replace(plan.suite, cases=tuple(replace(c, golds=()) for c in plan.suite.cases)))
    state = folded({"a": "++", "b": "+-"}, plan)
    assert pages_of(state) == [MODELS, COST, DIFFICULTY, *[PAIRS] * (kind == "agent")]
    lines = [line for page in pages_of(state) for line in lay_out(page.blocks(Scores(state)), 80)]
    text = "\n".join(paint(line, True).plain for line in lines)
    assert "pass rate" in text and "50.0%" in text and "EX" not in text


@pytest.mark.parametrize("width", [58, 78, 198])
@pytest.mark.parametrize("signs", ["+~-!?", "?????"])
def test_every_page_fits(width, signs):
    names = [f"{'日本語のとても長いモデル名' * 3}{n}" for n in range(4)] + ["a", "a #2"]
    state = folded({name: signs[n:] + signs[:n] for n, name in enumerate(names)})
    for page in pages_of(state):
        for line in lay_out(page.blocks(Scores(state, clauses={"q0": ["join"]})), width):
            assert cell_len(paint(line, True).plain.rstrip()) <= width, page.name


def test_a_whole_percent_is_0_only_for_none_and_100_only_for_all():
    shown = [Share(passes, 1000).as_whole_percent for passes in (0, 1, 334, 999, 1000)]
    assert shown == ["0%", "1%", "33%", "99%", "100%"] and Share(0, 0).as_whole_percent == "–"
