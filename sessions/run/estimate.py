"""Estimates the calls and the cost of a run before it starts, for `--dry-run` and the screens."""

from collections.abc import Iterable
from typing import NamedTuple

from sqljury.core.domain.model import Profile, Request
from sqljury.core.messages import Words, msg
from sqljury.core.models.caller import Caller
from sqljury.core.models.window import rough_tokens
from sqljury.sessions.run.start import PreparedRun

REPLY_TOKENS = 200
# What a model that explores is taken to use on a question.
USUAL_ROUNDS = 3
RESULT_TOKENS = 1000  # in each round


class Estimate(NamedTuple):
    calls: int  # for an agent, only the first of each conversation
    tokens: int  # going in
    cost: float | None  # in US dollars; None if a model that will be asked has no known prices
    reused: int = 0  # answers that need no call

    @property
    def cost_in_words(self) -> Words:
        return msg("cost unknown") if self.cost is None else msg("about ${dollars}", dollars=f"{self.cost:.4f}")


class RunEstimate(NamedTuple):
    total: Estimate
    columns: dict[str, Estimate]  # by name, without files of predictions


async def estimate_run(prepared: PreparedRun) -> RunEstimate:
    """Counts only what will be asked, apart from the smoke gate. Nothing is sent."""
    columns, cases = {}, prepared.plan.suite.cases
    for column, to_ask in prepared.to_ask():
        # Each follow-up sends the prompt again. The replies before it are not known yet.
        requests = (one for case in to_ask for one in [prepared.task.request(case, column)] * (1 + len(case.then)))
        rounds = min(USUAL_ROUNDS, prepared.plan.suite.max_rounds) if column.explores else 0
        found = await estimate_calls(column.profile, requests, prepared.caller, rounds)
        columns[column.name] = found._replace(reused=len(cases) - len(to_ask))
    each = columns.values()
    cost = None if any(one.cost is None for one in each) else sum(one.cost or 0.0 for one in each)
    calls, tokens = sum(one.calls for one in each), sum(one.tokens for one in each)
    return RunEstimate(Estimate(calls, tokens, cost, sum(one.reused for one in each)), columns)


async def estimate_calls(
    profile: Profile, requests: Iterable[Request], caller: Caller | None, rounds: int = 0
) -> Estimate:
    """Each round of tool calls adds a call, which holds the whole conversation so far."""
    if not (sizes := list(map(rough_tokens, requests))):  # one at a time, since each may hold a large schema
        return Estimate(0, 0, 0.0)
    calls, growth = len(sizes) * (rounds + 1), sum(range(rounds + 1)) * (REPLY_TOKENS + RESULT_TOKENS)
    tokens = sum(size * (rounds + 1) + growth for size in sizes)
    prices = await caller.prices(profile) if caller else profile.prices
    cost = (tokens * prices[0] + calls * REPLY_TOKENS * prices[1]) / 1e6 if prices else None
    return Estimate(calls, tokens, cost)
