"""One sitting of review: the queue, a person's decisions, and their way into the suite."""

import re
from collections import Counter

from msgspec.structs import replace

from sqljury.core.domain.suite import Case, Suite
from sqljury.core.errors import SqlJuryError
from sqljury.core.messages import joined, msg
from sqljury.suites.building.drafts import Agreement, Candidate, Draft, DraftFile, Status
from sqljury.suites.checks.repeats import question_key
from sqljury.suites.editing.write_back import plan_write_back
from sqljury.suites.format.load import load_suite

_URGENCY = {agreement: position for position, agreement in enumerate(Agreement)}


class ReviewQueue:
    """The drafts that wait for a person. Decisions are saved at once, and the suite is written once, at the end."""

    def __init__(self, suite: Suite, file: DraftFile) -> None:
        self._suite, self._file = suite, file
        # Fixed for the sitting, so that a draft stays in view when an edit changes its agreement.
        ranked = sorted(file.drafts.values(), key=lambda draft: _URGENCY[draft.agreement])
        self._keys = [draft.key for draft in ranked if draft.status is not Status.WRITTEN]
        self._undo: list[tuple[str, dict[str, object]]] = []

    @property
    def queue(self) -> list[Draft]:
        drafts = (self._file.drafts[key] for key in self._keys)
        return sorted((draft for draft in drafts if draft.waits), key=lambda draft: draft.turn)

    @property
    def counts(self) -> Counter[Status]:
        return Counter(draft.status for draft in self._file.drafts.values())

    def accept(self, draft: Draft, gold: Candidate) -> None:
        self._change(draft, status=Status.ACCEPTED, gold=gold)

    def reject(self, draft: Draft) -> None:
        self._change(draft, status=Status.REJECTED)

    def defer(self, draft: Draft) -> None:
        self._change(draft, status=Status.DEFERRED, turn=1 + max(other.turn for other in self.queue))

    def edit(self, draft: Draft, sql: str, original: Candidate | None) -> None:
        """Save a person's SQL. An edit into another model's query is that model's work."""
        written = (other for other in draft.candidates if not other.edited and other.sql.split() == sql.split())
        source = next(written, original)
        self._change(draft, edit=Candidate(sql.strip(), source.models if source else (), edited=True))

    def set_difficulty(self, draft: Draft, difficulty: str) -> None:
        self._change(draft, difficulty=difficulty)

    def reword(self, draft: Draft, question: str) -> None:
        others = [d.case for d in self._file.drafts.values() if d.key != draft.key and d.status is not Status.REJECTED]
        asked = (text for case in (*self._suite.cases, *others) for text in (case.question, *case.translations))
        if question_key(question) in map(question_key, asked):
            raise SqlJuryError(msg("Another question or draft already asks this."))
        self._change(draft, question=question.strip())

    def undo(self) -> str | None:
        """Takes back the last decision of this sitting, if there is one, and returns its draft's key."""
        if not self._undo:
            return None
        key, fields = self._undo[-1]
        self._file.change(key, **fields)
        self._undo.pop()
        return key

    def finish(self) -> list[Case]:
        """Writes the accepted drafts into the suite, with any left by a sitting that was cut short."""
        accepted = [draft for draft in self._file.drafts.values() if draft.status is Status.ACCEPTED]
        if not accepted:
            return []
        try:
            added = self._add_to_suite(accepted)
        except SqlJuryError as error:
            hint = msg("Your decisions are kept, and the next `sqljury review` writes them.")
            raise SqlJuryError(error.words, joined(" ", [error.hint_words, hint])) from None
        self._file.save(*(replace(draft, status=Status.WRITTEN) for draft in accepted))
        return added

    def _add_to_suite(self, accepted: list[Draft]) -> list[Case]:
        suite = load_suite(self._suite.path, encoding=self._suite.encoding)  # it may have been edited meanwhile
        # A crash may have come between writing the suite and noting that it was written.
        there = {(case.question, gold) for case in suite.cases for gold in case.golds}
        numbers = [int(case.id[1:]) for case in suite.cases if re.fullmatch(r"q\d{1,9}", case.id)]
        first = max(numbers, default=0) + 1
        added: list[Case] = []
        for draft in accepted:
            if draft.gold and (draft.question, draft.gold.sql.strip()) not in there:
                database = draft.database if draft.database in suite.sources else next(iter(suite.sources), "")
                case = replace(draft.case, id=f"q{first + len(added):02}", database=database)
                added.append(replace(case, golds=(draft.gold.sql,), drafted_by=next(iter(draft.gold.models), None)))
        plan = plan_write_back(suite, [*suite.cases, *added])
        if plan.conflicts:
            raise SqlJuryError(
                msg(
                    "{path} changed while it was being written: {conflict}.",
                    path=suite.path,
                    conflict=plan.conflicts[0],
                )
            )
        plan.write()
        return added

    def _change(self, draft: Draft, **fields: object) -> None:
        self._file.change(draft.key, **fields)
        self._undo.append((draft.key, {name: getattr(draft, name) for name in fields}))
