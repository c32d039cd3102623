"""What a context, a prompt or exploring changed, apart from the model.

The question is the unit of every test. Models and repeats tend to fail on the same questions, so counting each of
their answers as evidence of its own would make chance look like an effect.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sqljury.core.domain.model import OWN, Column, ModelKind
from sqljury.core.messages import Words, msg, plural
from sqljury.sessions.scores.blocks import Block, Figure, Heading, Note, Table, Terms, count
from sqljury.sessions.scores.breakdowns import awaiting_review
from sqljury.sessions.scores.chance import LEVEL, Share, holm, p_text, paired_p
from sqljury.sessions.scores.tally import Scores
from sqljury.sessions.state import GridRow

_Twins = Sequence[tuple[Column, Column]]  # each a model's column before the change, and its column after


class Effect(NamedTuple):
    twins: _Twins
    before: Share  # of the answers that were judged on both sides
    after: Share
    fixed: int  # questions that more answers pass than before
    broken: int
    p: float  # allowing for the other comparisons
    only_after_edits: bool = False  # whether it is real only since golds or rules were edited

    @property
    def is_real(self) -> bool:
        return self.p < LEVEL


class Contrast(NamedTuple):
    """Two variants that differ only in the context, only in the prompt, or only in whether the model explores."""

    old: str
    new: str
    by_model: dict[str, Effect]
    pooled: Effect


def contrasts(scores: Scores) -> list[Contrast]:
    """Holds each context against the first under the same prompt, each prompt likewise, and tools against none."""
    found = _tested(scores)
    if not found or not (state := scores.state.before_edits()):
        return found
    before = {
        tuple(column.name for twin in effect.twins for column in twin): effect
        for contrast in _tested(Scores(state, scores.measure))
        for effect in (*contrast.by_model.values(), contrast.pooled)
    }

    def marked(now: Effect) -> Effect:
        then = before.get(tuple(column.name for twin in now.twins for column in twin))
        held = then and then.is_real and (then.fixed > then.broken) == (now.fixed > now.broken)
        return now._replace(only_after_edits=now.is_real and not held)

    return [c._replace(by_model={m: marked(e) for m, e in c.by_model.items()}, pooled=marked(c.pooled)) for c in found]


def _tested(scores: Scores) -> list[Contrast]:
    plan, found = scores.state.plan, []
    if not plan.is_varied:
        return []
    asked = [column for column in plan.columns if column.profile.kind is not ModelKind.PREDICTIONS]
    at = {(column.profile.name, column.repeat, column.variant): column for column in asked}
    groups: dict[tuple[str, str], dict[str, list[tuple[Column, Column]]]] = {}
    first, names = asked[0], _names(asked)
    for new in asked:
        own = new.variant
        for base in (
            own._replace(context=first.context),
            own._replace(prompt=first.prompt),
            own._replace(explores=False),
        ):
            if (old := at.get((new.profile.name, new.repeat, base), new)) is not new:
                model = f"{new.profile.name} split" if new.split and not first.split else new.profile.name
                groups.setdefault((names[old.name], names[new.name]), {}).setdefault(model, []).append((old, new))
    for (old_name, new_name), models in groups.items():
        pooled = _effect(scores, [twin for twins in models.values() for twin in twins])
        by_model = {model: _effect(scores, twins) for model, twins in models.items()}
        if pooled.before.of:
            found.append(Contrast(old_name, new_name, {m: e for m, e in by_model.items() if e.before.of}, pooled))
    return _allowing_for_each_other(found)


def _names(columns: Sequence[Column]) -> dict[str, str]:
    """Each column's context, prompt and tools, as far as they vary."""
    varied = [part for part in ("context", "prompt", "tools") if len({getattr(c.variant, part) for c in columns}) > 1]
    return {column.name: " + ".join(getattr(column.variant, part) or OWN for part in varied) for column in columns}


def _effect(scores: Scores, twins: _Twins) -> Effect:
    gains, judged, before, after = Counter[GridRow](), 0, 0, 0
    for old, new in ((scores.results(old.name), scores.results(new.name)) for old, new in twins):
        both = old.judged & new.judged
        gains.update(new.passed & both)
        gains.subtract(old.passed & both)
        judged, before, after = judged + len(both), before + len(old.passed & both), after + len(new.passed & both)
    fixed, broken = sum(gain > 0 for gain in gains.values()), sum(gain < 0 for gain in gains.values())
    return Effect(twins, Share(before, judged), Share(after, judged), fixed, broken, paired_p(fixed, broken))


