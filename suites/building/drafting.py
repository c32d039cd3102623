"""Has models propose questions and write SQL for them. Each reply is saved as it arrives, and never asked for twice."""

import asyncio
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from sqljury.core.domain.model import Profile, Reply, Request, Usage
from sqljury.core.domain.record import digest_of
from sqljury.core.domain.suite import Case
from sqljury.core.errors import SqlJuryError
from sqljury.core.messages import msg
from sqljury.core.models.caller import Caller
from sqljury.core.models.replies.extract import extract_sql
from sqljury.core.prompt.build import Prompter
from sqljury.suites.building.assessment import DraftChecker
from sqljury.suites.building.drafts import Draft, DraftFile, Proposal, SqlReply, Status
from sqljury.suites.building.history import excerpt
from sqljury.suites.building.questions import PROMPT, KnownQuestions, Proposed, instruction, questions_in

QUESTIONS_IN_A_CALL = 10
NOT_YET_PROPOSED = Draft("", "(each proposed question)", "")
_BARREN_CALLS = 2  # in a row, after which a model is taken to have no more questions
_SEND_BACK = "That query failed:\n{error}\n\nReply with a corrected query, in a ```sql block."


@dataclass
class DraftingTotals:
    """What one run of drafting spent, dropped and failed at."""

    usages: list[Usage] = field(default_factory=list)
    duplicates: int = 0
    faults: dict[str, str] = field(default_factory=dict)  # by model
    ran_dry: bool = False


