"""The rows as sets. Off by default, because it also forgives a join that multiplies rows."""

from dataclasses import replace

from sqljury.core.compare.reading import Use
from sqljury.core.compare.rows.frame import Frame
from sqljury.core.compare.rule import MatchContext, Rule


class DuplicateRows(Rule):
    name = "duplicate_rows"

    def widen(self, frame: Frame, context: MatchContext) -> Frame | None:
        gold = context.gold
        if frame.gold is not gold or len(context.answer) <= len(gold) == len(gold.bag):
            return None
        use = Use(
            self.name,
            "the rows",
            f"are the same but for repeats ({len(context.answer):,} where the gold has {len(gold):,})",
        )
        return replace(frame, as_sets=True, uses=(*frame.uses, use))


RULE = DuplicateRows()
