"""Why answers failed or passed: diagnosed causes, lucky passes, and the rules that part custom EX from EX."""

from collections import Counter
from collections.abc import Iterator

from sqljury.core.domain.cells import counted
from sqljury.core.messages import listed
from sqljury.sessions.scores.blocks import Block, Figure, Heading, Note, Point, Scatter, Table, count, model_name
from sqljury.sessions.scores.breakdowns import awaiting_review
from sqljury.sessions.scores.chance import Share
from sqljury.sessions.scores.tally import Scores
from sqljury.sessions.state import DIAGNOSABLE


def causes_page(scores: Scores) -> Iterator[Block]:
    causes: Counter[tuple[str, str]] = Counter()
    failures, passes, refuted = Counter[str](), Counter[str](), Counter[str]()
    untestable = Counter[str]()
    for row in scores.rows:
        for model, diagnosis in row.diagnoses.items():
            if diagnosis.failed:
                continue
            if diagnosis.impossible:
                untestable[model] += 1
            elif row.verdicts[model].custom_ex:
                passes[model] += 1
                refuted[model] += diagnosis.witness is not None
            else:
                failures[model] += 1
                for cause in set(diagnosis.causes):
                    causes[cause, model] += 1

    wrong = {found.model: sum(found.outcomes[outcome] for outcome in DIAGNOSABLE) for found in scores.tallies}
    all_failures = sum(wrong.values())
    all_passes = sum(found.custom_ex for found in scores.tallies)
    failures_left, passes_left = all_failures - failures.total(), all_passes - passes.total() - untestable.total()
    left = [f"{failures_left:,} of {counted(all_failures, 'wrong answer')}"] * bool(failures_left)
    left += [f"{passes_left:,} of {counted(all_passes, 'passing answer')}"] * bool(passes_left)
    if left:
        yield Note(f"Not yet diagnosed: {listed(left)}.", "warning")
    if causes:
        yield by_model(scores, "cause", Counter(dict(sorted(causes.items()))))
        yield Note("An answer with two causes counts under both.", "faint")
    elif not all_failures:
        yield Note("No answer gave a wrong result or an SQL error.")

    yield Heading("Passes refuted by a small database on which they fail")
    rows = []
    for found in scores.tallies:
        model, tried = found.model, passes[found.model]
        lucky = count(refuted[model], ("model", model), ("is", "refuted"), tone="strong")
        counts = (tried, found.custom_ex - tried - untestable[model], wrong[model] - failures[model])
        rows.append([model_name(model), lucky, Figure(Share(refuted[model], tried).as_percent), *map(count, counts)])
    yield Table(["model", "refuted", "share", "passes tried", "passes left", "failures left"], rows)
    if untestable:
        yield Note(f"{counted(untestable.total(), 'passing answer')} could not be tested. Each case says why.", "faint")
    yield Note("A refuted pass still counts as a pass, since the gold may be at fault.", "faint")


def rules_page(scores: Scores) -> Iterator[Block]:
    points = [
        Point(found.model, ex, custom_ex, (("model", found.model), ("is", "lenient")) if custom_ex > ex else ())
        for found in scores.tallies
        if (ex := found.percent(found.ex)) is not None and (custom_ex := found.percent(found.custom_ex)) is not None
    ]
    if points:
        yield Scatter(points)
    yield from awaiting_review(scores)
    yield Heading("Answers that each rule rescued")
    lenient = [(model, v) for row in scores.rows for model, v in row.verdicts.items() if v.rules and v.custom_ex]
    used = Counter([(rule, model) for model, verdict in lenient for rule in verdict.rules])
    if not used:
        yield Note("No answer needed a rule.")
        return
    rescued = [count(found.custom_ex - found.ex, ("model", found.model), ("is", "lenient")) for found in scores.tallies]
    total = count(sum(found.custom_ex - found.ex for found in scores.tallies), ("is", "lenient"), tone="strong")
    table = by_model(scores, "rule", used)
    table.rows.append([Figure("any rule", total.cases), total, *rescued])
    yield table
    yield Note("An answer that needed two rules counts under both.", "faint")


def by_model(scores: Scores, key: str, counts: Counter[tuple[str, str]]) -> Table:
    """A row for each value of the key, the commonest first. `counts` is by value and model."""
    totals: Counter[str] = Counter()
    for (value, _), number in counts.items():
        totals[value] += number
    rows = [
        [
            Figure(value, ((key, value),)),
            count(total, (key, value), tone="strong"),
            *(count(counts[value, model], ("model", model), (key, value)) for model in scores.models),
        ]
        for value, total in totals.most_common()
    ]
    return Table([key, "all", *scores.models], rows)