class Drafter:
    def __init__(
        self,
        checker: DraftChecker,
        file: DraftFile,
        profiles: Sequence[Profile],
        history: Sequence[str] = (),
        language: str | None = None,
    ) -> None:
        self._checker, self.file, self.profiles = checker, file, profiles
        self._history, self._language = history, language
        suite = checker.suite
        if not suite.sources:
            raise SqlJuryError(msg("{path} names no database.", path=suite.path), msg("Add `database:` to it."))
        self._database = next(iter(suite.sources))
        self._for_sql = Prompter(suite, checker.databases)
        self._for_questions = Prompter(replace(suite, prompt=PROMPT), checker.databases)
        self._known = KnownQuestions(text for case in self._earlier() for text in (case.question, *case.translations))
        self.totals = DraftingTotals()

    def new_drafts(self, questions: Sequence[str]) -> list[Draft]:
        """Drafts of the user's own questions. Only exact repeats are dropped."""
        return [self._new(Proposed(question)) for question in questions if not self._known.has_exactly(question)]

    def question_request(self, count: int, *, simply: bool = False) -> Request:
        history = excerpt(self._history, self.file.proposals)
        text = instruction(min(count, QUESTIONS_IN_A_CALL), self._earlier(), history, self._language, simply)
        return self._for_questions.request(Case("questions", text, database=self._database))

    def sql_request(self, draft: Draft) -> Request:
        known = draft.database in self._checker.databases
        return self._for_sql.request(draft.case if known else replace(draft.case, database=self._database))

    def needs_sql(self, draft: Draft, profile: Profile) -> bool:
        last = draft.latest.get(profile.name)
        return last is None or (not last.corrects and last.cut_at not in (None, _token_limit(profile)))

    def expected_requests(self, profile: Profile, waiting: Sequence[Draft], more: int) -> list[Request]:
        """What the model would be sent to complete `waiting` and draft `more`, if no query failed."""
        requests = [self.sql_request(draft) for draft in waiting if self.needs_sql(draft, profile)]
        requests += [self.sql_request(NOT_YET_PROPOSED)] * more
        if profile is self.profiles[0]:
            requests += [self.question_request(more)] * math.ceil(more / QUESTIONS_IN_A_CALL)
        return requests

    async def run(self, caller: Caller, count: int, report: Callable[[Draft], None]) -> None:
        """Proposes until `count` drafts wait for review, while the SQL of earlier ones is being written."""
        try:
            async with asyncio.TaskGroup() as tasks:
                for draft in self.file.waiting:
                    tasks.create_task(self._complete(caller, draft, report))
                barren, wanted = 0, count - len(self.file.waiting)
                while wanted > 0 and barren < _BARREN_CALLS:
                    if (drafts := await self._propose(caller, wanted, simply=barren > 0)) is None:
                        break
                    barren, wanted = 0 if drafts else barren + 1, wanted - len(drafts)
                    for draft in drafts:
                        tasks.create_task(self._complete(caller, draft, report))
                self.totals.ran_dry = barren == _BARREN_CALLS
        except* SqlJuryError as errors:
            raise errors.exceptions[0] from None

    def _earlier(self) -> list[Case]:
        drafts = [draft.case for draft in self.file.drafts.values() if draft.status is not Status.WRITTEN]
        return [*self._checker.suite.cases, *drafts]

    def _new(self, proposed: Proposed) -> Draft:
        self._known.add(proposed.question)
        key = digest_of([proposed.question, len(self.file.drafts)])[:12]
        return Draft(key, proposed.question, self._database, proposed.difficulty, proposed.type)

    async def _ask(self, caller: Caller, profile: Profile, request: Request) -> Reply | None:
        reply = await caller.ask(profile, request)
        if reply.fault:
            self.totals.faults[profile.name] = str(reply.fault.message)
            return None
        self.totals.usages.append(reply.usage)
        return reply

    async def _propose(self, caller: Caller, wanted: int, *, simply: bool) -> list[Draft] | None:
        profile = self.profiles[0]
        if not (reply := await self._ask(caller, profile, self.question_request(wanted, simply=simply))):
            return None
        drafts: list[Draft] = []
        for proposed in questions_in(reply.text, reply.truncated):
            if self._known.has_nearly(proposed.question):
                self.totals.duplicates += 1
            elif len(drafts) < wanted:
                drafts.append(self._new(proposed))
        self.file.save(Proposal(profile.name, reply.text, reply.usage), *drafts)
        return drafts

    async def _complete(self, caller: Caller, draft: Draft, report: Callable[[Draft], None]) -> None:
        await asyncio.gather(*(self._write_sql(caller, draft.key, profile) for profile in self.profiles))
        now = self.file.drafts[draft.key]
        agreement = (await self._checker.assess(now)).agreement
        if agreement is not now.agreement:
            self.file.change(draft.key, agreement=agreement)
        if now.attempts != draft.attempts:
            report(self.file.drafts[draft.key])

    async def _write_sql(self, caller: Caller, key: str, profile: Profile) -> None:
        draft = self.file.drafts[key]
        request = self.sql_request(draft)
        if self.needs_sql(draft, profile):
            await self._attempt(caller, key, profile, request, corrects=False)
        last = self.file.drafts[key].latest.get(profile.name)
        if last and last.sql and not last.corrects and (error := await self._checker.error_of(draft, last.sql)):
            said = {"role": "assistant", "content": f"```sql\n{last.sql}\n```"}
            answer = {"role": "user", "content": _SEND_BACK.format(error=error)}
            again = replace(request, messages=(*request.messages, said, answer))
            await self._attempt(caller, key, profile, again, corrects=True)

    async def _attempt(self, caller: Caller, key: str, profile: Profile, request: Request, *, corrects: bool) -> None:
        if reply := await self._ask(caller, profile, request):
            # What is left of a query that was cut off may run, and be wrong.
            sql = "" if reply.truncated else (extract_sql(reply.text) or "").encode(errors="replace").decode()
            cut_at = _token_limit(profile) if reply.truncated else None
            attempt = SqlReply(profile.name, reply.text, sql, corrects, cut_at, reply.usage)
            self.file.change(key, attempts=(*self.file.drafts[key].attempts, attempt))


def _token_limit(profile: Profile) -> int:
    return int(profile.sampling.get("max_tokens") or 0)
