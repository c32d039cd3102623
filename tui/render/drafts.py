"""The lines of a review that say who agrees on a draft, and with which figures."""

from collections import Counter
from collections.abc import Sequence

from rich.text import Text

from sqljury.core.domain.numbers import number_format
from sqljury.core.messages import COMMA, SEMICOLON, Words, joined, listed, msg, plural
from sqljury.suites.building.assessment import Assessment, CheckedQuery
from sqljury.suites.building.drafts import Agreement, Status
from sqljury.tui.render.marks import colour
from sqljury.tui.render.text import fitted, lettered, plain, progress_bar

_BAR = 12
_SIGNS = {
    Agreement.DISPUTED: ("≠", "warning"),
    Agreement.WARNED: ("!", "warning"),
    Agreement.BROKEN: ("!", "warning"),
    Agreement.ALONE: ("?", "lenient"),
    Agreement.AGREED: ("✓", "good"),
}


def progress_line(suite: str, counts: Counter[Status], width: int) -> Text:
    accepted, rejected = counts[Status.ACCEPTED] + counts[Status.WRITTEN], counts[Status.REJECTED]
    done, total = accepted + rejected, counts.total()
    tail = msg(
        "{accepted} accepted · {rejected} rejected · {deferred} deferred",
        accepted=accepted,
        rejected=rejected,
        deferred=counts[Status.DEFERRED],
    )
    rest = Text.assemble(f" · {done}/{total} ", progress_bar(done, total, _BAR), "  ", plain(tail))
    name = plain(f" {suite}", "bold")
    return Text.assemble(fitted(name, min(name.cell_len, max(8, width - rest.cell_len))), rest)


def writers(checked: CheckedQuery) -> Words:
    return msg("your edit") if checked.candidate.edited else joined(COMMA, checked.candidate.models)


def conclusion(assessment: Assessment, dark: bool) -> Text:
    """Returns who agrees with whom and, where the result is one figure, on what."""
    groups, agreement = _groups(assessment.checked), assessment.agreement
    views = []
    for letter, members in zip(map(lettered, range(len(groups))), groups, strict=True):
        names, result = _names(members), members[0].shown.result
        is_one_figure = result and result.row_count == len(result.columns) == 1
        what = figures(members[0], assessment.checked) if is_one_figure else msg("result {letter}", letter=letter)
        views.append(plural(len(names), "{who} gives {what}", "{who} give {what}", who=listed(names, 6), what=what))
    said = joined(SEMICOLON, views)
    sentence = {
        Agreement.DISPUTED: msg("The results differ: {views}.", views=said),
        Agreement.WARNED: msg("A query has a warning: {views}.", views=said),
        Agreement.BROKEN: msg("No query runs. Write one, or reject the question."),
        Agreement.ALONE: msg("No other model confirms it: {views}.", views=said),
        Agreement.AGREED: msg("The results agree: {views}.", views=said),
    }[agreement]
    sign, tone = _SIGNS[agreement]
    return plain(f"{sign} {sentence}", f"bold {colour(tone, dark)}")


def figures(checked: CheckedQuery, among: Sequence[CheckedQuery]) -> str:
    """Returns the first rows on one line, each number with the digits that tell it from the other candidates'."""
    names = checked.shown.result.columns if checked.shown.result else ()
    formats = [number_format(name, (row[at] for row in checked.first_rows)) for at, name in enumerate(names)]

    def cell(row: int, column: int, value: str) -> str:
        rivals = (other.first_rows[row : row + 1] for other in among if other.group != checked.group)
        theirs = [other for rows in rivals for cells in rows for other in cells[column : column + 1]]
        return max((formats[column].written(value, other) for other in (None, *theirs)), key=len)

    rows = enumerate(checked.first_rows)
    return " │ ".join("  ".join(cell(n, at, value) for at, value in enumerate(row)) for n, row in rows)


def candidate_lines(candidates: Sequence[CheckedQuery], width: int, dark: bool) -> list[Text]:
    """Returns a line for each: who wrote it, the letter of its result, and its figures or its error."""
    groups = [members[0].group for members in _groups(candidates)]
    names = min(width // 3, max((plain(writers(checked)).cell_len for checked in candidates), default=0))
    lines = []
    for number, checked in enumerate(candidates, 1):
        line = Text.assemble((f"{number} ", "bold"), fitted(plain(writers(checked)), names), "  ")
        if checked.shown.failure:
            line += plain(f"✗ {checked.shown.failure.first_line}", colour("bad", dark))
        elif result := checked.shown.result:
            line.append(f" {lettered(groups.index(checked.group))} ", "bold reverse")
            if checked.findings:
                line.append(" !", f"bold {colour('warning', dark)}")
            rows = plural(result.row_count, "{count} row", "{count} rows")
            if result.row_count != 1:
                size = msg("{rows}, in order", rows=rows) if checked.ordered else rows
                line += plain(f" {size}", "dim")
            line += plain(f" {figures(checked, candidates)}", "bold")
        lines.append(fitted(line, width))
    return lines


def _groups(candidates: Sequence[CheckedQuery]) -> list[list[CheckedQuery]]:
    numbers = dict.fromkeys(checked.group for checked in candidates if checked.group is not None)
    return [[checked for checked in candidates if checked.group == number] for number in numbers]


def _names(members: list[CheckedQuery]) -> list[Words]:
    return [name for one in members for name in ([writers(one)] if one.candidate.edited else one.candidate.models)]
