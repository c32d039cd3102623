"""The pages of scores, as a report has them."""

from collections.abc import Iterator

from sqljury.sessions.scores.blocks import Block
from sqljury.sessions.scores.breakdowns import relabelled
from sqljury.sessions.scores.clauses import clauses_by_case, golds_of
from sqljury.sessions.scores.pages import DIFFICULTY, pages_of
from sqljury.sessions.scores.sheet import Sheet
from sqljury.sessions.state import State


def sections(state: State) -> Iterator[tuple[str, str, list[Block]]]:
    """Each with its short name and its heading."""
    sheet = Sheet(state, clauses=clauses_by_case(golds_of(state)))
    for page in pages_of(state):
        yield page.name, page.heading(sheet), list(page.blocks(sheet))
        # A reader cannot flip to the original labels, so both are there.
        if page is DIFFICULTY and relabelled(sheet):
            heading = page.heading(sheet).replace("difficulty", "original difficulty")
            yield "Original", heading, list(page.blocks(Sheet(state, original_labels=True)))
