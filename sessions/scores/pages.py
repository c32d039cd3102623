"""Which pages of scores a session has, on the screen and in a report."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from sqljury.sessions.scores import breakdowns
from sqljury.sessions.scores.blocks import Block
from sqljury.sessions.scores.causes import causes_page, rules_page
from sqljury.sessions.scores.differences import pairs_page, repeats, repeats_page
from sqljury.sessions.scores.standings import models_page
from sqljury.sessions.scores.tally import Scores, rivals
from sqljury.sessions.scores.variants import variants_page
from sqljury.sessions.state import State


class Page(NamedTuple):
    name: str
    title: str
    blocks: Callable[[Scores], Iterator[Block]]

    def heading(self, scores: Scores) -> str:
        return self.title.format(scores.name_of(scores.measure))


MODELS = Page("Models", "Each model's {}", models_page)
VARIANTS = Page("Variants", "What each context or prompt changed in {}", variants_page)
DIFFICULTY = Page("Difficulty", "By difficulty: {}", breakdowns.difficulty_page)
TYPE = Page("Type", "By question type: {}", breakdowns.type_page)
TAG = Page("Tag", "By tag: {}", breakdowns.tag_page)
CLAUSE = Page("Clause", "By SQL clause: {}", breakdowns.clause_page)
RULES = Page("Rules", "EX against custom EX", rules_page)
CAUSES = Page("Causes", "Causes of failure", causes_page)
PAIRS = Page("Pairs", "Do the models really differ in {}?", pairs_page)
REPEATS = Page("Repeats", "Stability over repeats: {}", repeats_page)


def pages_of(state: State) -> list[Page]:
    rows = state.rows.values()
    wanted = {
        MODELS: True,
        VARIANTS: state.has.ranks and state.plan.is_varied,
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


def sections(state: State) -> Iterator[tuple[str, str, list[Block]]]:
    """Yields a report's pages, each with its short name and its heading."""
    scores = Scores(state, clauses=breakdowns.clauses_by_case(breakdowns.golds_of(state)))
    for page in pages_of(state):
        yield page.name, page.heading(scores), list(page.blocks(scores))
        # A reader cannot flip to the original labels, so both are there.
        if page is DIFFICULTY and breakdowns.relabelled(scores):
            heading = f"By original difficulty: {scores.name_of(scores.measure)}"
            yield "Original", heading, list(page.blocks(Scores(state, original_labels=True)))