def _allowing_for_each_other(found: list[Contrast]) -> list[Contrast]:
    """Raises the pooled p-values for one another, and those of single models for one another."""
    pooled = iter(holm([contrast.pooled.p for contrast in found]))
    single = iter(holm([effect.p for contrast in found for effect in contrast.by_model.values()]))
    return [
        contrast._replace(
            by_model={model: effect._replace(p=next(single)) for model, effect in contrast.by_model.items()},
            pooled=contrast.pooled._replace(p=next(pooled)),
        )
        for contrast in found
    ]


def variant_headlines(found: Sequence[Contrast]) -> Iterator[Note]:
    return (Note(_headline(contrast)) for contrast in found)


def _headline(contrast: Contrast) -> Words:
    effect, names = contrast.pooled, {"new": contrast.new, "old": contrast.old}
    if not effect.fixed and not effect.broken:
        return msg("{new} fixes no question and breaks none, against {old}.", **names)
    counts = plural(
        effect.fixed,
        "it fixes {count} question and breaks {broken}",
        "it fixes {count} questions and breaks {broken}",
        broken=f"{effect.broken:,}",
    )
    if len(contrast.by_model) > 1:
        counts = msg("over {models} models, {counts}", models=len(contrast.by_model), counts=counts)
    if effect.only_after_edits:
        counts = msg("{counts}, but only after the edits to golds or rules", counts=counts)
    if not effect.is_real:
        return msg("What {new} changes from {old} could be chance: {counts}.", counts=counts, **names)
    if effect.fixed > effect.broken:
        return msg("{new} is better than {old}: {counts}.", counts=counts, **names)
    return msg("{new} is worse than {old}: {counts}.", counts=counts, **names)


def variants_page(scores: Scores) -> Iterator[Block]:
    if not (found := contrasts(scores)):
        yield Note(msg("It takes a model that was judged on the same questions in two variants."))
        return
    yield from (note._replace(tone="strong") for note in variant_headlines(found))
    yield from awaiting_review(scores)
    yield from variant_tables(scores, found)
    yield Heading(msg("How it is tested"))
    method = msg(
        "Each question counts once, however many models and repeats answered it: as fixed if more of its answers pass"
        " than before, and as broken if fewer do. The test is the exact sign test on those, which for one run is"
        " McNemar's. Each p-value is raised to make up for the number of comparisons (Holm)."
    )
    yield Note(method, "faint")


def variant_tables(scores: Scores, found: Sequence[Contrast]) -> Iterator[Block]:
    head = msg("model"), msg("before"), msg("after"), msg("fixed"), msg("broken"), msg("p-value"), msg("conclusion")
    for contrast in found:
        rows = [_row(scores, model, effect) for model, effect in contrast.by_model.items()]
        if len(rows) > 1:
            rows.append(_row(scores, msg("all models"), contrast.pooled))
        yield Heading(f"{contrast.old} → {contrast.new}")
        yield Table(list(head), rows, ends_in_words=True)


def _row(scores: Scores, name: Words, effect: Effect) -> list[Figure]:
    shown: Terms = tuple(("model", column.name) for twin in effect.twins for column in twin)

    def flipped(number: int, passing: Column, failing: Column, tone: str) -> Figure:
        exact = (f"passes{scores.measure.value}", passing.name), (f"fails{scores.measure.value}", failing.name)
        # No filter says "more of these pass than of those".
        return count(number, *((*shown, *exact) if len(effect.twins) == 1 else ()), tone=tone)

    old, new = effect.twins[0]
    if not effect.is_real:
        verdict = Figure(msg("could be chance"))
    elif effect.only_after_edits:
        verdict = Figure(msg("only after edits"), tone="warning")
    elif effect.fixed > effect.broken:
        verdict = Figure(msg("a real gain"), tone="good")
    else:
        verdict = Figure(msg("a real loss"), tone="bad")
    return [
        Figure(name, shown),
        Figure(effect.before.as_percent),
        Figure(effect.after.as_percent, tone="strong"),
        flipped(effect.fixed, new, old, "good"),
        flipped(effect.broken, old, new, "bad"),
        Figure(p_text(effect.p), tone="faint"),
        verdict,
    ]
