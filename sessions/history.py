"""A suite's runs in order of time: each model's score on the questions that they share, and what changed on the way."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from sqljury.core.domain.gold import Gold
from sqljury.core.domain.outcome import Outcome
from sqljury.core.domain.suite import Case
from sqljury.core.domain.verdict import Verdict
from sqljury.core.errors import SqlJuryError
from sqljury.core.messages import Words, listed, msg
from sqljury.sessions.catalog import find_session, stored_paths
from sqljury.sessions.compare_runs.changes import Changes
from sqljury.sessions.compare_runs.runs import compare_runs, findings, paired_models
from sqljury.sessions.scores.blocks import Note
from sqljury.sessions.scores.chance import Share
from sqljury.sessions.scores.remarks import flattery
from sqljury.sessions.scores.tally import scored_rows
from sqljury.sessions.session import Session
from sqljury.sessions.state import State
from sqljury.sessions.store import is_sqlite
from sqljury.sessions.summaries import Summary, summaries

_RUNS_KEPT_READ = 4


@dataclass(eq=False)
class Question:
    """One question through all the runs. It is still the same one after a rewording, or with a mended gold."""

    id: str
    text: str = ""  # as last asked
    wordings: set[str] = field(default_factory=set)
    golds: set[Gold] = field(default_factory=set)


class Step(NamedTuple):
    """What `compare` finds between a model's run and its run before."""

    since: int  # that run's index
    model: str  # the model's name there
    fixed: int
    broken: int
    changed: Changes
    notes: list[Note]


@dataclass(eq=False)
class PastRun:
    summary: Summary
    questions: set[Question]
    verdicts: dict[str, dict[Question, Verdict]]  # by model; only the outcome and EX are kept
    steps: dict[str, Step]  # by model
    took_part: bool = False  # it was run with --case, --tag or --limit
    is_partial: bool = False  # it lacks too many questions, so it is scored on its own and left out of the chart
    flattery: dict[str, list[Words]] = field(default_factory=dict)  # by model, why its score is flattered

    @property
    def changed(self) -> list[str]:
        return list(dict.fromkeys(topic for step in self.steps.values() for topic in step.changed))


class History:
    def __init__(self, runs: list[PastRun], questions: list[Question], unread: list[Summary]) -> None:
        self.runs = runs  # the oldest first
        self.questions = questions
        self.unread = unread  # sessions that do not open
        self.suite = runs[-1].summary.suite
        self.models = list(dict.fromkeys(model for run in reversed(runs) for model in run.verdicts))
        self.shared = _shared(runs)
        self.scores = [{model: self._score(run, model) for model in run.verdicts} for run in runs]

    def asked(self, run: PastRun) -> set[Question]:
        """The questions that the run is scored on."""
        return run.questions if run.is_partial else self.shared

    def record(self, question: Question, model: str) -> list[bool]:
        """Whether the model passed it, in each run that judged that."""
        verdicts = (run.verdicts.get(model, {}).get(question) for run in self.runs)
        return [verdict.custom_ex for verdict in verdicts if verdict and verdict.outcome.judged]

    def flips(self, question: Question, model: str) -> int:
        return sum(was != now for was, now in pairwise(self.record(question, model)))

    def _score(self, run: PastRun, model: str) -> Share:
        verdicts = map(run.verdicts[model].get, self.asked(run))
        passes = [verdict.custom_ex for verdict in verdicts if verdict and verdict.outcome.judged]
        return Share(sum(passes), len(passes))


def runs_named(names: Sequence[str]) -> list[Path]:
    """Returns the sessions that are named, and the stored runs of each suite. By default, of the newest run's suite."""
    stored = summaries(stored_paths()) if not all(is_sqlite(Path(name)) for name in names) else []
    if not names:
        return runs_beside(find_session(None))
    found: list[Path] = []
    for name in names:
        of_suite = [run.path for run in stored if run.suite == name]
        if of_suite and not Path(name).is_file():
            found += of_suite
        elif (path := find_session(name)).suffix == ".sqljury" or is_sqlite(path):
            Session.open(path, from_start=True).store.close()  # one that was asked for by name has to open
            found.append(path)
        else:
            suite = _suite_id(name, stored)
            if not (of_suite := [run.path for run in stored if run.suite == suite]):
                hint = msg("For runs that were kept with --session, name their files.")
                raise SqlJuryError(msg("No stored session is a run of {suite}.", suite=suite), hint)
            found += of_suite
    return found


