"""Holds a run to --max-cost, between questions and between the calls of one conversation."""

from collections import deque
from collections.abc import Sequence

from sqljury.core.domain.model import Column, Exchange, Fault, FaultKind, ModelKind, Reply, Request
from sqljury.core.domain.record import digest_of
from sqljury.core.messages import Words, msg
from sqljury.core.option_names import option
from sqljury.core.tasks.task import Ask


class Budget:
    def __init__(self, most: float | None, spent: float) -> None:
        self._most, self._spent = most, spent
        self._uncounted = ""  # a column whose replies come without a cost

    @property
    def why_stop(self) -> Words:
        """Empty while another call may be made."""
        if self._most is None:
            return ""
        limit = option("--max-cost")
        if model := self._uncounted:
            return msg(
                "Stopped, since {model} reports no tokens and {limit} cannot count its cost.", model=model, limit=limit
            )
        if self._spent >= self._most:
            cost = f"{self._most:g}"
            return msg("Stopped, since {limit} is ${cost}. Calls under way were finished.", limit=limit, cost=cost)
        return ""

    def holding(self, source: Ask, column: Column, paid_for: Sequence[Exchange]) -> Ask:
        """Asks within the budget. `paid_for` is a conversation that it once stopped, whose replies are used again."""
        earlier = deque(exchange for exchange in paid_for if not exchange.reply.fault)
        is_paid = column.profile.kind is ModelKind.LITELLM and column.profile.prices != (0, 0)

        async def ask(request: Request) -> Reply:
            if earlier and digest_of(earlier[0].request) == digest_of(request):
                return earlier.popleft().reply
            if why := self.why_stop:
                return Reply(fault=Fault(FaultKind.QUOTA, why, over_budget=True))
            reply = await source(request)
            self._spent += reply.usage.cost or 0
            if is_paid and not reply.fault and reply.usage.cost is None:
                self._uncounted = column.name
            return reply

        return ask
