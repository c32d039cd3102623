"""What a session holds now: its events, folded in order. A live run and a reopened one fold alike."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from msgspec.structs import replace

from sqljury.core.domain import events
from sqljury.core.domain.answer import Answer
from sqljury.core.domain.gold import Gold
from sqljury.core.domain.model import Column, ModelKind
from sqljury.core.domain.names import DEFAULT_RULES, switched
from sqljury.core.domain.outcome import Outcome
from sqljury.core.domain.suite import Case
from sqljury.core.domain.verdict import Diagnosis, Verdict

DIAGNOSABLE = (Outcome.WRONG_RESULT, Outcome.SQL_ERROR)  # the failures that a repair is looked for

_COMPARED = (Outcome.WRONG_RESULT, Outcome.NEEDS_REVIEW, Outcome.BAD_REPLY)


@dataclass(slots=True, eq=False, repr=False)
class GridRow:
    """One question, and all that is known of it. The dicts are by model."""

    case: Case
    original: Case = field(init=False)  # as the suite had it
    answers: dict[str, Answer] = field(default_factory=dict)
    verdicts: dict[str, Verdict] = field(default_factory=dict)
    judged_by: dict[str, int] = field(default_factory=dict)  # the judge's version for each verdict
    reviews: dict[str, events.Review] = field(default_factory=dict)
    diagnoses: dict[str, Diagnosis] = field(default_factory=dict)
    ruling: events.Ruling | None = None
    changed_at: int = 0  # the last event that changed how it is judged
    answered_at: dict[str, int] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.original = self.case

    @property
    def is_relabelled(self) -> bool:
        return self.case.difficulty != self.original.difficulty

    def gold_for(self, model: str) -> Gold | None:
        """The gold that this model's answer was held against."""
        verdict = self.verdicts.get(model)
        return self.case.golds[verdict.gold if verdict else 0] if self.case.golds else None

    def passed(self, model: str, *, strict: bool = False) -> bool | None:
        """Whether the answer passes custom EX, or with `strict` EX; None when the answer is not judged."""
        verdict = self.verdicts.get(model)
        if verdict is None or not verdict.outcome.judged:
            return None
        return verdict.ex if strict else verdict.custom_ex

    def reviewed_pass(self, model: str) -> bool | None:
        """The person's verdict if there is one, else the machine's; None when neither has judged."""
        review = self.reviews.get(model)
        return review.passed if review and review.passed is not None else self.passed(model)

    def needs_review(self, model: str) -> bool:
        return model in self.verdicts and self.verdicts[model].outcome is Outcome.NEEDS_REVIEW

    def is_undecided(self, model: str) -> bool:
        """Whether the answer needs review, and nobody has accepted or rejected it."""
        return self.needs_review(model) and (model not in self.reviews or self.reviews[model].passed is None)

    def is_current(self, model: str, as_of: int) -> bool:
        return self.changed_at <= as_of and self.answered_at.get(model, as_of + 1) <= as_of


def _runs(columns: Iterable[Column]) -> dict[str, list[str]]:
    """For each column that is no repeat, its own name and those of its repeats."""
    alike: dict[object, list[str]] = {}
    for column in columns:
        alike.setdefault((column.profile.name, column.variant), []).append(column.name)
    return {names[0]: names for names in alike.values()}


