"""Scores a conversation's choice of tools, SQL, retrieval and answers, and names its first wrong turn."""

from collections.abc import Callable, Iterator
from statistics import fmean
from typing import NamedTuple

from sqljury.core.domain.agent import ANALYST, NOTE, SCORES, Call, Conversation, Need, Response, Turn
from sqljury.core.domain.outcome import Outcome
from sqljury.core.domain.verdict import Place, Verdict
from sqljury.core.messages import Words, listed, msg, plural
from sqljury.core.tasks.agent.facts import Mention, mention_of, normalised

JudgeQuery = Callable[[Turn, Call], Verdict]

_SCORE_NAMES = {"tools": msg("tools"), "sql": msg("SQL"), "retrieval": msg("retrieval"), "answer": msg("answer")}
_NOTE_HEADS = {
    "tools": msg("Choice of tools"),
    "sql": msg("SQL"),
    "retrieval": msg("Documents found"),
    "answer": msg("Final answer"),
}
_UNSEEN = {
    "tools": msg("its choice of tools cannot be checked, since it reports no steps"),
    "sql": msg("it reports no SQL to hold against the gold"),
    "retrieval": msg("the documents that it found cannot be checked, since it reports no steps"),
}


class _Score(NamedTuple):
    name: str
    value: float
    step: int = 0  # where it went wrong; past the last call, for what was left undone
    why: Words = ""
    doubt: Words = ""
    needs_review: bool = False
    is_unseen: bool = False  # not all that it needs was reported, so it has no value


def tool_names(needs: tuple[Need, ...], split: bool) -> list[str]:
    return list(dict.fromkeys(need.tool(split) for need in needs))


def verdict_of(turns: tuple[Turn, ...], conversation: Conversation, judge_query: JudgeQuery) -> Verdict:
    values: dict[str, list[float]] = {name: [] for name in SCORES}
    wrong: list[tuple[_Score, Place, Words]] = []
    flags: list[Words] = []
    if conversation.opaque:
        flags.append(msg("only its SQL and its answer were judged, since this model does not report its steps"))
    for number, turn in enumerate(turns):
        reached = number < len(conversation.responses)
        response = conversation.responses[number] if reached else Response(stopped=msg("this turn was not reached"))
        scores = list(_of_calls(turn, response, conversation.split, judge_query))
        if conversation.opaque:
            scores = list(_without_steps(turn, response, scores))
        if turn.must or turn.must_not or response.stopped:
            scores.append(_answer(turn, response))
        # A reply that broke off is the cause of all that was left undone.
        for score in sorted(scores, key=lambda s: (s.step, not (response.stopped and s.name == "answer"))):
            if not score.is_unseen:
                values[score.name].append(score.value)
            if score.doubt:
                flags.append(_placed(score.doubt, Place(number), len(turns)))
            if score.value < 1 and reached:
                place = Place(number, score.step if score.step < len(response.calls) else None)
                wrong.append((score, place, _placed(score.why, place, len(turns))))
    metrics = {name: fmean(found) if found else None for name, found in values.items()}
    if wrong:
        notes = tuple(msg("{metric}: {note}", metric=_NOTE_HEADS[score.name], note=why) for score, _, why in wrong)
        # A form that a person may accept is the outcome only if nothing else went wrong.
        score, place, why = min(wrong, key=lambda found: found[0].needs_review)
        if score.needs_review:
            return Verdict(Outcome.NEEDS_REVIEW, why, flags=tuple(flags), metrics=metrics, metric_notes=notes)
        return Verdict(Outcome.BAD_REPLY, why, metrics=metrics, metric_notes=notes, wrong_at=place)
    if not (scored := listed([_SCORE_NAMES[name] for name in SCORES if values[name]], 4)):
        return Verdict(Outcome.NO_GOLD, msg("this case states nothing that can be judged"), metrics=metrics)
    reason = msg("as expected: {scores}", scores=scored)
    return Verdict(Outcome.PASS, reason, ex=True, flags=tuple(flags), metrics=metrics)


def _placed(what: Words, place: Place, turns: int) -> Words:
    """The words after their turn, if there are several, and their step, if they have one."""
    if place.step is None:
        return msg("turn {turn}: {what}", turn=place.turn + 1, what=what) if turns > 1 else what
    if turns > 1:
        return msg("turn {turn}, step {step}: {what}", turn=place.turn + 1, step=place.step + 1, what=what)
    return msg("step {step}: {what}", step=place.step + 1, what=what)


def _of_calls(turn: Turn, response: Response, split: bool, judge_query: JudgeQuery) -> Iterator[_Score]:
    if turn.tools is not None:
        step, why = min(_wrong_choices(turn, response.calls, split), key=lambda wrong: wrong[0], default=(0, ""))
        yield _Score("tools", 0.0 if why else 1.0, step, why)
    if turn.golds:
        yield _sql(turn, response, judge_query)
    if turn.documents:
        yield _retrieval(turn, response.calls)


