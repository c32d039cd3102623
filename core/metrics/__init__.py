"""The published metrics, one to a module, and the scoring of an answer by those that need no timing."""

from collections.abc import Sequence

from sqljury.core.domain.database import Schema
from sqljury.core.domain.gold import Gold, queries_in
from sqljury.core.domain.verdict import Verdict
from sqljury.core.messages import Words, msg
from sqljury.core.metrics import bird_ex, em, soft_f1, spider2_ex, spider_ex
from sqljury.core.metrics.scoring import Run, Scoring

_METRICS = {"em": em, "spider_ex": spider_ex, "spider2_ex": spider2_ex, "bird_ex": bird_ex, "soft_f1": soft_f1}


def score(
    names: Sequence[str],
    golds: Sequence[Gold],
    answer: str | None,
    verdict: Verdict,
    run: Run,
    schema: Schema,
    ordered: bool | None = None,
) -> tuple[dict[str, float | None], tuple[Words, ...]]:
    scores: dict[str, float | None] = {}
    notes = []
    for name in filter(_METRICS.__contains__, names):
        if name == "em" and golds and not queries_in(golds):
            scores[name] = None
            continue
        if not verdict.outcome.judged or not answer:
            scores[name] = 0 if verdict.outcome.judged else None
            continue
        metric = _METRICS[name]
        trials = [Scoring(gold, answer, verdict, run, schema, ordered) for gold in golds]
        values: list[float] = [metric.score(scoring) for scoring in trials]
        scores[name] = best = max(values)
        if best == 1 and not verdict.custom_ex:
            why = metric.why_it_passes(trials[values.index(1)])
            notes.append(msg("{metric} is {score}: {why}", metric=name, score=1, why=why))
        elif best != 1 and verdict.custom_ex:
            why = metric.why_it_fails(trials[verdict.gold])
            notes.append(msg("{metric} is {score}: {why}", metric=name, score=f"{min(best, 0.99):.2g}", why=why))
    return scores, tuple(notes)
