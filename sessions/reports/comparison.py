"""A comparison written out for others, as Markdown, HTML or JSON Lines."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple, TextIO

from sqljury.core.errors import SqlJuryError
from sqljury.core.messages import COMMA, joined, msg
from sqljury.sessions.compare_runs.runs import RunComparison, findings, overview, same_questions
from sqljury.sessions.compare_runs.sides import Side
from sqljury.sessions.reports import COMPARISON_FORMATS, jsonl, md
from sqljury.sessions.reports.export import write_export
from sqljury.sessions.reports.lines import Line, lines_of
from sqljury.sessions.reports.prose import notice
from sqljury.sessions.scores.blocks import Block, Note
from sqljury.sessions.scores.causes import cause_label
from sqljury.sessions.state import GridRow
from sqljury.sessions.wording import ENDINGS

_FIELDS = ("model", "outcome", "ex", "custom_ex", "rules", "reason", "diagnosis", "causes", "gold", "sql", "scripted")
_MARK = "<!-- sqljury compare -->"
# How a comparison begins in each format. It replaces no other file, and least of all a baseline.
_OPENINGS = (rb'\{"change":"', _MARK.encode(), rb"\s*<!doctype html>\s*" + _MARK.encode())
_MOST_SHOWN = 200  # changed verdicts for each pair of models, outside JSON Lines


class Report(NamedTuple):
    before: Side
    after: Side
    found: list[RunComparison]
    rows: bool  # whether it may quote the database

    @property
    def title(self) -> str:
        return f"{self.before.label} → {self.after.label}"

    @property
    def notice(self) -> str:
        return notice(self.after.state, self.rows)

    @property
    def head(self) -> list[Block]:
        before = msg("Before: {run}", run=self.before.description)
        after = msg("After: {run}", run=self.after.description)
        table, notes = overview(self.before.state, self.after.state, self.found)
        return [Note(before), Note(after), table, *notes]

    def notes(self, compared: RunComparison) -> list[Note]:
        notes = list(findings(compared, details=self.rows))
        if len(compared.flips) > _MOST_SHOWN:
            text = msg("The first {count} changed verdicts follow. JSON Lines has them all.", count=_MOST_SHOWN)
            notes.append(Note(text, "faint"))
        return notes

    def flips(self, compared: RunComparison) -> list[Line]:
        return [self._line(compared, flip.before, flip.after) for flip in compared.flips[:_MOST_SHOWN]]

    def lines(self) -> Iterator[Line]:
        """One for each pair of models and each question of either run."""
        old, new = self.before.state.rows, self.after.state.rows
        shared = {row.case.id for row, _ in same_questions(self.before.state, self.after.state)}
        for compared in self.found:
            for case, row in old.items():
                yield self._line(compared, row, new[case] if case in shared else None)
            yield from (self._line(compared, None, row) for case, row in new.items() if case not in shared)

    def _line(self, compared: RunComparison, old: GridRow | None, new: GridRow | None) -> Line:
        before = self._answer(self.before, old, compared.old_model) if old else None
        after = self._answer(self.after, new, compared.new_model) if new else None
        case = next(row.case for row in (new, old) if row)
        head = {"change": _change(before, after), "case": case.id, "question": case.question}
        return head | {"before": before, "after": after, "changed": list(compared.changes)}

    def _answer(self, side: Side, row: GridRow, model: str) -> Line:
        line = next(line for line in lines_of(side.state, row, self.rows) if line["model"] == model)
        return {field: line[field] for field in _FIELDS}


def _change(before: Line | None, after: Line | None) -> str:
    if not (before and after):
        return "added" if after else "removed"
    was, now = before["custom_ex"], after["custom_ex"]
    if was is None or now is None:
        return "not_judged"
    return "same" if was == now else "fixed" if now else "broken"


def export_comparison(report: Report, form: str, output: Path | None) -> None:
    """Writes to the file, or else to standard output."""
    if form not in COMPARISON_FORMATS:
        hint = msg("Choose from {formats}.", formats=", ".join(COMPARISON_FORMATS))
        raise SqlJuryError(msg("A comparison has no export in the format {form}.", form=form), hint)
    write = {"md": _write_markdown, "html": _write_html, "jsonl": _write_lines}[form]
    runs = [(side.path, side.state.plan) for side in (report.before, report.after)]
    write_export(partial(write, report), output, runs, _OPENINGS)


def _write_lines(report: Report, out: TextIO) -> None:
    jsonl.write_lines(report.lines(), out)


def _write_html(report: Report, out: TextIO) -> None:
    from sqljury.sessions.reports.html import environment  # Jinja is slow to import

    page = environment().get_template("comparison.html")
    out.writelines(page.generate(mark=_MARK, report=report, words=_words(), said=_said))


def _write_markdown(report: Report, out: TextIO) -> None:
    out.write(f"{_MARK}\n" + "\n\n".join(_paragraphs(report)) + "\n")


def _paragraphs(report: Report) -> Iterator[str]:
    words = _words()
    yield from (f"# {md.escaped(report.title)}", f"> {report.notice}", *map(md.paragraph, report.head))
    for compared in report.found:
        yield from (f"## {md.escaped(compared.name)}", *map(md.paragraph, report.notes(compared)))
        for line in report.flips(compared):
            yield f"### {words[line['change']]} · {md.escaped(line['case'])} · {md.escaped(line['question'])}"
            for side in ("before", "after"):
                yield f"**{words[side]}** · {md.escaped(_said(line[side]))}"
                if line[side]["sql"]:
                    yield md.fenced(line[side]["sql"])


def _words() -> dict[str, str]:
    words = {"fixed": msg("fixed"), "broken": msg("broken"), "before": msg("before"), "after": msg("after")}
    return {key: str(word) for key, word in (words | {"gold": msg("gold")}).items()}


def _said(answer: Line) -> str:
    """The verdict, and why a failure fails."""
    why = (
        []
        if answer["custom_ex"]
        else [answer["diagnosis"] or str(joined(COMMA, map(cause_label, answer["causes"]))), answer["reason"]]
    )
    return " · ".join(filter(None, [str(ENDINGS[answer["outcome"]]), *why]))
