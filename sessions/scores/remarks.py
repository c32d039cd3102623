"""What a reader must know beside a score. The grid, the scores, the summary, the reports and Python show each."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

from sqljury.core.domain.learnt import is_learnt_from
from sqljury.core.domain.suite import Case
from sqljury.core.messages import SEMICOLON, Words, joined, listed, msg, plural
from sqljury.sessions.scores.tally import Measure, Tally, scored_rows
from sqljury.sessions.state import GridRow, State

_MOST_NAMED = 12


class Remark(NamedTuple):
    sentences: list[Words]
    # For a line of the grid's header: a few words, and a short figure under each model that it concerns.
    label: Words
    figures: Mapping[str, str]


def remarks_on(state: State, measure: Measure = Measure.CUSTOM_EX) -> list[Remark]:
    return [remark for source in _SOURCES for remark in source(state, measure)]


def own_golds(state: State) -> dict[str, int]:
    """Returns, for each column, how many questions have a gold that is its model's SQL."""
    rows = (row for row in scored_rows(state) if row.case.drafted_by or row.case.added_from or row.before is not None)
    found = Counter(frozenset(state.gold_authors(row)) - {""} for row in rows)
    return {
        name: sum(count for authors, count in found.items() if authors & {column.profile.name, column.profile.model})
        for name, column in state.columns.items()
    }


def _own_golds(state: State, _: Measure) -> Iterator[Remark]:
    if not (counts := {model: count for model, count in own_golds(state).items() if count}):
        return
    by_model = {state.columns[name].profile.name: count for name, count in counts.items()}
    sentences = [_own_golds_sentence(model, count, len(scored_rows(state))) for model, count in by_model.items()]
    yield Remark(sentences, msg("golds that are its own SQL"), {m: f"{count:,}" for m, count in counts.items()})


def _own_golds_sentence(model: str, count: int, total: int) -> Words:
    return plural(
        count,
        "{model}: {count} of {total} golds is this model's SQL, which favours it.",
        "{model}: {count} of {total} golds are this model's SQL, which favours it.",
        model=model,
        total=f"{total:,}",
    )


def flattery(state: State) -> dict[str, list[Words]]:
    """Returns, for each column whose score is flattered, the sentences that say why."""
    rows, own = scored_rows(state), own_golds(state)
    found: dict[str, list[Words]] = {}
    for name, column in state.columns.items():
        # An export names a context without holding it.
        context = state.plan.contexts.get(column.context, state.plan.suite.context)
        said = [_own_golds_sentence(column.profile.name, own[name], len(rows))] if own[name] else []
        if learnt := [row.case.id for row in rows if is_learnt_from(context, row.original)]:
            said.append(_learnt_sentence(column.context, learnt, len(rows)))
        if said:
            found[name] = said
    return found


def tallies_before_edits(state: State) -> dict[str, Tally]:
    """Returns each model's tally by the golds and rules of the run. It is empty unless they have been edited."""
    before = state.before_edits()
    rows = scored_rows(before) if before else []
    return {model: Tally(rows, model) for model in state.models} if before else {}


def edits_since_run(state: State) -> list[Words]:
    """Returns how what judges the answers now differs from the run's, so that an undone edit is not among them."""
    found: list[Words] = [msg("rule {rule} off", rule=rule) for rule in sorted(state.run_rules - state.rules)]
    found += [msg("rule {rule} on", rule=rule) for rule in sorted(state.rules - state.run_rules)]
    cases: dict[Words, list[str]] = {}
    for row in state.rows.values():
        for kind in _edits_of(state, row) if row.case is not row.original else ():
            cases.setdefault(kind, []).append(row.case.id)
    return found + [msg("{edit} ({cases})", edit=kind, cases=listed(ids, _MOST_NAMED)) for kind, ids in cases.items()]


