"""The turns of a question with follow-ups, and a reply that is words rather than SQL."""

from collections.abc import Iterator

from rich.text import Text

from sqljury.core.messages import msg
from sqljury.sessions.state import GridRow
from sqljury.tui.render.marks import colour, mark_of
from sqljury.tui.render.text import fitted, plain

_LONGEST_QUESTION = 5000
_LONGEST_REPLY = 600
_TURNS_AROUND = 2  # listed on each side of the one in view, so that the verdict stays on the screen


def question_lines(row: GridRow, model: str, shown: int, width: int, dark: bool) -> Iterator[Text]:
    """Yields the question. With follow-ups, the turn that is `shown` stands whole among a line for each other."""
    if not row.case.then:
        yield plain(row.case.question[:_LONGEST_QUESTION], "bold", lines=True)
        return
    verdict, turns = row.verdicts.get(model), row.case.each_turn
    for number, turn in enumerate(turns):
        mark, question = mark_of(verdict and verdict.turns[number]), turn.question[:_LONGEST_QUESTION]
        lead = Text.assemble(f"{number + 1}/{len(turns)} ", (mark.sign, colour(mark.tone, dark)), " ")
        if number == shown:
            yield Text.assemble("▸", lead, plain(question, "bold", lines=True))
        elif abs(number - shown) <= _TURNS_AROUND:
            yield fitted(Text.assemble(" ", lead, plain(" ".join(question.split()), "dim")), width)


def reply_lines(row: GridRow, model: str) -> Iterator[Text]:
    """Yields what the model said, where its words and not a result decide."""
    answer = row.answers.get(model)
    if answer and answer.text and (row.case.unanswerable or not answer.sql):
        words = " ".join(answer.text.split())
        words = words[:_LONGEST_REPLY] + ("…" if len(words) > _LONGEST_REPLY else "")
        yield Text.assemble("  ", plain(msg("The reply: {words}", words=words)))
