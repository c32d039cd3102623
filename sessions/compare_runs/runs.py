"""Pairs the models of two runs, and finds the questions that were fixed and broken."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from sqljury.core.domain.inspection import Comparison
from sqljury.core.domain.model import Column
from sqljury.core.errors import SqlJuryError
from sqljury.core.messages import SEMICOLON, Words, joined, listed, msg, plural, tr
from sqljury.sessions.compare_runs.changes import (
    Changes,
    changes,
    golds_differ,
    has_export,
    is_opaque,
    lacks_files,
    shared_rows,
    topic_label,
)
from sqljury.sessions.compare_runs.sides import ExportedState
from sqljury.sessions.scores.blocks import Figure, Note, Table, count
from sqljury.sessions.scores.chance import LEVEL, Share, holm, method, paired_p
from sqljury.sessions.scores.remarks import flattery
from sqljury.sessions.session import Session
from sqljury.sessions.state import GridRow, State

# Changes whose details are only ids, versions and names of rules.
_QUOTE_NOTHING = ("suite", "judge", "rules", "data")


class Flip(NamedTuple):
    before: GridRow
    after: GridRow
    fixed: bool


class RunComparison(NamedTuple):
    old_model: str
    new_model: str
    changes: Changes
    flips: list[Flip]  # the broken ones first
    before: Share  # by custom EX, on the questions judged in both runs
    after: Share
    left_out: int
    p: float  # allowing for the other pairs
    among: int = 1
    is_opaque: bool = False
    lacks_files: bool = False
    undecided: tuple[int, int] = (0, 0)  # how many of the compared answers wait for review, before and after
    has_export: bool = False  # and so no settings to compare
    changed_golds: int = 0
    flattered_before: Sequence[Words] = ()  # why the score is flattered, if it is
    flattered_after: Sequence[Words] = ()

    @property
    def name(self) -> str:
        return self.old_model if self.old_model == self.new_model else f"{self.old_model} → {self.new_model}"

    @property
    def fixed(self) -> int:
        return sum(flip.fixed for flip in self.flips)

    @property
    def broken(self) -> int:
        return len(self.flips) - self.fixed


def paired_models(before: State, after: State) -> list[tuple[str, str]]:
    """Pairs models by name, or with each other when each run has one. Empty when the user has to choose.

    A column's name holds its variant only in a run that has several, so `m` is also paired with the one column that
    has its model, context and prompt, such as `m + team`.
    """
    partners = {name: _partner(column, before, after) for name, column in before.columns.items()}
    if by_name := [(model, partner) for model, partner in partners.items() if partner]:
        return by_name
    return list(zip(before.models, after.models, strict=False)) if len(before.runs) == len(after.runs) == 1 else []


def _partner(column: Column, before: State, after: State) -> str | None:
    alike = _of_same_model(column, after)
    # Where a run has a model both with tools and without, the plain name is the one without.
    if any(len({one.explores for one in side}) > 1 for side in (_of_same_model(column, before), alike)):
        alike = [one for one in alike if one.explores == column.explores]
        if column.name in {one.name for one in alike}:
            return column.name
    elif column.name in after.columns:
        return column.name
    if all(state.has_variants for state in (before, after) if isinstance(state, ExportedState)):
        alike = [one for one in alike if (one.prompt, one.context) == (column.prompt, column.context)]
    if not has_export(before, after):  # an export does not record how an agent got its semantic models
        alike = [one for one in alike if one.split == column.split]
    return alike[0].name if len(alike) == 1 else None


def _of_same_model(column: Column, state: State) -> list[Column]:
    return [one for one in state.plan.columns if (one.profile.name, one.repeat) == (column.profile.name, column.repeat)]


def unclear_pairs(before: State, after: State, models: Sequence[str]) -> Iterator[Words]:
    """Says why each of these columns has no partner, where the second run does have its model."""
    for model in models:
        if alike := _of_same_model(before.columns[model], after):
            yield msg(
                "No one of {columns} is known to have the context and prompt that {model} had.",
                columns=listed([one.name for one in alike], 20),
                model=model,
            )


def changed_golds(before: State, after: State) -> list[str]:
    """Returns the ids of the shared questions whose golds differ."""
    exported = has_export(before, after)
    cases = ((old.case, new.case) for old, new in same_questions(before, after))
    return [new.id for old, new in cases if golds_differ(old, new, exported=exported)]


def required_pairs(before: State, after: State) -> list[tuple[str, str]]:
    """Returns `paired_models`, or raises where there is no screen on which to choose."""
    if pairs := paired_models(before, after):
        return pairs
    first, second = (listed(state.models, 20) for state in (before, after))
    text = msg("No model is in both runs: the first has {first}, and the second {second}.", first=first, second=second)
    unclear = joined(" ", unclear_pairs(before, after, before.models))
    raise SqlJuryError(unclear or text, msg("Choose one from each with --pair OLD NEW."))


def compare_runs(before: State, after: State, pairs: Sequence[tuple[str, str]]) -> list[RunComparison]:
    for pair in pairs:
        for which, state, model in zip(
            (msg("the first run"), msg("the second run")), (before, after), pair, strict=True
        ):
            if model not in state.models:
                raise SqlJuryError(
                    msg("{Run} has no model {model}.", run=which, model=model),
                    msg("It has {models}.", models=listed(state.models, 20)),
                )
    found = [_compare(before, after, *pair) for pair in pairs]
    adjusted = holm([compared.p for compared in found])
    old, new = flattery(before), flattery(after)
    return [
        one._replace(
            p=p,
            among=len(found),
            flattered_before=old.get(one.old_model, ()),
            flattered_after=new.get(one.new_model, ()),
        )
        for one, p in zip(found, adjusted, strict=True)
    ]


def same_questions(before: State, after: State) -> list[tuple[GridRow, GridRow]]:
    # An imported case's id is only its position. A reworded question keeps its gold, and a mended gold its question.
    return [
        (old, new)
        for old, new in shared_rows(before, after)
        if old.case.question == new.case.question or set(old.case.golds) & set(new.case.golds)
    ]


def _compare(before: State, after: State, old_model: str, new_model: str) -> RunComparison:
    verdicts = ((old, new, old.passed(old_model), new.passed(new_model)) for old, new in same_questions(before, after))
    judged = [(old, new, was, now) for old, new, was, now in verdicts if was is not None and now is not None]
    flips, common = [Flip(old, new, now) for old, new, was, now in judged if was != now], len(judged)
    fixed = sum(flip.fixed for flip in flips)
    return RunComparison(
        old_model,
        new_model,
        changes(before, after, old_model, new_model),
        sorted(flips, key=lambda flip: flip.fixed),
        Share(sum(was for _, _, was, _ in judged), common),
        Share(sum(now for _, _, _, now in judged), common),
        len(before.rows.keys() | after.rows.keys()) - common,
        paired_p(fixed, len(flips) - fixed),
        undecided=(
            sum(old.is_undecided(old_model) for old, *_ in judged),
            sum(new.is_undecided(new_model) for _, new, *_ in judged),
        ),
        has_export=has_export(before, after),
        changed_golds=len(changed_golds(before, after)),
        is_opaque=is_opaque(after, new_model),
        lacks_files=lacks_files(before, old_model) or lacks_files(after, new_model),
    )


def overview(before: State, after: State, found: list[RunComparison]) -> tuple[Table, list[Note]]:
    """Returns a table with a row for each pair of models, and a note on any models that have no partner."""
    head: list[Words] = [msg("model"), msg("before"), msg("after"), msg("fixed"), msg("broken"), msg("conclusion")]
    table = Table(head, list(map(_overview_row, found)), ends_in_words=True)
    old, new = {one.old_model for one in found}, {one.new_model for one in found}
    others = [model for model in before.models if model not in old] + [m for m in after.models if m not in new]
    text = msg("Not compared: {models}.", models=listed(list(dict.fromkeys(others)), 20))
    return table, [Note(text, "warning")] if others else []


def _overview_row(compared: RunComparison) -> list[Figure]:
    if not compared.before.of:
        result, tone = msg("not judged"), "warning"
    elif not compared.flips:
        result, tone = msg("the same"), "faint"
    elif compared.p >= LEVEL:
        result, tone = msg("could be chance"), ""
    elif compared.fixed > compared.broken and compared.flattered_after:
        result, tone = msg("better, but flattered"), "warning"
    elif compared.fixed > compared.broken:
        result, tone = msg("really better"), "good"
    else:
        result, tone = msg("really worse"), "bad"
    scores = [Figure(compared.before.as_percent), Figure(compared.after.as_percent)]
    flips = [count(compared.fixed, tone="good"), count(compared.broken, tone="bad")]
    return [Figure(compared.name), *scores, *flips, Figure(result, tone=tone)]


def findings(compared: RunComparison, *, details: bool = True) -> Iterator[Note]:
    """Yields the comparison in words, the result first. Without `details`, it quotes no prompt, path or URL."""
    yield _result(compared)
    old, new = compared.flattered_before, compared.flattered_after
    for one in new:
        text = msg("In both runs: {remark}", remark=one) if one in old else msg("After: {remark}", remark=one)
        yield Note(text, "warning")
    yield from (Note(msg("Before: {remark}", remark=said), "warning") for said in old if said not in new)
    if any(compared.undecided):
        before, after = compared.undecided
        text = msg(
            "Waiting for review, and not counted as passes: {before} before, {after} after.", before=before, after=after
        )
        yield Note(text, "review")
    if compared.left_out:
        text = plural(
            compared.left_out,
            "Left out: {count} question not judged in both runs.",
            "Left out: {count} questions not judged in both runs.",
        )
        yield Note(text, "faint")
    if len(compared.changes) > 1:
        text = msg(
            "Warning: {number} things changed ({things}), so the result cannot be put down to any one of them.",
            number=len(compared.changes),
            things=listed(list(map(topic_label, compared.changes)), 9),
        )
        yield Note(text, "warning")
    elif not (compared.changes or compared.has_export):
        yield Note(_no_change(compared))
    for topic, said in compared.changes.items():
        quoted = joined(SEMICOLON, said) if details or topic in _QUOTE_NOTHING else ""
        yield Note(joined(" · ", [msg("Changed {topic}", topic=topic_label(topic)), quoted]))
    if compared.has_export:
        yield Note(msg("An export records no settings, so only questions and judges were compared."), "faint")
    if compared.flips:
        yield Note(method(compared.p, compared.among), "faint")


def _no_change(compared: RunComparison) -> Words:
    if compared.lacks_files:
        return msg(
            "The model's files may have changed: one of the runs did not record them. The settings are the same."
        )
    if not compared.flips:
        return msg("No setting changed.")
    if compared.is_opaque:
        return msg(
            "The recorded settings are the same. Either the model varies, or something that it uses has changed."
        )
    return msg("No setting changed. What differs is the model's own variation.")


def _result(compared: RunComparison) -> Note:
    before, after = compared.before, compared.after
    if not before.of:
        return Note(msg("No question was judged in both runs."), "warning")
    change = f"{before.as_percent} → {after.as_percent}"
    scores = plural(before.of, "{change} on {count} question", "{change} on {count} questions", change=change)
    if not compared.flips and compared.changed_golds:
        same = plural(
            compared.changed_golds,
            "{scores}: every verdict is the same, but {count} gold changed.",
            "{scores}: every verdict is the same, but {count} golds changed.",
            scores=scores,
        )
        return Note(same, "warning")
    if not compared.flips:
        return Note(msg("{scores}: every verdict is the same.", scores=scores), "strong")
    if compared.p >= LEVEL:
        verdict, tone = msg("That could be chance."), "strong"
    elif after.passes < before.passes:
        verdict, tone = msg("It is really worse."), "bad"
    elif compared.flattered_after:
        verdict, tone = msg("It is better, but the score is flattered."), "warning"
    else:
        verdict, tone = msg("It is really better."), "good"
    counts = {"fixed": f"{compared.fixed:,}", "broken": f"{compared.broken:,}"}
    return Note(
        msg("{scores}: {fixed} fixed, {broken} broken. {verdict}", scores=scores, verdict=verdict, **counts), tone
    )


class View(NamedTuple):
    comparison: Comparison
    left: str
    right: str


def view(before: Session, after: Session, compared: RunComparison, flip: Flip, *, gold: bool, rows: bool) -> View:
    """The two answers or, with `gold`, the one that failed beside its gold."""
    old = before.comparison(flip.before, compared.old_model, rows=rows)
    new = after.comparison(flip.after, compared.new_model, rows=rows)
    if gold:
        return View(old, tr("gold"), tr("before")) if flip.fixed else View(new, tr("gold"), tr("after"))
    # The earlier answer must not be run again on the later run's data.
    return View(replace(new, left=old.right, pairings=(), diagnosis=None, may_connect=False), tr("before"), tr("after"))
