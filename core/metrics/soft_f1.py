"""BIRD's soft F1: the share of cells found, with distinct rows paired by position."""

from sqljury.core.messages import Words, msg
from sqljury.core.metrics import bird_ex
from sqljury.core.metrics.scoring import Scoring


def score(scoring: Scoring) -> float:
    if (rows := scoring.rows()) is None:
        return 0.0
    gold, answer = (list(dict.fromkeys(side)) for side in rows)
    if not gold and not answer:
        return 1.0
    found, invented, missed = 0.0, float(max(0, len(answer) - len(gold))), float(max(0, len(gold) - len(answer)))
    for gold_row, answer_row in zip(gold, answer, strict=False):
        hits = sum(cell in gold_row for cell in answer_row)
        found += hits / len(gold_row)
        invented += (len(answer_row) - hits) / len(gold_row)
        missed += sum(cell not in answer_row for cell in gold_row) / len(gold_row)
    return 2 * found / (2 * found + invented + missed)


def why_it_passes(scoring: Scoring) -> Words:
    if bird_ex.score(scoring):
        return bird_ex.why_it_passes(scoring)
    return msg("it looks for each cell anywhere in its row")


def why_it_fails(scoring: Scoring) -> Words:
    gold, answer = ({frozenset(row) for row in side} for side in scoring.rows() or ([], []))
    if gold == answer:
        return msg("it pairs rows by position, even where order does not count")
    return scoring.lacks_rules("column_order", "tie_order", "duplicate_rows")