def _without_steps(turn: Turn, response: Response, scores: list[_Score]) -> Iterator[_Score]:
    """The scores of a system that does not report its steps. What cannot be seen is left for a person."""
    for score in scores:
        is_seen_to_fail = score.value < 1 and score.step < len(response.calls)
        if is_seen_to_fail or (score.value == 1 and score.name != "tools"):
            # A mean of the choices of tools would otherwise be one of the failures alone.
            yield score._replace(is_unseen=score.name == "tools")
        # Where only tables are expected, SQL that is held against a gold shows more than the name of a tool would.
        elif not (score.name == "tools" and turn.golds and tool_names(turn.tools or (), split=False) == [ANALYST]):
            yield _Score(score.name, 0.0, len(response.calls), _UNSEEN[score.name], needs_review=True, is_unseen=True)


def _wrong_choices(turn: Turn, calls: tuple[Call, ...], split: bool) -> Iterator[tuple[int, Words]]:
    expected, allowed = tool_names(turn.tools or (), split), tool_names(turn.may_use, split)
    # Otherwise an agent that called every tool would always pass.
    for step, call in enumerate(calls):
        if call.tool in expected + allowed or (call.tool == NOTE and call.rows_unknown):
            continue
        if tools := listed(expected, 5):
            yield step, msg("{tool} was called, where {expected} should have been", tool=call.tool, expected=tools)
        else:
            yield step, msg("{tool} was called, where no tool should have been", tool=call.tool)
    names = [call.tool for call in calls]
    if missing := [name for name in expected if name not in names]:
        why = plural(len(missing), "{tools} was never called", "{tools} were never called", tools=listed(missing, 5))
        yield len(calls), why
    before, after_round = "", -1
    for name in [name for name in tool_names(turn.order, split) if name in names]:
        later = [call.round for call in calls if call.tool == name and call.round > after_round]
        if not later:
            why = msg("{tool} was called before the result of {other} was known", tool=name, other=before)
            yield names.index(name), why
            return
        before, after_round = name, later[0]


def _sql(turn: Turn, response: Response, judge_query: JudgeQuery) -> _Score:
    """Scores the turn's SQL. Unless one query is named as the answer any may pass, as an agent can look around."""
    step, why = len(response.calls), msg("no SQL was run")
    for_review = None
    for position, call in enumerate(response.calls):
        if response.sql and call.sql != response.sql:
            continue
        if call.sql and not call.error:
            verdict = judge_query(turn, call)
            if verdict.custom_ex:
                return _Score("sql", 1.0)
            if verdict.outcome is Outcome.NEEDS_REVIEW:
                for_review = _Score("sql", 0.0, position, verdict.reason, needs_review=True)
            step = position
            why = msg("the result of {tool} is not the gold's: {why}", tool=call.tool, why=verdict.reason)
        elif call.error and call.tool.startswith(ANALYST):
            step, why = position, msg("{tool} failed: {why}", tool=call.tool, why=call.error)
            if isinstance(call.error, str):  # an engine's text, or an old session's, which may have a prefix of its own
                why = msg('{tool} gave the error "{error}"', tool=call.tool, error=call.error.partition("\n")[0])
    return for_review or _Score("sql", 0.0, step, why)


def _retrieval(turn: Turn, calls: tuple[Call, ...]) -> _Score:
    found = {document.id for call in calls for document in call.documents}
    missed = [name for name in turn.documents if name not in found]
    searches = [step for step, call in enumerate(calls) if not call.tool.startswith(ANALYST)]
    # If a search was left out, that is the wrong turn, and not the searches that were made.
    wanted = {need.tool(split=False) for need in turn.tools or () if not need.is_table}
    step = searches[-1] if searches and wanted <= {call.tool for call in calls} else len(calls)
    why = msg("no search found {documents}", documents=listed(missed))
    return _Score("retrieval", 1 - len(missed) / len(turn.documents), step, why)


def _answer(turn: Turn, response: Response) -> _Score:
    text, prose = normalised(response.text), normalised(response.prose)
    must = [(f"'{fact[0]}'", mention_of(prose, fact)) for fact in turn.must]
    must_not = [(f"'{fact}'", mention_of(text, [fact])) for fact in turn.must_not]
    why: Words = ""
    if response.stopped:
        why = response.stopped
    elif lacking := [fact for fact, found in must if found is Mention.ABSENT]:
        why = msg("the answer lacks {facts}", facts=listed(lacking))
    elif denied := [fact for fact, found in must if found is Mention.DENIED]:
        why = msg("the answer has {facts} only negated or inside another word", facts=listed(denied))
    elif barred := [fact for fact, found in must_not if found.holds]:
        why = msg("the answer holds {facts}, which it must not", facts=listed(barred))
    unsure = [fact for fact, found in must if found is Mention.UNSURE]
    unsure += [fact for fact, found in must_not if found is Mention.DENIED]
    doubt = msg("read the answer: it has {facts} near a negation or inside a longer word", facts=listed(unsure))
    return _Score("answer", 0.0 if why else 1.0, len(response.calls), why, doubt if unsure else "")
