"""What a session holds now: its events, folded in order. A live run and a reopened one fold alike."""

from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass, field

from msgspec.structs import replace

from sqljury.core.domain import events
from sqljury.core.domain.answer import Answer
from sqljury.core.domain.gold import Gold
from sqljury.core.domain.model import Column, ModelKind
from sqljury.core.domain.names import DEFAULT_RULES, switched
from sqljury.core.domain.outcome import Outcome
from sqljury.core.domain.suite import Case, Judgement
from sqljury.core.domain.verdict import Diagnosis, Verdict
from sqljury.suites.judgements import by_subject, fingerprint, without_layout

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
    reviews: dict[str, events.Review] = field(default_factory=dict)  # those that hold, made here or kept in the suite
    made_here: dict[tuple[str, str], events.Review] = field(default_factory=dict)  # by model and golds' fingerprint
    from_suite: frozenset[str] = frozenset()  # the models whose review is a judgement that the suite kept
    diagnoses: dict[str, Diagnosis] = field(default_factory=dict)
    ruling: events.Ruling | None = None
    changed_at: int = 0  # the last event that changed how it is judged
    answered_at: dict[str, int] = field(default_factory=dict)
    before: dict[str, Verdict] | None = None  # once its golds or rules are edited, the verdicts by those of the run
    set_aside: dict[str, Verdict] | None = None  # the verdicts from before a rescore, while new ones are awaited
    old_wording: dict[str, str] = field(default_factory=dict)  # what a model was asked, once that has been reworded
    whole: "GridRow | None" = None  # the conversation, in a row that `at` made

    def __post_init__(self) -> None:
        self.original = self.case

    def at(self, turn: int) -> "GridRow":
        """One turn, counted from 0, as a row without follow-ups. It is a copy, which later events do not change."""
        if not self.case.then:
            return self
        decided = {model for model, verdict in self.verdicts.items() if verdict.turn == turn}
        one = copy(self)
        one.whole, one.case, one.original = self, self.case.at(turn), self.original.at(turn)
        one.answers = {model: answer.at(turn) for model, answer in self.answers.items()}
        one.verdicts = {model: verdict.turns[turn] for model, verdict in self.verdicts.items()}
        one.diagnoses = {model: found for model, found in self.diagnoses.items() if model in decided}
        one.ruling = self.ruling and self.ruling.turns[turn]
        return one

    def turn_of(self, model: str) -> int:
        """The turn that decided this model's verdict, counted from 0."""
        return self.verdicts[model].turn if model in self.verdicts else 0

    def decisive(self, model: str) -> "GridRow":
        """The row as of the turn that decided this model's verdict."""
        return self.at(self.turn_of(model)) if self.case.then else self

    def with_edit(self, edited: Case) -> Case:
        """The whole case, given an edit of this row's turn."""
        return self.whole.case.with_turn(len(self.case.earlier), edited) if self.whole else edited

    @property
    def is_relabelled(self) -> bool:
        return self.case.difficulty != self.original.difficulty

    def gold_for(self, model: str) -> Gold | None:
        """The gold that this model's answer was held against."""
        verdict, golds = self.verdicts.get(model), self.case.at(self.turn_of(model)).golds
        return golds[verdict.gold if verdict else 0] if golds else None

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

    def was_asked(self, model: str) -> str:
        """The wording that the model answered, if the question now has another."""
        asked = self.old_wording.get(model, "")
        return "" if asked == self.case.question else asked

    def judgement_of(self, model: str) -> Judgement | None:
        """The suite's judgement of this model's SQL against these golds."""
        answer = self.answers.get(model)
        if not (self.case.judgements and answer and answer.as_written):
            return None
        return by_subject(self.case.judgements).get((without_layout(answer.as_written), fingerprint(self.case)))

    def has_lapsed(self, model: str) -> bool:
        """Whether a person judged this answer, but only against another gold."""
        if model in self.reviews or not (answer := self.answers.get(model)):
            return False
        if any(name == model and (one.note or one.passed is not None) for (name, _), one in self.made_here.items()):
            return True
        judged = (without_layout(one.sql) for one in self.case.judgements)
        return any(sql == without_layout(answer.as_written) for sql in judged) and not self.judgement_of(model)

    def is_current(self, model: str, as_of: int) -> bool:
        return self.changed_at <= as_of and self.answered_at.get(model, as_of + 1) <= as_of


