"""Why answers failed, and how many passes were luck, as far as they have been diagnosed."""

from collections import Counter
from collections.abc import Iterator

from sqljury.core.domain.cells import counted
from sqljury.core.messages import listed
from sqljury.sessions.scores.blocks import Block, Figure, Heading, Note, Table, count, model_name
from sqljury.sessions.scores.chance import Share
from sqljury.sessions.scores.leniency import by_model
from sqljury.sessions.scores.sheet import Sheet
from sqljury.sessions.state import DIAGNOSABLE


def causes_page(sheet: Sheet) -> Iterator[Block]:
    causes: Counter[tuple[str, str]] = Counter()
    failures, passes, refuted = Counter[str](), Counter[str](), Counter[str]()
    for row in sheet.rows:
        for model, diagnosis in row.diagnoses.items():
            if diagnosis.failed:
                continue
            if row.verdicts[model].custom_ex:
                passes[model] += 1
                refuted[model] += diagnosis.witness is not None
            else:
                failures[model] += 1
                for cause in set(diagnosis.causes):
                    causes[cause, model] += 1

    all_failures = sum(found.outcomes[outcome] for found in sheet.tallies for outcome in DIAGNOSABLE)
    all_passes = sum(found.custom_ex for found in sheet.tallies)
    failures_left, passes_left = all_failures - failures.total(), all_passes - passes.total()
    left = [f"{failures_left:,} of {counted(all_failures, 'wrong answer')}"] * bool(failures_left)
    left += [f"{passes_left:,} of {counted(all_passes, 'passing answer')}"] * bool(passes_left)
    if left:
        yield Note(f"Not yet diagnosed: {listed(left)}.", "warning")
    if causes:
        yield by_model(sheet, "cause", Counter(dict(sorted(causes.items()))))
        yield Note("An answer with two causes counts under both.", "faint")
    elif not all_failures:
        yield Note("No answer gave a wrong result or an SQL error.")

    yield Heading("Passes refuted by a small database on which they fail")
    rows = [
        [
            model_name(found.model),
            count(refuted[found.model], ("model", found.model), ("is", "refuted"), tone="strong"),
            Figure(Share(refuted[found.model], passes[found.model]).as_percent),
            count(passes[found.model]),
            count(found.custom_ex - passes[found.model]),
            count(sum(found.outcomes[outcome] for outcome in DIAGNOSABLE) - failures[found.model]),
        ]
        for found in sheet.tallies
    ]
    yield Table(["model", "refuted", "share", "passes tried", "passes left", "failures left"], rows)
    yield Note("A refuted pass still counts as a pass, since the gold may be at fault.", "faint")
