"""One HTML file that needs no network and runs no script."""

from collections.abc import Iterator
from itertools import chain, zip_longest
from typing import Any, NamedTuple, TextIO

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from sqljury.core.messages import Message, language, plural, tr
from sqljury.core.printable import printable
from sqljury.sessions.decision.page import decision_page
from sqljury.sessions.doubts import gold_doubt
from sqljury.sessions.reports import MARK
from sqljury.sessions.reports.html.evidence import Evidence, evidence
from sqljury.sessions.reports.html.plot import spots
from sqljury.sessions.reports.html.print_size import printed_size
from sqljury.sessions.reports.lines import Line, lines_of
from sqljury.sessions.reports.prose import lists_golds, needs_a_look, notice, remarks, transcript, verdict_in_words
from sqljury.sessions.reports.sections import evidence_sections
from sqljury.sessions.session import Session
from sqljury.sessions.state import GridRow
from sqljury.sessions.wording import label_text, title


def environment() -> Environment:
    made = Environment(
        loader=PackageLoader(__name__, "."),
        autoescape=True,
        finalize=_printable,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    made.filters |= {"kind": lambda block: type(block).__name__, "remarks": remarks, "verdict": verdict_in_words}
    made.filters |= {"transcript": transcript, "printed_size": printed_size, "label": label_text}
    made.filters["numbers"] = lambda plot: {dot.label: number for number, dot in enumerate(plot.dots, 1)}
    made.globals |= {"tr": tr, "plural": plural, "spots": spots, "mark": MARK}
    made.globals["language"] = "ja" if language() == "ja" else "en"
    made.tests["conversation"] = lists_golds
    return made


def write(session: Session, out: TextIO, rows: bool) -> None:
    state = session.state
    head = {"page": decision_page(session), "title": title(state), "plan": state.plan, "notice": notice(state, rows)}
    template = environment().get_template("report.html")
    out.writelines(template.generate(head, sections=list(evidence_sections(state)), cases=Cases(session, rows)))


def write_page(session: Session, out: TextIO) -> None:
    out.writelines(environment().get_template("decision.html").generate(page=decision_page(session)))


def _printable(value: Any) -> Any:
    if isinstance(value, Message):
        value = str(value)
    return printable(value, lines=True) if isinstance(value, str) and not isinstance(value, Markup) else value


MOST_ANSWERS = 10_000  # listed, in whole questions
MOST_DIFFS = 600
_MOST_BY_MEANING = 100
MOST_CELLS = 2_000_000  # read to line results up, in all
_MOST_CELLS_AT_ONCE = 200_000


class Answer(NamedTuple):
    models: list[str]  # that gave it
    line: Line
    evidence: Evidence | None


class Question(NamedTuple):
    lines: list[Line]
    answers: list[Answer]


class Cases:
    def __init__(self, session: Session, rows: bool) -> None:
        self._session, self._rows, self._cells = session, rows, MOST_CELLS
        state = session.state
        self.total = len(state.rows)
        passing = {row for row in state.rows.values() if all(verdict.custom_ex for verdict in row.verdicts.values())}
        first = sorted(state.rows.values(), key=lambda row: (not gold_doubt(state, row), row in passing))
        self._lines = {row: list(lines_of(state, row, rows)) for row in first[: MOST_ANSWERS // len(state.models)]}
        self.listed = len(self._lines)
        # Every question gets one diff before any gets a second, and failures come before passes.
        wanted = [
            [(row, alike[0]["model"]) for alike in _alike(lines) if _has_diff(row, alike[0])]
            for row, lines in self._lines.items()
            if state.has.golds
        ]
        in_turn = list(filter(None, chain.from_iterable(zip_longest(*wanted))))
        self._diffed = set(in_turn[:MOST_DIFFS])
        self._by_meaning = set(in_turn[:_MOST_BY_MEANING])
        self.diffs, self.diffs_wanted = len(self._diffed), len(in_turn)

    def __iter__(self) -> Iterator[Question]:
        for row in self._session.state.rows.values():
            if lines := self._lines.get(row):
                yield Question(lines, [self._answer(row, alike) for alike in _alike(lines)])

    def _answer(self, row: GridRow, alike: list[Line]) -> Answer:
        models = [line["model"] for line in alike]
        if (row, models[0]) not in self._diffed:
            return Answer(models, alike[0], None)
        by_meaning = (row, models[0]) in self._by_meaning
        comparison = self._session.comparison(row, models[0], rows=False)
        results = filter(None, (comparison.left.result, comparison.right.result))
        cells = sum(result.row_count * len(result.columns) for result in results)
        if self._rows and cells <= min(self._cells, _MOST_CELLS_AT_ONCE):
            self._cells -= cells
            comparison = self._session.comparison(row, models[0])
        return Answer(models, alike[0], evidence(comparison, self._rows, by_meaning=by_meaning))


def _has_diff(row: GridRow, line: Line) -> bool:
    turn, model = row.decisive(line["model"]), line["model"]
    if line.get("turns") and not any(one["sql"] for one in line["turns"]):  # it was left out, as it may quote rows
        return False
    return bool(model in turn.answers and turn.answers[model].sql and not turn.case.unanswerable) and needs_a_look(line)


def _alike(lines: list[Line]) -> list[list[Line]]:
    """Models that gave the same answer are shown once, the failures first."""
    groups: dict[tuple[object, ...], list[Line]] = {}
    for line in sorted(lines, key=lambda line: (bool(line["custom_ex"]), not needs_a_look(line))):
        key = tuple(line[field] for field in ("sql", "outcome", "reason", "diagnosis", "reviewed", "note"))
        groups.setdefault((*key, transcript(line)), []).append(line)
    return list(groups.values())
