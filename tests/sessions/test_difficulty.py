import pytest

from made_runs import folded
from sqljury.sessions.difficulty import suggestions


def suggested(signs):
    state = folded(signs)  # its questions are labelled hard and easy in turn
    return {found.row.case.id: found for found in suggestions(state, state.rows.values())}


def test_the_same_results_give_the_same_suggestion_whatever_the_label():
    found = suggested({"a": "++++++--", "b": "++++----", "c": "++------"})
    assert [found[f"q{n}"].label for n in range(8)] == ["easy", "easy", None, None, None, None, "hard", "hard"]
    assert found["q2"].likely == found["q3"].likely == ["easy", "medium"]
    assert {case for case, one in found.items() if one.differs} == set(list(found)[:2]) == {"q0", "q7"}


def test_the_chances_are_those_of_the_beta_distribution():
    chances = suggested({"a": "+", "b": "+", "c": "+"})["q0"].chances
    assert list(chances.values()) == pytest.approx([65 / 81, 15 / 81, 1 / 81], abs=1e-4)


def test_more_models_settle_what_few_cannot_and_repeats_do_not():
    assert suggested({str(n): "+-"[n % 2] for n in range(9)})["q0"].label == "medium"
    repeated = suggested({"a": "+", "a #2": "+", "a #3": "+"})["q0"]
    assert (repeated.passes, repeated.judged, repeated.label) == (1, 1, None)
