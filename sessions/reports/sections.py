"""The pages of scores that a report gives as evidence."""

from collections.abc import Iterator

from sqljury.core.messages import Words, plural
from sqljury.sessions.scores.blocks import Bars, Block, Heading, Note, Plot
from sqljury.sessions.scores.pages import sections
from sqljury.sessions.state import State


def evidence_sections(state: State) -> Iterator[tuple[Words, Words, list[Block]]]:
    """Yields each page with its short name and its heading. A chart of a single question shows nothing, so it goes."""
    for name, heading, blocks in sections(state):
        kept: list[Block] = []
        for block in blocks:
            if shown := _without_single_questions(block, len(state.rows)):
                kept += shown
            elif kept and isinstance(kept[-1], Heading):
                kept.pop()
        if not all(isinstance(block, Note | Heading) for block in kept) or kept == blocks:
            yield name, heading, kept


def _without_single_questions(block: Block, questions: int) -> list[Block]:
    if isinstance(block, Plot):
        return [block] if questions > 1 else []
    if not isinstance(block, Bars):
        return [block]
    if not (groups := [(title, bars) for title, bars in block.groups if any(bar.share.of > 1 for bar in bars)]):
        return []
    if not (dropped := len(block.groups) - len(groups)):
        return [block]
    one = plural(
        dropped,
        "{count} group of a single question is not drawn.",
        "{count} groups of a single question are not drawn.",
    )
    return [block._replace(groups=groups), Note(one, "faint")]
