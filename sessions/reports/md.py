"""Markdown, for a pull request or a wiki: the scores, then each answer that did not simply pass."""

import re
from collections.abc import Iterable, Iterator
from typing import TextIO

from sqljury.core.printable import printable
from sqljury.sessions.reports.lines import (
    Line,
    lines_of,
    lists_golds,
    needs_a_look,
    notice,
    remarks,
    transcript,
    verdict_in_words,
)
from sqljury.sessions.scores.blocks import Bars, Block, Heading, Note, Scatter, Table
from sqljury.sessions.scores.pages import sections
from sqljury.sessions.session import Session
from sqljury.sessions.state import State
from sqljury.sessions.wording import title

# Markup anywhere, what would start a list, and what GitHub would make a link of.
_MARKUP = re.compile(
    r"(?<!pass)@|@(?!(?:\d+|k)(?: |$))"  # pass@k is neither an address nor a mention
    r"|[\\`*\[\]<>|~&#$]|(?<![^\W_])_|_(?![^\W_])|^[-+=]|:(?=\S)|(?<=www)\.|(?<=\d)[.)](?= |$)"
)


def write(session: Session, out: TextIO, rows: bool) -> None:
    for number, text in enumerate(_paragraphs(session.state, rows)):
        out.write("\n" * bool(number) + text + "\n")


def _paragraphs(state: State, rows: bool) -> Iterator[str]:
    yield f"# {escaped(title(state))}"
    yield f"> {notice(state, rows)}"
    for _, heading, blocks in sections(state):
        yield f"## {heading}"
        yield from map(paragraph, blocks)
    yield "## Answers that did not simply pass"
    for row in state.rows.values():
        if found := list(filter(needs_a_look, lines_of(state, row, rows))):
            yield from _case(found)


def _case(found: list[Line]) -> Iterator[str]:
    first = found[0]
    yield f"### {escaped(first['case'])} · {escaped(first['question'])}"
    if first["gold_doubt"]:
        yield f"**Check the gold:** {first['gold_doubt']}."
    gold = None
    for line in found:
        if line["gold"] and line["gold"] != gold and not lists_golds(line):
            yield f"Gold:\n\n{fenced(gold := line['gold'])}"
        yield f"Answer of {escaped(line['model'])}: **{verdict_in_words(line)}**"
        if said := remarks(line):
            yield "\n".join(f"- {escaped(remark)}" for remark in said)
        if text := transcript(line):
            yield fenced(text, "text")
        elif line["sql"]:
            yield fenced(line["sql"])


def paragraph(block: Block) -> str:
    match block:
        case Heading():
            return f"### {escaped(block.text)}"
        case Note():
            return escaped(block.text)
        case Table():
            return _table(block.head, ([figure.text for figure in row] for row in block.rows))
        case Scatter():
            points = ([point.label, f"{point.ex:.1f}%", f"{point.custom_ex:.1f}%"] for point in block.points)
            return _table(["model", "EX", "custom EX"], points)
        case Bars():
            any_waits = block.any_undecided
            rows = (
                ["" if n else name.text, bar.label, bar.share.as_percent, bar.share.as_count, bar.share.as_interval]
                + [str(bar.undecided or "")] * any_waits
                for name, bars in block.groups
                for n, bar in enumerate(bars)
            )
            return _table(["", "model", "score", "passed", "95% CI"] + ["to review"] * any_waits, rows)


def _table(head: list[str], rows: Iterable[list[str]]) -> str:
    lines = [map(escaped, head), ["---", *["--:"] * (len(head) - 1)], *(map(escaped, row) for row in rows)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", printable(" ".join(text.split())))


def fenced(text: str, language: str = "sql") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{printable(text.strip(), lines=True)}\n{fence}"
