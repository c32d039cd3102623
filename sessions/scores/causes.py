"""Why answers failed or passed: diagnosed causes, lucky passes, and the rules that part custom EX from EX."""

from collections import Counter
from collections.abc import Callable, Iterator

from sqljury.core.diagnose import Cause
from sqljury.core.domain.names import rule_label
from sqljury.core.messages import Words, listed, msg, plural
from sqljury.sessions.scores.blocks import Block, Figure, Heading, Note, Table, count, model_name
from sqljury.sessions.scores.breakdowns import awaiting_review
from sqljury.sessions.scores.chance import Share
from sqljury.sessions.scores.plots import rules_plot
from sqljury.sessions.scores.tally import Scores
from sqljury.sessions.state import DIAGNOSABLE

_CAUSES: dict[str, Words] = {
    Cause.FILTER_VALUE: msg("wrong value in a filter"),
    Cause.FILTER_CONDITION: msg("wrong filter condition"),
    Cause.MISSING_FILTER: msg("missing filter"),
    Cause.EXTRA_FILTER: msg("extra filter"),
    Cause.JOIN: msg("wrong join"),
    Cause.TABLE: msg("wrong table"),
    Cause.AGGREGATION: msg("wrong aggregation"),
    Cause.GROUPING: msg("wrong grouping"),
    Cause.ORDER: msg("wrong order"),
    Cause.LIMIT: msg("wrong limit"),
    Cause.DISTINCT: msg("missing or extra DISTINCT"),
    Cause.COLUMNS: msg("wrong columns"),
    Cause.CALCULATION: msg("wrong calculation"),
    Cause.SET_OPERATION: msg("wrong set operation"),
    Cause.UNKNOWN_NAME: msg("unknown name"),
    Cause.AMBIGUOUS_NAME: msg("ambiguous name"),
    Cause.TYPE: msg("type error"),
    Cause.SYNTAX: msg("syntax error"),
    Cause.OTHER_ERROR: msg("other error"),
    Cause.ANOTHER_APPROACH: msg("another approach"),
}


def cause_label(cause: str) -> Words:
    """Returns a user's words for a cause. A session of another version may name one that is unknown here."""
    return _CAUSES.get(cause, cause)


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
    left = [
        plural(
            all_failures, "{left} of {count} wrong answer", "{left} of {count} wrong answers", left=f"{failures_left:,}"
        )
        if failures_left
        else "",
        plural(
            all_passes, "{left} of {count} passing answer", "{left} of {count} passing answers", left=f"{passes_left:,}"
        )
        if passes_left
        else "",
    ]
    if any(left):
        yield Note(msg("Not yet diagnosed: {answers}.", answers=listed(list(filter(None, left)))), "warning")
    if causes:
        yield _by_model(scores, "cause", msg("cause"), Counter(dict(sorted(causes.items()))), cause_label)
        yield Note(msg("An answer with two causes counts under both."), "faint")
    elif not all_failures:
        yield Note(msg("No answer gave a wrong result or an SQL error."))

    yield Heading(msg("Lucky passes: right on this data, but wrong on other rows"))
    rows = []
    for found in scores.tallies:
        model, tried = found.model, passes[found.model]
        lucky = count(refuted[model], ("model", model), ("is", "refuted"), tone="strong")
        counts = (tried, found.custom_ex - tried - untestable[model], wrong[model] - failures[model])
        rows.append([model_name(model), lucky, Figure(Share(refuted[model], tried).as_percent), *map(count, counts)])
    head = (
        msg("lucky passes"),
        msg("of those checked"),
        msg("passes checked"),
        msg("passes unchecked"),
        msg("failures unchecked"),
    )
    yield Table([msg("model"), *head], rows)
    if untestable:
        text = plural(
            untestable.total(),
            "{count} passing answer could not be tested. Open it to see why.",
            "{count} passing answers could not be tested. Open one to see why.",
        )
        yield Note(text, "faint")
    yield Note(msg("A lucky pass still counts as a pass, since the gold may be at fault."), "faint")


def rules_page(scores: Scores) -> Iterator[Block]:
    yield from rules_plot(scores)
    yield from awaiting_review(scores)
    yield Heading(msg("Answers that pass thanks to each rule"))
    lenient = [(model, v) for row in scores.rows for model, v in row.verdicts.items() if v.rules and v.custom_ex]
    used = Counter([(rule, model) for model, verdict in lenient for rule in verdict.rules])
    if not used:
        yield Note(msg("No answer needed a rule."))
        return
    rescued = [count(found.custom_ex - found.ex, ("model", found.model), ("is", "lenient")) for found in scores.tallies]
    total = count(sum(found.custom_ex - found.ex for found in scores.tallies), ("is", "lenient"), tone="strong")
    table = _by_model(scores, "rule", msg("rule"), used, rule_label)
    table.rows.append([Figure(msg("any rule"), total.cases), total, *rescued])
    yield table
    yield Note(msg("An answer that needed two rules counts under both."), "faint")


def _by_model(
    scores: Scores, key: str, title: Words, counts: Counter[tuple[str, str]], named: Callable[[str], Words]
) -> Table:
    """A row for each value of the key, the commonest first. `counts` is by value and model."""
    totals: Counter[str] = Counter()
    for (value, _), number in counts.items():
        totals[value] += number
    rows = [
        [
            Figure(named(value), ((key, value),)),
            count(total, (key, value), tone="strong"),
            *(count(counts[value, model], ("model", model), (key, value)) for model in scores.models),
        ]
        for value, total in totals.most_common()
    ]
    return Table([title, msg("total"), *scores.models], rows)
