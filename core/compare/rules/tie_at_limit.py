"""Another choice among the tied rows that the gold's LIMIT cuts through, or all of them."""

from dataclasses import replace

from sqljury.core.compare.column_pair import RuleUse, named
from sqljury.core.compare.expected_rows import ExpectedRows
from sqljury.core.compare.rows.ties import Ties, cut_tie
from sqljury.core.compare.rule import Match, MatchContext, Rule
from sqljury.core.messages import listed, msg
from sqljury.core.sql.origin import ValueKind


class TieAtLimit(Rule):
    name = "tie_at_limit"

    def widen(self, expected: ExpectedRows, context: MatchContext) -> ExpectedRows | None:
        if len(context.answer) < len(context.gold) or not (ties := cut_tie(context.gold)):
            return None
        if len(context.answer) not in (len(context.gold), len(ties.extended)):
            return None
        above, tied = ties.above, len(ties.extended) - ties.above
        places = None if expected.places is None else [*expected.places[:above], *[-1] * tied]
        return replace(
            expected,
            gold=ties.extended,
            places=places,
            required=above,
            uses=(*expected.uses, self._use(ties, context)),
        )

    def _use(self, ties: Ties, context: MatchContext) -> RuleUse:
        tied = f"{len(ties.extended) - ties.above:,}"
        if len(context.answer) == len(ties.extended):
            effect = msg("the gold's LIMIT cuts through {rows} tied rows, and the answer has them all", rows=tied)
        else:
            effect = msg(
                "the gold's LIMIT cuts through {rows} tied rows, and the answer picks others of them", rows=tied
            )
        # Where many rows tie, an answer that ignores the question can land in the tie by chance.
        unread = listed(sorted(context.gold.tables - context.answer.tables))
        refusal = msg("the answer's rows tie at the gold's LIMIT, but it does not read {tables}", tables=unread)
        return RuleUse(self.name, effect, refusal=refusal if unread else "")

    def review(self, match: Match, context: MatchContext) -> RuleUse | None:
        """Refuses a column that is not the gold's: among many tied ids, the maximum that they tie on may be one."""
        if match.expected.gold is context.gold:
            return None
        for position, pair in enumerate(match.column_pairs):
            gold, answer = context.gold.columns[position], pair.answer
            by = context.asked.by(position, answer.position)
            if gold.origin.kind is ValueKind.STORED and by in ("meaning", "values"):
                tables = {column.table for column in gold.stored}
                # A column of another table may be the same key under another name.
                is_other = gold.stored.isdisjoint(answer.stored) and all(one.table in tables for one in answer.stored)
                if is_other or answer.origin.kind in (ValueKind.TOTAL, ValueKind.AVERAGE, ValueKind.RATIO):
                    refusal = msg(
                        "{column} is not the gold's {gold}, though it equals one in the tie",
                        column=named(answer),
                        gold=named(gold),
                    )
                    return RuleUse(self.name, refusal=refusal)
        return None


RULE = TieAtLimit()
