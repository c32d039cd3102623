"""Which pages of scores a session has, on the screen and in a report."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from sqljury.core.messages import Words, msg
from sqljury.sessions.scores import breakdowns
from sqljury.sessions.scores.blocks import Block
from sqljury.sessions.scores.causes import causes_page, rules_page
from sqljury.sessions.scores.differences import pairs_page, repeats, repeats_page
from sqljury.sessions.scores.standings import cost_page, models_page
from sqljury.sessions.scores.tally import Scores, rivals
from sqljury.sessions.scores.variants import variants_page
from sqljury.sessions.state import State


class Page(NamedTuple):
    name: Words
    title: Callable[[Words], Words]  # from the name of the score that is shown
    blocks: Callable[[Scores], Iterator[Block]]

    def heading(self, scores: Scores) -> Words:
        return self.title(scores.name_of(scores.measure))


MODELS = Page(msg("Models"), lambda score: msg("Each model's {score}", score=score), models_page)
VARIANTS = Page(
    msg("Variants"), lambda score: msg("What each context or prompt changed in {score}", score=score), variants_page
)
COST = Page(msg("Cost"), lambda score: msg("{Score} against cost", score=score), cost_page)
DIFFICULTY = Page(
    msg("Difficulty"), lambda score: msg("By difficulty: {score}", score=score), breakdowns.difficulty_page
)
TYPE = Page(msg("Type"), lambda score: msg("By question type: {score}", score=score), breakdowns.type_page)
TAG = Page(msg("Tag"), lambda score: msg("By tag: {score}", score=score), breakdowns.tag_page)
CLAUSE = Page(msg("Clause"), lambda score: msg("By SQL clause: {score}", score=score), breakdowns.clause_page)
RULES = Page(msg("Rules"), lambda _: msg("EX against custom EX"), rules_page)
CAUSES = Page(msg("Causes"), lambda _: msg("Causes of failure"), causes_page)
PAIRS = Page(msg("Pairs"), lambda score: msg("Do the models really differ in {score}?", score=score), pairs_page)
REPEATS = Page(msg("Repeats"), lambda score: msg("Stability over repeats: {score}", score=score), repeats_page)


def pages_of(state: State) -> list[Page]:
    rows = state.rows.values()
    wanted = {
        MODELS: True,
        VARIANTS: state.has.ranks and state.plan.is_varied,
        COST: state.calls_models,
        DIFFICULTY: any(row.case.difficulty or row.original.difficulty for row in rows),
        TYPE: any(row.case.type for row in rows),
        TAG: any(row.case.tags for row in rows),
        CLAUSE: state.has.golds,
        RULES: state.has.golds,
        CAUSES: state.has.diagnoses,
        PAIRS: state.has.ranks and any(len(state.runs.keys() & group) > 1 for group in rivals(state)),
        REPEATS: bool(repeats(state)),
    }
    return [page for page, has in wanted.items() if has]


def sections(state: State) -> Iterator[tuple[Words, Words, list[Block]]]:
    """Yields a report's pages, each with its short name and its heading."""
    scores = Scores(state, clauses=breakdowns.clauses_by_case(breakdowns.golds_of(state)))
    for page in pages_of(state):
        yield page.name, page.heading(scores), list(page.blocks(scores))
        # A reader cannot flip to the original labels, so both are there.
        if page is DIFFICULTY and breakdowns.relabelled(scores):
            heading = msg("By original difficulty: {score}", score=scores.name_of(scores.measure))
            yield msg("Original"), heading, list(page.blocks(Scores(state, original_labels=True)))