class State:
    def __init__(self, plan: events.Plan) -> None:
        self.plan = plan
        self.has = plan.suite.has
        self.suite_on_disk = plan.suite  # as this session last read or wrote it
        self.position = 1  # the last event folded in
        self.columns = {column.name: column for column in plan.columns}
        self.models = list(self.columns)
        self.runs = _runs(plan.columns)
        self.calls_models = any(one.kind not in (ModelKind.PREDICTIONS, ModelKind.SCRIPTED) for one in plan.profiles)
        self.rows = {case.id: GridRow(case) for case in plan.suite.cases}
        self.rules = switched(DEFAULT_RULES, plan.suite.rules_off, plan.suite.rules_on)
        self.unjudged: dict[str, None] = {}  # cases with an answer that has no verdict, in order of arrival
        self.undo_stack: list[events.Edited] = []  # for each edit that stands, the edit that takes it back
        self._judges: set[int] = set()  # every version that has judged here

    def rules_for(self, case: Case) -> frozenset[str]:
        return switched(self.rules, case.rules_off, case.rules_on) if case.rules_off or case.rules_on else self.rules

    def progress(self) -> tuple[int, int]:
        """How many answers have a verdict, and how many there will be."""
        return sum([len(row.verdicts) for row in self.rows.values()]), len(self.rows) * len(self.models)

    def judges(self, model: str | None = None) -> list[int]:
        """The versions of the judge behind the verdicts that stand, of all models or of one."""
        if not self.has.database:  # no SQL is judged
            return []
        if len(self._judges) < 2:
            return list(self._judges)
        rows, models = self.rows.values(), [model] if model else self.models
        return sorted({row.judged_by[name] for name in models for row in rows if row.passed(name) is not None})

    def fold(self, position: int, event: events.Event) -> None:
        self.position = position
        match event:
            case events.Answered():
                self._answered(event)
            case events.Judged():
                self._judges.add(event.judge)
                for ruling in event.rulings:
                    self._judged(ruling, event.as_of, event.judge)
            case events.Timed() if row := self.rows.get(event.case):
                for model, metrics in event.metrics.items():
                    if row.is_current(model, event.as_of) and (verdict := row.verdicts.get(model)):
                        row.verdicts[model] = replace(verdict, metrics=verdict.metrics | metrics)
            case events.Diagnosed() if row := self.rows.get(event.case):
                row.diagnoses |= {m: found for m, found in event.diagnoses.items() if row.is_current(m, event.as_of)}
            case events.DataAccepted():
                self.plan = replace(self.plan, databases=event.databases)
                self._unjudge(self.rows.values())
            case events.WrittenBack():
                self._saw_file(event)
            case events.Edited():
                inverse = [undo for change in event.changes if (undo := self._change(change))]
                # Once undone, what was taken must be news again, or it would seem that a person had reverted it.
                unseen = event.taken_from and replace(event.taken_from, cases=self.suite_on_disk.cases)
                if event.taken_from:
                    self._saw_file(event.taken_from)
                if inverse:
                    self.undo_stack.append(events.Edited(event.summary, tuple(reversed(inverse)), unseen))
            case events.Undone() if self.undo_stack:
                undoing = self.undo_stack.pop()
                if undoing.taken_from:
                    self._forget_taken(undoing.changes, undoing.taken_from)
                for change in undoing.changes:
                    self._change(change)

    def rejudges(self, change: events.Change) -> bool:
        """Whether stored verdicts would no longer hold after the change."""
        if isinstance(change, events.SetCase):
            row = self.rows.get(change.case.id)
            return row is None or self._grounds(row.case) != self._grounds(change.case)
        return isinstance(change, events.SetRules)

    def _grounds(self, case: Case) -> tuple[object, ...]:
        return case.golds, case.question, case.ordered, self.rules_for(case)

    def _saw_file(self, file: events.WrittenBack) -> None:
        suite = replace(self.suite_on_disk, id=file.suite_id or self.suite_on_disk.id)
        self.suite_on_disk = replace(suite, path=file.path, cases=file.cases, builtin=file.builtin)

    def _forget_taken(self, undoing: Iterable[events.Change], before: events.WrittenBack) -> None:
        """Forgets the fields that an undone edit took from the suite's file. Its place and later writes are kept."""
        seen, earlier = ({case.id: case for case in file.cases} for file in (self.suite_on_disk, before))
        for case in (change.case for change in undoing if isinstance(change, events.SetCase)):
            if case.id in seen and case.id in earlier:
                now = self.rows[case.id].case
                taken = [name for name in case.__struct_fields__ if getattr(case, name) != getattr(now, name)]
                seen[case.id] = replace(seen[case.id], **{name: getattr(earlier[case.id], name) for name in taken})
        self.suite_on_disk = replace(self.suite_on_disk, cases=tuple(seen.values()))

    def _answered(self, event: events.Answered) -> None:
        model = event.model
        if model not in self.models:
            raise KeyError(model)
        for case, answer in event.answers.items():
            row = self.rows[case]
            row.answers[model], row.answered_at[model] = answer, self.position
            if row.verdicts.pop(model, None):
                row.diagnoses.pop(model, None)
                row.reviews.pop(model, None)
            self.unjudged[case] = None

    def _judged(self, ruling: events.Ruling, as_of: int, judge: int) -> None:
        row = self.rows[ruling.case]
        if row.changed_at > as_of:
            return
        if not (row.ruling and ruling.gold_failure and ruling.gold_failure.outcome is Outcome.DATABASE_ERROR):
            earlier, row.ruling = row.ruling, ruling
            if earlier and earlier.golds and ruling.golds != earlier.golds and row.verdicts.keys() - ruling.verdicts:
                # A server's rows changed between two answers. All models are held to one result of the gold.
                self._unjudge([row])
                return
        for model, verdict in ruling.verdicts.items():
            if row.is_current(model, as_of):
                row.verdicts[model], row.judged_by[model] = verdict, judge
        if len(row.verdicts) == len(row.answers):
            self.unjudged.pop(ruling.case, None)

    def _change(self, change: events.Change) -> events.Change | None:
        """Makes the change, and returns its inverse. A new question has none: its replies were paid for."""
        match change:
            case events.SetReview():
                reviews = self.rows[change.case].reviews
                before = reviews.pop(change.model, None)
                if change.review:
                    reviews[change.model] = change.review
                return replace(change, review=before)
            case events.SetRules():
                rules, self.rules = self.rules, change.in_force
                for row in self.rows.values():
                    self._rules_switched(row)
                return events.SetRules.to(rules)
            case events.SetCase() if change.case.id in self.rows:
                row = self.rows[change.case.id]
                if self.rejudges(change):
                    self._unjudge([row])
                case, row.case = row.case, change.case
                return events.SetCase(case)
            case _:
                self.rows[change.case.id] = GridRow(change.case)
                return None

    def _rules_switched(self, row: GridRow) -> None:
        """Drops only the verdicts that could change, so that a switch is quick however long the queries take."""
        row.changed_at = self.position  # a verdict on its way was reached by the old rules
        if all(verdict.ex for verdict in row.verdicts.values()):
            return
        rules, row.diagnoses = self.rules_for(row.case), {}
        for model, verdict in list(row.verdicts.items()):
            may_pass = verdict.outcome in _COMPARED and not verdict.beyond_rules
            if may_pass or not rules.issuperset(verdict.rules):
                del row.verdicts[model]
                self.unjudged[row.case.id] = None

    def _unjudge(self, rows: Iterable[GridRow]) -> None:
        for row in rows:
            row.changed_at, row.ruling, row.verdicts, row.diagnoses = self.position, None, {}, {}
            if row.answers:
                self.unjudged[row.case.id] = None
