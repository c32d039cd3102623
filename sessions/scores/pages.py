"""Which pages of scores a session has."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from sqljury.sessions.scores.blocks import Block
from sqljury.sessions.scores.breakdowns import clause_page, difficulty_page, tag_page, type_page
from sqljury.sessions.scores.causes import causes_page
from sqljury.sessions.scores.leniency import rules_page
from sqljury.sessions.scores.pairs import pairs_page
from sqljury.sessions.scores.sheet import Sheet
from sqljury.sessions.scores.stability import repeats, repeats_page
from sqljury.sessions.scores.standings import models_page
from sqljury.sessions.state import State


class Page(NamedTuple):
    name: str
    title: str
    blocks: Callable[[Sheet], Iterator[Block]]

    def heading(self, sheet: Sheet) -> str:
        return self.title.format(sheet.name_of(sheet.measure))


MODELS = Page("Models", "Each model's {}", models_page)
DIFFICULTY = Page("Difficulty", "By difficulty: {}", difficulty_page)
TYPE = Page("Type", "By question type: {}", type_page)
TAG = Page("Tag", "By tag: {}", tag_page)
CLAUSE = Page("Clause", "By SQL clause: {}", clause_page)
RULES = Page("Rules", "EX against custom EX", rules_page)
CAUSES = Page("Causes", "Causes of failure", causes_page)
PAIRS = Page("Pairs", "Do the models really differ in {}?", pairs_page)
REPEATS = Page("Repeats", "Stability over repeats: {}", repeats_page)


def pages_of(state: State) -> list[Page]:
    rows = state.rows.values()
    wanted = {
        MODELS: True,
        DIFFICULTY: any(row.case.difficulty or row.original.difficulty for row in rows),
        TYPE: any(row.case.type for row in rows),
        TAG: any(row.case.tags for row in rows),
        CLAUSE: state.has.golds,
        RULES: state.has.golds,
        CAUSES: state.has.diagnoses,
        PAIRS: state.has.ranks and len(state.runs) > 1,
        REPEATS: bool(repeats(state)),
    }
    return [page for page, has in wanted.items() if has]
