"""Scores a conversation's choice of tools, SQL, retrieval and answers, and names its first wrong turn."""

from collections.abc import Callable, Iterator
from statistics import fmean
from typing import NamedTuple

from sqljury.core.domain.agent import ANALYST, SCORES, Call, Conversation, Need, Response, Turn
from sqljury.core.domain.outcome import Outcome
from sqljury.core.domain.verdict import Verdict
from sqljury.core.messages import listed
from sqljury.core.tasks.agent.facts import Reading, reading
from sqljury.core.tasks.agent.wording import normalised

JudgeQuery = Callable[[Turn, Call], Verdict]


class _Score(NamedTuple):
    name: str
    value: float
    step: int = 0  # where it went wrong; past the last call, for what was left undone
    why: str = ""
    doubts: tuple[str, ...] = ()


def place(turns: int, turn: int, step: int | None) -> str:
    """How a reason begins. `step` is None for what follows the last call."""
    parts = [f"turn {turn + 1}"] * (turns > 1) + ([] if step is None else [f"step {step + 1}"])
    return f"{', '.join(parts)}: " if parts else ""


def tool_names(needs: tuple[Need, ...], split: bool) -> list[str]:
    return list(dict.fromkeys(need.tool(split) for need in needs))


def verdict_of(turns: tuple[Turn, ...], conversation: Conversation, judge_query: JudgeQuery) -> Verdict:
    values: dict[str, list[float]] = {name: [] for name in SCORES}
    wrong: list[tuple[str, str]] = []
    flags = ["only the answer was judged, since this model does not show its steps"] * conversation.opaque
    for number, turn in enumerate(turns):
        reached = number < len(conversation.responses)
        response = conversation.responses[number] if reached else Response(stopped="this turn was not reached")
        scores = [] if conversation.opaque else list(_of_calls(turn, response, conversation.split, judge_query))
        if turn.must or turn.must_not or response.stopped:
            scores.append(_answer(turn, response))
        # A reply that broke off is the cause of all that was left undone.
        for score in sorted(scores, key=lambda s: (s.step, not (response.stopped and s.name == "answer"))):
            values[score.name].append(score.value)
            flags += [place(len(turns), number, None) + doubt for doubt in score.doubts]
            if score.value < 1 and reached:
                step = score.step if score.step < len(response.calls) else None
                wrong.append((score.name, place(len(turns), number, step) + score.why))
    metrics = {name: fmean(found) if found else None for name, found in values.items()}
    if wrong:
        notes = tuple(f"{name}: {why}" for name, why in wrong)
        return Verdict(Outcome.BAD_REPLY, wrong[0][1], metrics=metrics, metric_notes=notes)
    if not (scored := [name.replace("sql", "SQL") for name in SCORES if values[name]]):
        return Verdict(Outcome.NO_GOLD, "this case states nothing that can be judged", metrics=metrics)
    return Verdict(Outcome.PASS, f"as expected: {listed(scored, 4)}", ex=True, flags=tuple(flags), metrics=metrics)


def _of_calls(turn: Turn, response: Response, split: bool, judge_query: JudgeQuery) -> Iterator[_Score]:
    if turn.tools is not None:
        step, why = min(_wrong_choices(turn, response.calls, split), key=lambda wrong: wrong[0], default=(0, ""))
        yield _Score("tools", float(not why), step, why)
    if turn.golds:
        yield _sql(turn, response.calls, judge_query)
    if turn.documents:
        yield _retrieval(turn, response.calls)


def _wrong_choices(turn: Turn, calls: tuple[Call, ...], split: bool) -> Iterator[tuple[int, str]]:
    expected, allowed = tool_names(turn.tools or (), split), tool_names(turn.may_use, split)
    # Otherwise an agent that called every tool would always pass.
    for step, call in enumerate(calls):
        if call.tool not in expected + allowed:
            yield step, f"{call.tool} was called, where {listed(expected, 5) or 'no tool'} should have been"
    names = [call.tool for call in calls]
    if missing := [name for name in expected if name not in names]:
        yield len(calls), f"{listed(missing, 5)} {'was' if len(missing) == 1 else 'were'} never called"
    before, after_round = "", -1
    for name in [name for name in tool_names(turn.order, split) if name in names]:
        later = [call.round for call in calls if call.tool == name and call.round > after_round]
        if not later:
            yield names.index(name), f"{name} was called before the result of {before} was known"
            return
        before, after_round = name, later[0]


def _sql(turn: Turn, calls: tuple[Call, ...], judge_query: JudgeQuery) -> _Score:
    """Any one query may pass, since an agent can look around or mend an error."""
    step, why = len(calls), "no SQL was run"
    for position, call in enumerate(calls):
        if call.sql and not call.error:
            verdict = judge_query(turn, call)
            if verdict.custom_ex:
                return _Score("sql", 1.0)
            step, why = position, f"the result of {call.tool} is not the gold's: {verdict.reason}"
        elif call.error and call.tool.startswith(ANALYST):
            step, why = position, f"{call.tool} {_failure(call)}"
    return _Score("sql", 0.0, step, why)


def _failure(call: Call) -> str:
    line = call.error.partition("\n")[0]
    return line if line.startswith("refused") else f"failed: {line}"


def _retrieval(turn: Turn, calls: tuple[Call, ...]) -> _Score:
    found = {document.id for call in calls for document in call.documents}
    missed = [name for name in turn.documents if name not in found]
    searches = [step for step, call in enumerate(calls) if not call.tool.startswith(ANALYST)]
    # If a search was left out, that is the wrong turn, and not the searches that were made.
    wanted = {need.tool(split=False) for need in turn.tools or () if not need.is_table}
    step = searches[-1] if searches and wanted <= {call.tool for call in calls} else len(calls)
    return _Score("retrieval", 1 - len(missed) / len(turn.documents), step, f"no search found {listed(missed)}")


def _answer(turn: Turn, response: Response) -> _Score:
    text = normalised(response.text)
    must = [(f"'{fact[0]}'", reading(text, fact)) for fact in turn.must]
    must_not = [(f"'{fact}'", reading(text, [fact])) for fact in turn.must_not]
    if response.stopped:
        why = response.stopped
    elif lacking := [fact for fact, found in must if found is Reading.ABSENT]:
        why = f"the answer lacks {listed(lacking)}"
    elif denied := [fact for fact, found in must if found is Reading.DENIED]:
        why = f"the answer has {listed(denied)} only negated or inside another word"
    else:
        barred = [fact for fact, found in must_not if found.holds]
        why = f"the answer holds {listed(barred)}, which it must not" if barred else ""
    unsure = [fact for fact, found in must if found is Reading.UNSURE]
    unsure += [fact for fact, found in must_not if found is Reading.DENIED]
    doubts = (f"read the answer: it has {listed(unsure)} near a negation or inside a longer word",) if unsure else ()
    return _Score("answer", float(not why), len(response.calls), str(why), doubts)
