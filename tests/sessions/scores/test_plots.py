import random

import pytest
from rich.cells import cell_len

from made_runs import folded
from sqljury.core.domain.answer import Answer
from sqljury.core.domain.model import Usage
from sqljury.sessions.scores.plots import cost_plot, rules_plot
from sqljury.sessions.scores.tally import Scores
from sqljury.tui.render.plot import plot_lines

NINE = [f"a-model-of-size-{n}" for n in range(7)] + ["社内モデル大", "社内モデル小"]


def priced(signs, costs):
    state = folded(signs)
    for model, each in costs.items():
        for row, cost in zip(state.rows.values(), each, strict=True):
            row.answers[model] = Answer("SELECT 1", usage=Usage(cost=cost))
    return Scores(state)


def drawn(plot):
    return ["".join(span.text for span in line).rstrip() for line in plot_lines(plot, 76, 19)]


def test_an_unknown_cost_gets_no_dot_and_a_free_model_gets_one():
    costs = {"dear": [0.01, 0.03], "free": [0, 0], "worse": [0.01, 0.01], "gaps": [0.01, None]}
    plot, note = cost_plot(priced({"dear": "++", "free": "+-", "worse": "+-", "gaps": "++"}, costs))
    assert {dot.label: (dot.x, dot.y, dot.is_marked) for dot in plot.dots} == {
        "dear": (20, 100, True),
        "free": (0, 50, True),
        "worse": (10, 50, False),
    }
    assert "gaps" in str(note.text) and not plot.x.is_logarithmic


def test_a_dot_stands_at_its_ticks_on_a_logarithmic_axis():
    plot, *_ = cost_plot(priced({"a": "++", "b": "+-", "c": "--"}, {"a": [0.1] * 2, "b": [0.01] * 2, "c": [0.001] * 2}))
    lines = drawn(plot)
    row, rule = (next(line for line in lines[1:] if sign in line) for sign in ("◆ b", "└"))
    assert row.startswith(" 50%") and row.index("◆") == [x for x, sign in enumerate(rule) if sign == "┬"][1]


@pytest.mark.parametrize("language", ["en", "ja"])
@pytest.mark.parametrize("seed", range(8))
def test_nine_models_are_all_named_on_a_small_terminal(seed, language, monkeypatch):
    monkeypatch.setenv("SQLJURY_LANG", language)
    chance = random.Random(seed)
    signs = {name: chance.choices("+++~-", k=30) if seed else "+~-" for name in NINE}  # first all in one place
    lines = drawn(next(rules_plot(Scores(folded(signs)))))
    assert len(lines) == 18 and max(map(cell_len, lines)) <= 76
    assert [sum(line.count(name[-3:]) for line in lines) for name in NINE] == [1] * 9
