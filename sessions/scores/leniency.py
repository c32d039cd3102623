"""How far custom EX is from EX, and which rules make the gap."""

from collections import Counter
from collections.abc import Iterator

from sqljury.sessions.scores.blocks import Block, Figure, Heading, Note, Point, Scatter, Table, count
from sqljury.sessions.scores.sheet import Sheet


def rules_page(sheet: Sheet) -> Iterator[Block]:
    points = [
        Point(found.model, ex, custom_ex, (("model", found.model), ("is", "lenient")) if custom_ex > ex else ())
        for found in sheet.tallies
        if (ex := found.percent(found.ex)) is not None and (custom_ex := found.percent(found.custom_ex)) is not None
    ]
    if points:
        yield Scatter(points)
    yield Heading("Answers that each rule rescued")
    used = Counter(
        [(rule, model) for row in sheet.rows for model, v in row.verdicts.items() if v.rules for rule in v.rules]
    )
    if not used:
        yield Note("No answer needed a rule.")
        return
    rescued = [count(found.custom_ex - found.ex, ("model", found.model), ("is", "lenient")) for found in sheet.tallies]
    total = count(sum(found.custom_ex - found.ex for found in sheet.tallies), ("is", "lenient"), tone="strong")
    table = by_model(sheet, "rule", used)
    table.rows.append([Figure("any rule", total.cases), total, *rescued])
    yield table
    yield Note("An answer that needed two rules counts under both.", "faint")


def by_model(sheet: Sheet, key: str, counts: Counter[tuple[str, str]]) -> Table:
    """A row for each value of the key, the commonest first. `counts` is by value and model."""
    totals: Counter[str] = Counter()
    for (value, _), number in counts.items():
        totals[value] += number
    rows = [
        [
            Figure(value, ((key, value),)),
            count(total, (key, value), tone="strong"),
            *(count(counts[value, model], ("model", model), (key, value)) for model in sheet.models),
        ]
        for value, total in totals.most_common()
    ]
    return Table([key, "all", *sheet.models], rows)
