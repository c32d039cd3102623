"""What a variant changed, on verdicts that are given."""

import pytest
from msgspec.structs import replace

from made_runs import folded, plan_of
from sqljury.core.domain.context import Context, Prompt
from sqljury.core.domain.model import Profile
from sqljury.sessions.compare_runs.runs import paired_models
from sqljury.sessions.run.variants import Variants, columns_of, with_variants
from sqljury.sessions.scores.differences import pairs
from sqljury.sessions.scores.tally import Scores, ranks
from sqljury.sessions.scores.variants import contrasts
from sqljury.tui.widgets.grid import _facets

TWO = Variants(contexts={"": None, "new": Context(notes="new")})


def scores_of(models, signs, variants=TWO, repeats=1):
    plan = plan_of([], len(signs[0]))
    columns = [column for name in models for column in columns_of(plan.suite, Profile(name, "m"), repeats, variants)]
    plan = with_variants(replace(plan, columns=tuple(columns)), variants)
    return Scores(folded(dict(zip([column.name for column in columns], signs, strict=True)), plan))


def test_models_that_agree_add_no_evidence():
    (contrast,) = contrasts(scores_of("abc", ["---+", "++++"] * 3))
    assert (contrast.pooled.fixed, contrast.pooled.broken, contrast.pooled.p) == (3, 0, pytest.approx(0.25))
    (contrast,) = contrasts(scores_of("a", ["---+"] * 3 + ["++++"] * 3, repeats=3))
    assert contrast.by_model["a"].p == pytest.approx(0.25)


def test_a_question_is_fixed_or_broken_on_balance_where_both_sides_were_judged():
    (contrast,) = contrasts(scores_of("ab", ["-+-+", "+-+?", "+--+", "---+"]))
    assert {model: (e.fixed, e.broken) for model, e in contrast.by_model.items()} == {"a": (2, 1), "b": (0, 1)}
    assert (contrast.pooled.fixed, contrast.pooled.broken) == (1, 1)
    assert (contrast.pooled.before, contrast.pooled.after) == ((3, 7), (3, 7))


def test_one_thing_changes_in_each_contrast_and_their_number_is_allowed_for():
    variants = TWO._replace(prompts={"": None, "terse": Prompt("", "{question}")})
    found = contrasts(scores_of("a", ["-" * 8, "-" * 8, "+" * 8, "+" * 8], variants))
    assert [(contrast.old, contrast.new, contrast.pooled.fixed) for contrast in found] == [
        ("suite + suite", "suite + terse", 0),
        ("suite + suite", "new + suite", 8),
        ("suite + terse", "new + terse", 8),
        ("new + suite", "new + terse", 0),
    ]
    assert found[1].pooled.p == pytest.approx(4 * 2 / 2**8)


def test_models_are_ranked_and_paired_within_a_variant():
    scores = scores_of("ab", ["+---", "+++-", "----", "++++"])
    assert ranks(scores.state, scores.tallies) == {"a + suite": 1, "b + suite": 2, "b + new": 1, "a + new": 2}
    assert [(pair.ahead, pair.behind) for pair in pairs(scores)] == [("a + suite", "b + suite"), ("b + new", "a + new")]


def test_a_plain_run_is_compared_with_the_column_that_was_asked_alike():
    assert paired_models(folded({"a": "+"}), scores_of("a", "+-").state) == [("a", "a + suite")]


def test_the_grid_heads_columns_by_model_and_variant():
    facets = _facets(scores_of("a", "++++", repeats=2).state.plan)
    assert {label: list(names.values()) for label, names in facets.items()} == {
        "context": ["suite", "suite", "new", "new"],
        "repeat": ["#1", "#2", "#1", "#2"],
    }


def test_a_gain_that_edits_made_real_says_so():
    scores = scores_of("a", ["-" * 8, "+" * 8])
    assert not contrasts(scores)[0].pooled.only_after_edits
    old, new = scores.state.models
    for row in list(scores.state.rows.values())[:4]:
        row.before = row.verdicts | {new: row.verdicts[old]}
    assert contrasts(scores)[0].pooled.only_after_edits
