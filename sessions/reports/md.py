"""Markdown, for a pull request or a wiki: the decision page, the scores, then each answer that did not simply pass."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import TextIO

from sqljury.core.messages import Words, joined, msg, tr
from sqljury.core.printable import printable
from sqljury.sessions.decision.page import DecisionPage, decision_page
from sqljury.sessions.reports import MARK
from sqljury.sessions.reports.lines import Line, lines_of
from sqljury.sessions.reports.prose import lists_golds, needs_a_look, notice, remarks, transcript, verdict_in_words
from sqljury.sessions.reports.sections import evidence_sections
from sqljury.sessions.scores.blocks import Bars, Block, Heading, Note, Plot, Table
from sqljury.sessions.session import Session
from sqljury.sessions.state import State
from sqljury.sessions.wording import title

# Markup anywhere, what would start a list, and what GitHub would make a link of.
_MARKUP = re.compile(
    r"(?<!pass)@|@(?!(?:\d+|k)(?: |$))"  # pass@k is neither an address nor a mention
    r"|[\\`*\[\]<>|~&#$]|(?<![^\W_])_|_(?![^\W_])|^[-+=]|:(?=\S)|(?<=www)\.|(?<=\d)[.)](?= |$)"
)


def write(session: Session, out: TextIO, rows: bool) -> None:
    state = session.state
    _write(state, chain([f"> {notice(state, rows)}"], _decision(decision_page(session)), _evidence(state, rows)), out)


def write_page(session: Session, out: TextIO) -> None:
    _write(session.state, _decision(decision_page(session)), out)


def _write(state: State, paragraphs: Iterable[str], out: TextIO) -> None:
    out.write(f"# {escaped(title(state))}\n\n{MARK}\n")
    out.writelines(f"\n{text}\n" for text in paragraphs)


def _decision(page: DecisionPage) -> Iterator[str]:
    yield _heading(msg("Which model to use"), 2)
    yield f"**{escaped(page.verdict.headline)}**"
    yield _points([page.verdict.sureness.label, *page.verdict.reasons, page.run])
    if page.highlights:
        labels, figures, notes = zip(*page.highlights, strict=True)
        yield _table(labels, [figures, notes])
    if page.conclusion:
        yield from (_heading(msg("The author's conclusion")), f"> {escaped(page.conclusion)}")
    yield _heading(msg("Accuracy and cost"))
    options = ([joined(" · ", [one.name, one.model]), one.share.as_percent, one.cost] for one in page.options)
    yield _table([msg("Model"), msg("Right answers"), msg("Cost of 1,000 questions")], options)
    if failures := page.failures:
        yield from (_heading(msg("Where {model} fails", model=failures.model)), escaped(failures.summary))
        kinds = [[kind, msg("{wrong} of {all}", wrong=one.passes, all=one.of)] for kind, one in failures.kinds]
        causes = [[cause, f"{number:,}"] for cause, number in failures.causes]
        tables = (msg("Kind of question"), kinds), (msg("What goes wrong"), causes)
        yield from (_table([head, msg("Wrong answers")], rows) for head, rows in tables if rows)
    lists: dict[Words, Sequence[Words]] = {
        msg("Since the last run"): page.changes,
        msg("Who wrote the correct answers"): page.golds,
        msg("Before you decide"): page.cautions,
        msg("How it was tested"): [msg("{label}: {text}", label=label, text=text) for label, text in page.setting],
    }
    for heading, sentences in lists.items():
        yield from (_heading(heading), _points(sentences)) if sentences else ()
    yield from filter(None, [escaped(page.method)])


def _heading(text: Words, level: int = 3) -> str:
    return f"{'#' * level} {escaped(text)}"


def _points(sentences: Iterable[Words]) -> str:
    return "\n".join(f"- {escaped(sentence)}" for sentence in sentences)


def _evidence(state: State, rows: bool) -> Iterator[str]:
    yield "---"
    for _, heading, blocks in evidence_sections(state):
        yield _heading(heading, 2)
        yield from map(paragraph, blocks)
    yield _heading(msg("Answers that did not simply pass"), 2)
    for row in state.rows.values():
        if found := list(filter(needs_a_look, lines_of(state, row, rows))):
            yield from _case(found)


def _case(found: list[Line]) -> Iterator[str]:
    first = found[0]
    yield f"### {escaped(first['case'])} · {escaped(first['question'])}"
    if first["gold_doubt"]:
        yield "**" + escaped(msg("Check the gold: {why}.", why=first["gold_doubt"])) + "**"
    gold = None
    for line in found:
        if line["gold"] and line["gold"] != gold and not lists_golds(line):
            yield from (tr("Gold:"), fenced(gold := line["gold"]))
        yield tr("Answer of {model}: {verdict}", model=escaped(line["model"]), verdict=f"**{verdict_in_words(line)}**")
        if said := remarks(line):
            yield _points(said)
        if text := transcript(line):
            yield fenced(text, "text")
        elif line["sql"]:
            yield fenced(line["sql"])


def paragraph(block: Block) -> str:
    match block:
        case Heading():
            return _heading(block.text)
        case Note():
            return escaped(block.text)
        case Table():
            return _table(block.head, ([figure.text for figure in row] for row in block.rows))
        case Plot():
            return paragraph(block.as_table())
        case Bars():
            return _bar_table(block)


def _bar_table(chart: Bars) -> str:
    head: list[Words] = ["", msg("model"), msg("score"), msg("passed"), msg("95% interval")]
    if chart.any_undecided:
        head.append(msg("to review"))
    rows = []
    for name, bars in chart.groups:
        for n, bar in enumerate(bars):
            figures = bar.share.as_percent, bar.share.as_count, bar.share.as_interval, str(bar.undecided or "")
            rows.append(["" if n else name.text, bar.label, *figures][: len(head)])
    return _table(head, rows)


def _table(head: Sequence[Words], rows: Iterable[Sequence[Words]]) -> str:
    lines = [map(escaped, head), ["---", *["--:"] * (len(head) - 1)], *(map(escaped, row) for row in rows)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def escaped(text: Words) -> str:
    return _MARKUP.sub(r"\\\g<0>", printable(" ".join(str(text).split())))


def fenced(text: str, language: str = "sql") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{printable(text.strip(), lines=True)}\n{fence}"