def runs_beside(path: Path) -> list[Path]:
    """Returns the session, and the runs of its suite that are stored or lie in its folder."""
    own, *others = summaries([path, *stored_paths(), *path.parent.glob("*.sqljury")])
    return [path, *(run.path for run in others if run.suite == own.suite and not run.error)]


def _suite_id(name: str, stored: list[Summary]) -> str:
    from sqljury.suites.format.load import builtin_suites, load_suite  # slow to import

    if not Path(name).exists() and name not in builtin_suites():
        suites = list(dict.fromkeys(run.suite for run in stored if run.suite))
        hint = msg("The stored runs are of {suites}.", suites=listed(suites, 10)) if suites else ""
        raise SqlJuryError(msg("There is no suite or session named {name}.", name=name), hint)
    return load_suite(name, data_elsewhere=True).id


def read_state(path: Path) -> State:
    with Session.open(path) as session:
        return session.state


def read_history(
    paths: Sequence[Path], last: int | None = None, progress: Callable[[int, int], object] | None = None
) -> History:
    """Reads the runs one after another, so that only a few are in memory at a time."""
    found = summaries(dict.fromkeys(path.resolve() for path in paths))
    unread = [run for run in found if run.error]
    if len(unread) == len(found):
        raise SqlJuryError(unread[0].error)
    # Runs that began in the same second stay in the order in which they were made.
    ordered = sorted((run for run in found if not run.error), key=lambda run: (run.time, run.created))[-(last or 0) :]
    state_of = lru_cache(_RUNS_KEPT_READ)(lambda index: read_state(ordered[index].path))
    known: dict[str, list[Question]] = {}
    runs: list[PastRun] = []
    for index, summary in enumerate(ordered):
        if progress:
            progress(index, len(ordered))
        state = state_of(index)
        rows = {_identified(row.case, known): row for row in scored_rows(state)}
        verdicts = {
            model: {key: _bare(one.outcome, one.ex) for key, row in rows.items() if (one := row.verdicts.get(model))}
            for model in state.models
        }
        run = PastRun(summary, set(rows), verdicts, {}, state.plan.part is not None, flattery=flattery(state))
        run.steps = _steps(runs, run, state, state_of)
        runs.append(run)
    return History(runs, [question for alike in known.values() for question in alike], unread)


@cache
def _bare(outcome: Outcome, ex: bool) -> Verdict:
    return Verdict(outcome, "", ex)


def _identified(case: Case, known: dict[str, list[Question]]) -> Question:
    """Returns the question that this case is, by the rule of `same_questions`, and adds it if it is new."""
    alike = known.setdefault(case.id, [])
    question = next((one for one in alike if case.question in one.wordings or one.golds & set(case.golds)), None)
    if question is None:
        alike.append(question := Question(case.id))
    question.text = case.question
    question.wordings.add(case.question)
    question.golds.update(case.golds)
    return question


def _steps(earlier: list[PastRun], run: PastRun, state: State, state_of: Callable[[int], State]) -> dict[str, Step]:
    """Compares each model with its latest earlier run that has half of these questions, or else any of them."""
    overlaps = {index: len(run.questions & past.questions) for index, past in enumerate(earlier)}
    order = sorted(filter(overlaps.get, overlaps), key=lambda n: (2 * overlaps[n] < len(run.questions), -n))
    pairs: dict[int, list[tuple[str, str]]] = {}
    for model in state.models:
        if (since := next((n for n in order if _was_judged(earlier[n], model)), None)) is not None:
            pairs.setdefault(since, []).append((model, model))
    if order and not pairs:  # one model in place of another
        pairs[order[0]] = paired_models(state_of(order[0]), state)
    return {
        one.new_model: Step(since, one.old_model, one.fixed, one.broken, one.changes, list(findings(one)))
        for since, chosen in pairs.items()
        for one in compare_runs(state_of(since), state, chosen)
    }


def _was_judged(run: PastRun, model: str) -> bool:
    return any(verdict.outcome.judged for verdict in run.verdicts.get(model, {}).values())


def _shared(runs: list[PastRun]) -> set[Question]:
    """Returns the questions that the runs share, and marks as partial each run that lacks some of them.

    Neither a run of a chosen part nor one that would leave under half of the questions takes any away.
    """
    whole = [run.questions for run in reversed(runs) if not run.took_part] or [run.questions for run in reversed(runs)]
    largest = max(map(len, whole))
    shared = start = next(questions for questions in whole if 2 * len(questions) >= largest)
    for questions in whole:
        if 2 * len(common := shared & questions) >= len(start):
            shared = common
    for run in runs:
        run.is_partial = not shared <= run.questions
    return shared