def _may_pass(verdict: Verdict) -> bool:
    """A person's pass was given to a result or to words, so it does not hold where neither could be judged."""
    return verdict.result is not None or verdict.outcome in (Outcome.PASS, Outcome.NEEDS_REVIEW)


def _runs(columns: Iterable[Column]) -> dict[str, list[str]]:
    """For each column that is no repeat, its own name and those of its repeats."""
    alike: dict[object, list[str]] = {}
    for column in columns:
        alike.setdefault((column.profile.name, column.variant), []).append(column.name)
    return {names[0]: names for names in alike.values()}


class State:
    def __init__(self, plan: events.Plan, *, reviews_lapse: bool = True) -> None:
        self.plan = plan
        self._reviews_lapse = reviews_lapse  # in format 1, a review outlived a change of the gold
        self.has = plan.suite.has
        self.has_turns = plan.suite.may_decline or any(case.then for case in plan.suite.cases)  # of a SQL suite
        self.name = self.conclusion = ""  # as a person gave them
        self.suite_on_disk = plan.suite  # as this session last read or wrote it
        self.position = 1  # the last event folded in
        self.columns = {column.name: column for column in plan.columns}
        self.models = list(self.columns)
        self.runs = _runs(plan.columns)
        self.calls_models = any(one.kind not in (ModelKind.PREDICTIONS, ModelKind.SCRIPTED) for one in plan.profiles)
        self.rows = {case.id: GridRow(case) for case in plan.suite.cases}
        self.rules = switched(DEFAULT_RULES, plan.suite.rules_off, plan.suite.rules_on)
        self.has_steps = self.has_samples = False  # in any answer so far
        self.run_rules = self.rules
        self.unjudged: dict[str, None] = {}  # cases with an answer that has no verdict, in order of arrival
        self.undo_stack: list[events.Edited] = []  # for each edit that stands, the edit that takes it back
        self._judges: set[int] = set()  # every version that has judged here

    def rules_for(self, case: Case) -> frozenset[str]:
        return switched(self.rules, case.rules_off, case.rules_on) if case.rules_off or case.rules_on else self.rules

    def before_edits(self) -> "State | None":
        """The verdicts by the golds and rules of the run, for counting. None unless those have been edited."""
        if not (edited := {name: row for name, row in self.rows.items() if row.before is not None}):
            return None
        before = copy(self)
        before.rules = self.run_rules
        before.rows = self.rows | {
            name: GridRow(row.original, row.answers, row.before or {}, reviews=row.reviews)
            for name, row in edited.items()
        }
        return before

    def gold_authors(self, row: GridRow) -> list[str]:
        """For each gold, the model whose SQL it is, or nothing."""
        authors = []
        for gold, named in zip(row.case.golds, row.case.authors, strict=True):
            author = named
            if not named and isinstance(gold, str) and gold not in row.original.golds:  # pasted, or added in format 1
                alike = (m for m, one in row.answers.items() if without_layout(one.sql or "") == without_layout(gold))
                author = next(alike, "")
            authors.append(self.columns[author].profile.name if author in self.columns else author)
        return authors

    def with_judgements(self, row: GridRow) -> Case:
        """The case as the suite should keep it: with its golds' authors, and the reviews made here that still hold."""
        case = row.case
        for turn in range(1 + len(case.then)):
            if (one := row.at(turn)).case.golds != one.original.golds:
                case = case.with_turn(turn, one.case.with_authors(self.gold_authors(one)))
        given = [
            Judgement(sql, fingerprint(row.case), review.passed, review.note.strip(), model)
            for model, review in row.reviews.items()
            if model not in row.from_suite and (review.passed is not None or review.note.strip())
            if model in row.answers and (sql := row.answers[model].as_written)
        ]
        if not given:
            return case
        return replace(case, judgements=tuple((by_subject(case.judgements) | by_subject(given)).values()))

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
                for row in self.rows.values():
                    row.set_aside = (row.set_aside or {}) | row.verdicts if row.before is None else None
                self._unjudge(self.rows.values())
            case events.Named():
                self.name = event.name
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
        return case.golds, case.question, case.ordered, case.then, self.rules_for(case)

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
            if answer.conversation or answer.then or answer.samples:
                self.has_steps |= answer.has_steps
                self.has_samples |= bool(answer.samples)
            if row.verdicts.pop(model, None):
                row.diagnoses.pop(model, None)
                row.made_here = {key: review for key, review in row.made_here.items() if key[0] != model}
                row.reviews.pop(model, None)
            for earlier in (row.before, row.set_aside, row.old_wording):
                if earlier:
                    earlier.pop(model, None)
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
        if row.case.judgements or row.made_here:
            self._find_reviews(row)
        if len(row.verdicts) == len(row.answers):
            row.set_aside = None
            self.unjudged.pop(ruling.case, None)

    def _change(self, change: events.Change) -> events.Change | None:
        """Makes the change, and returns its inverse. A new question has none: its replies were paid for."""
        match change:
            case events.SetReview():
                row = self.rows[change.case]
                before = row.made_here.pop(key := (change.model, self._reviewed_gold(row)), None)
                if change.review:
                    row.made_here[key] = change.review
                self._find_reviews(row)
                return replace(change, review=before)
            case events.SetConclusion():
                earlier, self.conclusion = self.conclusion, change.text
                return events.SetConclusion(earlier)
            case events.SetRules():
                rules, self.rules = self.rules, change.in_force
                for row in self.rows.values():
                    self._keep_before(row, row.case)
                    self._rules_switched(row)
                return events.SetRules.to(rules)
            case events.SetCase() if change.case.id in self.rows:
                row = self.rows[change.case.id]
                if self.rejudges(change):
                    self._keep_before(row, change.case)
                    self._unjudge([row])
                if row.case.question != change.case.question:
                    row.old_wording = dict.fromkeys(row.answers, row.case.question) | row.old_wording
                case, row.case = row.case, change.case
                self._find_reviews(row)
                return events.SetCase(case)
            case _:
                self.rows[change.case.id] = GridRow(change.case)
                return None

    def _reviewed_gold(self, row: GridRow) -> str:
        return fingerprint(row.case) if self._reviews_lapse else ""

    def _find_reviews(self, row: GridRow) -> None:
        """Works out which reviews hold. One that was made here comes before the suite's, unless it says nothing."""
        gold = self._reviewed_gold(row) if row.made_here else ""
        row.reviews = {model: review for (model, then), review in row.made_here.items() if then == gold}
        kept = {}
        for model, verdict in row.verdicts.items() if row.case.judgements else ():
            if row.reviews.get(model, events.Review()) == events.Review() and (found := row.judgement_of(model)):
                holds = verdict.outcome.judged and (not found.passed or all(map(_may_pass, verdict.turns or [verdict])))
                if holds or found.note:
                    kept[model] = events.Review(found.passed if holds else None, found.note)
        row.reviews, row.from_suite = row.reviews | kept, frozenset(kept)

    def _keep_before(self, row: GridRow, case: Case) -> None:
        """Keeps the run's verdicts when the row is about to be judged by other golds or rules, as `case` has them."""
        run = row.original
        as_run = run.golds, run.question, run.ordered, run.then, switched(self.run_rules, run.rules_off, run.rules_on)
        if not self.has.golds or self._grounds(case) == as_run:
            # Another edit may come before the row is judged again.
            row.before, row.set_aside = None, row.before or row.set_aside
        elif row.before is None:
            row.before = (row.set_aside or {}) | row.verdicts

    def _rules_switched(self, row: GridRow) -> None:
        """Drops only the verdicts that could change, so that a switch is quick however long the queries take."""
        row.changed_at = self.position  # a verdict on its way was reached by the old rules
        if all(verdict.ex and not verdict.samples for verdict in row.verdicts.values()):
            return
        rules, row.diagnoses = self.rules_for(row.case), {}
        for model, verdict in list(row.verdicts.items()):
            may_pass = verdict.outcome in _COMPARED and not verdict.beyond_rules
            if may_pass or verdict.turns or verdict.samples or not rules.issuperset(verdict.rules):
                del row.verdicts[model]
                self.unjudged[row.case.id] = None

    def _unjudge(self, rows: Iterable[GridRow]) -> None:
        for row in rows:
            row.changed_at, row.ruling, row.verdicts, row.diagnoses = self.position, None, {}, {}
            if row.answers:
                self.unjudged[row.case.id] = None
