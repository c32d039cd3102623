"""Asks a model for SQL, and has a worker judge it."""

from typing import TYPE_CHECKING

from msgspec.structs import replace

from sqljury.core.domain.agent import Conversation, Response
from sqljury.core.domain.answer import Answer
from sqljury.core.domain.events import Plan
from sqljury.core.domain.model import Column, Reply, Request, Variant
from sqljury.core.domain.suite import Case
from sqljury.core.tasks.jobs import in_worker, judge_sql
from sqljury.core.tasks.task import Ask, Batch, JudgedBatch
from sqljury.core.workers.pool import Pool

if TYPE_CHECKING:
    from sqljury.core.prompt.build import Prompter
    from sqljury.core.tasks.sql.exploring import Explorer


class SqlTask:
    def __init__(self, plan: Plan, pool: Pool) -> None:
        self._plan = plan
        self._pool = pool
        self._prompters: dict[Variant, Prompter] = {}

    def request(self, case: Case, column: Column) -> Request:
        return self._explorer(case, column).first_request() if column.explores else self._prompt(case, column)

    async def answer(self, case: Case, column: Column, ask: Ask) -> Answer:
        """Asks each turn in order. The model sees its own replies, right or wrong, and never a gold."""
        respondent = self._explorer(case, column) if column.explores else _Chat(self._prompt(case, column))
        answers = []
        for turn in case.each_turn:
            reply = await respondent.respond(turn.question, ask, _wording(turn) if turn.earlier else "")
            # A conversation goes on from the first sample, so the others are no answers to the whole of it.
            samples = () if case.then or reply.fault else tuple(self._read(Reply(text)) for text in reply.samples)
            answers.append(
                replace(self._read(reply), conversation=respondent.steps or _reported(reply), samples=samples)
            )
            if not case.then or reply.fault or reply.truncated or not _said(reply):  # nothing to follow up on
                break
        return Answer.of_turns(answers)

    async def judge(self, batch: Batch) -> JudgedBatch:
        return await in_worker(self._pool, judge_sql, batch)

    def _read(self, reply: Reply) -> Answer:
        from sqljury.core.models.replies.declining import with_words
        from sqljury.core.models.replies.extract import extract_sql

        answer = Answer(extract_sql(reply.text), reply.truncated, reply.fault)
        if not self._plan.suite.may_decline:
            return answer
        answer = with_words(answer, reply.text)
        # The user's own system may decline in its field `sql`, and guess in `text`.
        return with_words(answer, f"{reply.text}\n{reply.prose}") if answer.text and not answer.sql else answer

    def _prompter(self, column: Column) -> "Prompter":
        from sqljury.core.prompt.build import Prompter

        if column.variant not in self._prompters:
            suite, databases = self._plan.suite_for(column), self._plan.databases
            self._prompters[column.variant] = Prompter(suite, databases, names_only=column.explores)
        return self._prompters[column.variant]

    def _prompt(self, case: Case, column: Column) -> Request:
        request = self._prompter(column).request(_with_every_gold(case))
        return _allowing_to_decline(request) if self._plan.suite.may_decline else request

    def _explorer(self, case: Case, column: Column) -> "Explorer":
        from sqljury.core.tasks.sql.exploring import Explorer

        suite, database = self._plan.suite_for(column), self._plan.database(case.database)
        hidden = self._prompter(column).hidden(case)
        return Explorer(self._prompt(case, column), hidden, _with_every_gold(case), suite, database, self._pool)


class _Chat:
    """One case's conversation with a model that has no tools."""

    steps = None

    def __init__(self, prompt: Request) -> None:
        self._request = prompt
        self._last: Reply | None = None

    async def respond(self, question: str, ask: Ask, wording: str) -> Reply:
        """The reply to the prompt or, after that, to a follow-up in this `wording`."""
        if self._last:
            added = {"role": "assistant", "content": _said(self._last)}, {"role": "user", "content": wording}
            self._request = replace(self._request, messages=(*self._request.messages, *added), question=question)
        self._last = await ask(self._request)
        return self._last


def _reported(reply: Reply) -> Conversation | None:
    """The steps that the user's own system reports."""
    calls = tuple(replace(call, round=number) for number, call in enumerate(reply.steps or ()))
    return Conversation((Response(calls, f"{reply.prose}\n\n{_said(reply)}".strip()),)) if calls else None


def _said(reply: Reply) -> str:
    from sqljury.core.models.replies.reasoning import without_reasoning

    return without_reasoning(reply.text).strip()


def _with_every_gold(case: Case) -> Case:
    """The case for the prompter, which leaves out examples that ask its questions or hold its golds."""
    if not case.then:
        return case
    golds = tuple(gold for turn in case.each_turn for gold in turn.golds)
    later = [text for turn in case.then for text in (turn.question, *turn.translations)]
    return replace(case, golds=golds, translations=(*case.translations, *later))


def _allowing_to_decline(request: Request) -> Request:
    from sqljury.core.models.replies.declining import PERMISSION

    # It goes first, since a custom prompt may end where the model is to go on.
    first, *rest = request.messages
    return replace(request, messages=(first | {"content": f"{PERMISSION}\n\n{first['content']}"}, *rest))


def _wording(turn: Case) -> str:
    return f"{turn.question}\n\nHint: {turn.evidence}" if turn.evidence else turn.question


TASK = SqlTask
