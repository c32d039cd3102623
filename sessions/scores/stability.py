"""How much a model's verdicts change when it is asked the same questions again."""

from collections.abc import Iterator

from sqljury.core.domain.cells import counted
from sqljury.sessions.scores.blocks import Bars, Block, Figure, Heading, Note, Table, count
from sqljury.sessions.scores.breakdowns import bar
from sqljury.sessions.scores.chance import Share
from sqljury.sessions.scores.sheet import Sheet
from sqljury.sessions.state import State


def repeats(state: State) -> dict[str, list[str]]:
    """The runs of each model that was run more than once."""
    return {model: names for model, names in state.runs.items() if len(names) > 1}


def stability_table(sheet: Sheet) -> Table:
    rows = []
    for model, runs in repeats(sheet.state).items():
        results = [sheet.results(run) for run in runs]
        common = set.intersection(*(found.judged for found in results))
        passed = [found.passed & common for found in results]
        always, ever = len(set.intersection(*passed)), len(set.union(*passed))
        sizes, shown = sorted(map(len, passed)), [("model", run) for run in runs]
        rows.append(
            [
                Figure(model, tuple(shown)),
                Figure(Share(len(common) - ever + always, len(common)).as_percent, tone="strong"),
                count(always, *shown, *(("passes", run) for run in runs)),
                count(ever - always, *shown, ("varies", runs[0]), tone="warning"),
                count(len(common) - ever, *shown, *(("fails", run) for run in runs)),
                *(Figure(Share(size, len(common)).as_percent) for size in (sizes[0], sizes[-1])),
            ]
        )
    return Table(["model", "stable", "always pass", "vary", "never pass", "worst run", "best run"], rows)


def repeats_page(sheet: Sheet) -> Iterator[Block]:
    yield stability_table(sheet)
    yield Note("Of the questions judged in every run, the stable ones get the same verdict each time.", "faint")
    yield Heading("Each run")
    rows = set(sheet.rows)
    yield Bars(
        [
            (
                Figure(f"{model} · {counted(len(runs), 'run')}"),
                [bar(sheet, run, rows) for run in runs],
            )
            for model, runs in repeats(sheet.state).items()
        ]
    )
