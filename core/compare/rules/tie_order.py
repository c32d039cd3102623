"""Another order among rows that tie on all the gold's sort keys."""

from dataclasses import replace

from sqljury.core.compare.reading import Use
from sqljury.core.compare.rows.frame import Frame
from sqljury.core.compare.rows.ties import ties_of
from sqljury.core.compare.rule import MatchContext, Rule


class TieOrder(Rule):
    name = "tie_order"

    def widen(self, frame: Frame, context: MatchContext) -> Frame | None:
        if frame.places is None or not (ties := context.gold.derived(ties_of)):
            return None
        places = ties.groups[: len(context.gold)]
        if places[-1] == len(places) - 1:
            return None  # no two rows tie
        use = Use(self.name, "rows that tie on the gold's sort keys", "are in another order")
        return replace(frame, places=places, uses=(*frame.uses, use))


RULE = TieOrder()