def _edits_of(state: State, row: GridRow) -> Iterator[Words]:
    for turn in map(row.at, range(1 + len(row.case.then))):
        old, new = turn.original, turn.case
        if old.golds != new.golds:
            yield from dict.fromkeys(_gold_edits(old, new, state.gold_authors(turn)))
        if old.ordered != new.ordered:
            yield msg("row order no longer counts") if new.ordered is False else msg("whether row order counts changed")
    old, new = row.original, row.case
    if (old.rules_off, old.rules_on) != (new.rules_off, new.rules_on):
        then, now = state.rules_for(old), state.rules_for(new)
        yield from (msg("rule {rule} off", rule=rule) for rule in sorted(then - now))
        yield from (msg("rule {rule} on", rule=rule) for rule in sorted(now - then))
    if old.question != new.question:
        yield msg("question reworded")


def _gold_edits(old: Case, new: Case, authors: list[str]) -> Iterator[Words]:
    added = [author for gold, author in zip(new.golds, authors, strict=True) if gold not in old.golds]
    keeps_all = all(gold in new.golds for gold in old.golds)
    for author in added:
        if keeps_all:
            yield msg("{model}'s answer added as a gold", model=author) if author else msg("gold added")
        else:
            yield msg("{model}'s answer adopted as the gold", model=author) if author else msg("gold edited")
    if not added:
        yield msg("gold edited") if keeps_all else msg("gold removed")


def _edited(state: State, measure: Measure) -> Iterator[Remark]:
    if not (before := tallies_before_edits(state)):
        return
    rows, sentences = scored_rows(state), list[Words]()
    sentences.append(msg("Edited after the run: {edits}.", edits=joined(SEMICOLON, edits_since_run(state))))
    for model, then in before.items():
        now = Tally(rows, model)
        sentences.append(
            msg(
                "{model}, before → after the edits: custom EX {custom}, EX {strict}.",
                model=model,
                custom=_change(then, now, Measure.CUSTOM_EX),
                strict=_change(then, now, Measure.EX),
            )
        )
    shown = Measure.EX if measure is Measure.EX else Measure.CUSTOM_EX
    label = msg("EX before edits") if shown is Measure.EX else msg("custom EX before edits")
    yield Remark(sentences, label, {model: then.share(shown).as_whole_percent for model, then in before.items()})


def _change(then: Tally, now: Tally, measure: Measure) -> str:
    shares = then.share(measure), now.share(measure)
    # Over other questions, two percentages alone would mislead.
    return " → ".join(s.as_percent if then.judged == now.judged else f"{s.as_percent} ({s.as_count})" for s in shares)


def _learnt(state: State, measure: Measure) -> Iterator[Remark]:
    """Says which questions each context was learnt from, and gives the score on the others."""
    named = {column.context: column for column in state.plan.columns}
    contexts = {name: state.plan.suite_for(column).context for name, column in named.items()}
    shown = Measure.EX if measure is Measure.EX else Measure.CUSTOM_EX
    sentences, figures = list[Words](), dict[str, str]()
    for name, context in contexts.items():
        if not context.learnt_from:
            continue
        rows = scored_rows(state)
        others = [row for row in rows if not is_learnt_from(context, row.original)]
        kept = set(others)
        sentences.append(_learnt_sentence(name, [row.case.id for row in rows if row not in kept], len(rows)))
        for model in (column.name for column in state.plan.columns if column.context == name and len(kept) < len(rows)):
            share = Tally(others, model).share(shown)
            figures[model] = share.as_whole_percent
            text = msg(
                "{model}, on the other questions: {score}.", model=model, score=f"{share.as_percent} ({share.as_count})"
            )
            sentences += [text] if share.of else []
    if sentences:
        yield Remark(sentences, msg("on questions not learnt from"), figures)


def _learnt_sentence(name: str, learnt: list[str], total: int) -> Words:
    context = msg("the context {name}", name=name) if name else msg("the context")
    if not learnt:
        return msg("{Context} was learnt from other questions than these.", context=context)
    if len(learnt) == total:
        return msg("{Context} was learnt from all of these questions, which flatters the score.", context=context)
    return msg(
        "{Context} was learnt from {count} of these {total} questions, which flatters the score: {cases}.",
        context=context,
        count=f"{len(learnt):,}",
        total=f"{total:,}",
        cases=listed(learnt, _MOST_NAMED),
    )


_SOURCES: tuple[Callable[[State, Measure], Iterable[Remark]], ...] = (_own_golds, _edited, _learnt)
