"""One plain record for each case and model, which the exports share."""

from collections.abc import Iterator
from typing import Any

from sqljury.core.domain.answer import Answer
from sqljury.sessions.doubts import gold_doubt
from sqljury.sessions.state import Row, State


def lines(state: State) -> Iterator[dict[str, Any]]:
    for row in state.rows.values():
        doubt = gold_doubt(state, row)
        for model in state.models:
            yield _line(row, model, doubt)


def _line(row: Row, model: str, doubt: str) -> dict[str, Any]:
    case, answer = row.case, row.answers.get(model) or Answer()
    verdict, review, diagnosis = row.verdicts.get(model), row.reviews.get(model), row.diagnoses.get(model)
    judged = verdict if verdict and verdict.outcome.judged else None
    repair, witness = (diagnosis.repair, diagnosis.witness) if diagnosis else (None, None)
    return {
        "case": case.id,
        "model": model,
        "question": case.question,
        "difficulty": case.difficulty,
        "original_difficulty": row.original.difficulty,
        "type": case.type,
        "tags": case.tags,
        "outcome": verdict.outcome.value if verdict else "pending",
        "ex": judged and judged.ex,
        "custom_ex": judged and judged.custom_ex,
        "reviewed": row.reviewed_pass(model),
        "note": review.note if review else "",
        "rules": verdict.rules if verdict else (),
        "reason": verdict.reason if verdict else "",
        "refusals": verdict.refusals if verdict else (),
        "flags": verdict.flags if verdict else (),
        "gold_doubt": doubt,
        "metrics": verdict.metrics if verdict else {},
        "metric_notes": verdict.metric_notes if verdict else (),
        "diagnosis": diagnosis.sentence if diagnosis else "",
        "causes": diagnosis.causes if diagnosis else (),
        "repair": repair and {"edits": repair.edits, "sql": repair.sql},
        "witness": witness and {"sentence": witness.sentence, "sql": witness.sql},
        "gold": case.golds[verdict.gold if verdict else 0] if case.golds else None,
        "sql": answer.sql,
        "input_tokens": answer.usage.input_tokens,
        "output_tokens": answer.usage.output_tokens,
        "cost": answer.usage.cost,
        "seconds": answer.usage.seconds,
    }
