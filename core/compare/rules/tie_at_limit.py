"""Another choice among the tied rows that the gold's LIMIT cuts through, or all of them."""

from dataclasses import replace

from sqljury.core.compare.reading import Use
from sqljury.core.compare.rows.frame import Frame
from sqljury.core.compare.rows.ties import Ties, cut_tie
from sqljury.core.compare.rule import Court, Rule
from sqljury.core.domain.cells import listed


class TieAtLimit(Rule):
    name = "tie_at_limit"

    def widen(self, frame: Frame, court: Court) -> Frame | None:
        if len(court.answer) < len(court.gold) or not (ties := cut_tie(court.gold)):
            return None
        if len(court.answer) not in (len(court.gold), len(ties.extended)):
            return None
        above, tied = ties.above, len(ties.extended) - ties.above
        places = None if frame.places is None else [*frame.places[:above], *[-1] * tied]
        return replace(
            frame,
            gold=ties.extended,
            places=places,
            required=above,
            uses=(*frame.uses, self._use(ties, court)),
        )

    def _use(self, ties: Ties, court: Court) -> Use:
        choice = "has them all" if len(court.answer) == len(ties.extended) else "picks others of them"
        predicate = f"cuts through {len(ties.extended) - ties.above:,} tied rows, and the answer {choice}"
        # Where many rows tie, an answer that ignores the question can land in the tie by chance.
        unread = court.gold.tables - court.answer.tables
        refusal = f"the answer's rows tie at the gold's LIMIT, but it does not read {listed(sorted(unread))}"
        return Use(self.name, "the gold's LIMIT", predicate, refusal if unread else "")


RULE = TieAtLimit()
