"""`Run`: a stored session as Python reads, resumes, edits and exports it."""

import logging
from collections.abc import Callable, Coroutine, Iterable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import msgspec
from msgspec import Meta

from sqljury.core.api import PathText, Place, checked, known_rules, texts
from sqljury.core.config import consent
from sqljury.core.errors import SqlJuryError
from sqljury.core.messages import msg, tr
from sqljury.core.models.caller import Functions, function_name
from sqljury.core.option_names import as_keywords
from sqljury.core.printable import printable
from sqljury.sessions.api.arguments import DOLLARS, TEXT, checked_path, one_of
from sqljury.sessions.catalog import as_argument, rename
from sqljury.sessions.compare_runs.sides import read_side
from sqljury.sessions.reports import FORMATS
from sqljury.sessions.reports.export import export, format_named_by
from sqljury.sessions.reports.lines import lines
from sqljury.sessions.run import edits
from sqljury.sessions.run.asking import run_blocking
from sqljury.sessions.run.diagnosing import diagnose_all
from sqljury.sessions.run.gate import Allowance, golds_note, require_no_regression, require_score
from sqljury.sessions.run.resume import reopen, rescore
from sqljury.sessions.run.runner import AskFor, Runner
from sqljury.sessions.run.to_suite import ToSuite
from sqljury.sessions.scores.remarks import own_golds, remarks_on, tallies_before_edits
from sqljury.sessions.scores.samples import sampled
from sqljury.sessions.scores.tally import Measure, Scores, Tally, metric_mean, scored_rows
from sqljury.sessions.session import Session
from sqljury.sessions.state import GridRow, State
from sqljury.sessions.wording import judge_warning, title
from sqljury.suites.sources import DatabaseChoice

log = logging.getLogger("sqljury")


class Run:
    """A stored session. Each method opens its file afresh, so there is nothing to close."""

    def __init__(self, path: Path, functions: Functions) -> None:
        self.path = path.absolute()
        self._functions = functions

    def __repr__(self) -> str:
        told = [title(state := self._state())]
        for model, score in _scores(state).items():
            shares = f"custom EX {score['custom_ex']:.1f}%, EX {score['ex']:.1f}%, " if score["judged"] else ""
            shares += f"{score['undecided']} to review, " if score["undecided"] else ""
            told.append(f"{model}: {shares}{score['judged']} of {score['judged'] + score['unjudged']} judged")
        told += _remarks(state)
        told += filter(None, [judge_warning(state, as_argument(self.path))])
        return "<Run " + "\n  ".join(map(printable, [*told, str(self.path)])) + ">"

    def rows(self) -> list[dict[str, Any]]:
        """A dict for each question and model, equal to the lines of the JSONL export."""
        return [msgspec.json.decode(msgspec.json.encode(line)) for line in lines(self._state(), True)]

    def scores(self) -> dict[str, dict[str, Any]]:
        """Each model's percentages, and how many of its answers were judged, were not, and wait for review."""
        return _scores(self._state())

    def samples(self, *, strict: bool = False) -> dict[str, dict[str, Any]]:
        """pass@k and the majority vote of each model with repeats or samples, by custom EX or, if `strict`, by EX."""
        measure = Measure.EX if checked("strict", strict, bool) else Measure.CUSTOM_EX
        return {
            model: {"pass_at": one.pass_at, "majority_vote": one.vote and one.vote.percent, "ties": one.ties}
            for model, one in sampled(Scores(self._state(), measure)).items()
        }

    def remarks(self) -> list[str]:
        """What a reader must know beside the scores, such as whose SQL the golds are, and edits since the run."""
        return _remarks(self._state())

    @as_keywords()
    def gate(
        self,
        fail_under: float | None = None,
        *,
        baseline: "Run | Place | None" = None,
        pairs: Iterable[tuple[str, str]] = (),
        allow_broken: int = 0,
        flaky: Iterable[str] = (),
        allow_missing: bool = False,
    ) -> None:
        """Raises SqlJuryError if an answer is not judged, a custom EX is under `fail_under`, or a question has broken.

        `baseline` is a run, a session or an export, and the rest are as in `sqljury compare --fail-on-regression`.
        """
        chosen = checked("pairs", list(pairs) if isinstance(pairs, Iterable) else pairs, list[tuple[str, str]])
        allowance = Allowance(
            checked("allow_broken", allow_broken, Annotated[int, Meta(ge=0)]),
            texts("flaky", flaky),
            checked("allow_missing", allow_missing, bool),
        )
        if baseline is None and (fail_under is None or chosen or any(allowance)):
            raise SqlJuryError(msg("A gate needs fail_under or a baseline, and the other arguments need a baseline."))
        state = self._state()
        if fail_under is not None:
            require_score(state, checked("fail_under", fail_under, Annotated[float, Meta(ge=0, le=100)]))
        if baseline is not None:
            before = read_side(str(baseline.path if isinstance(baseline, Run) else checked_path("baseline", baseline)))
            notes = require_no_regression(before.state, state, chosen, allowance)
            for note in filter(None, [*notes, golds_note(before.state, state)]):
                log.warning(printable(str(note)))

    def rename(self, name: str) -> Self:
        """Names the run. An empty name takes its name away."""
        rename(self.path, checked("name", name, TEXT))
        return self

    def conclude(self, text: str) -> Self:
        """Sets your own conclusion, which a report's first page shows. With "", it removes it."""
        edit = edits.conclude(checked("text", text, TEXT))
        return self._do(lambda runner: runner.edit(edit))

    @as_keywords()
    def export(self, output: Place, format: str | None = None, *, rows: bool = True, page_only: bool = False) -> None:
        """Writes a report, in the format that the file's name implies unless one is given."""
        path = checked_path("output", output)
        form = checked("format", format, Literal[tuple(FORMATS)] | None) or format_named_by(path)
        export(self.path, form, path, checked("rows", rows, bool), checked("page_only", page_only, bool))

    def resume(self, *, max_cost: float | None = None, trust: bool = False) -> Self:
        """Asks only for the answers that are missing."""
        return self._ask(AskFor("missing", max_cost=checked("max_cost", max_cost, DOLLARS)), trust)

    def retry(self, *, max_cost: float | None = None, trust: bool = False) -> Self:
        """Asks again where a model was unreachable or held back."""
        return self._ask(AskFor("unreachable", max_cost=checked("max_cost", max_cost, DOLLARS)), trust)

    @as_keywords()
    def rescore(
        self,
        *,
        suite: Place | None = None,
        database: Place | None = None,
        rules_off: Iterable[str] = (),
        rules_on: Iterable[str] = (),
        trust: bool = False,
    ) -> Self:
        """Judges the stored answers again, on the data as it is now. No model is called."""
        file = None if suite is None else checked_path("suite", suite)
        place = checked("database", database, PathText | None)
        rules, trust = (known_rules(rules_off), known_rules(rules_on)), checked("trust", trust, bool)
        with self._runner() as runner:
            for line in rescore(runner, file, DatabaseChoice(place), None, *rules, trust=trust):
                log.warning(printable(line))
            finish(runner, AskFor("nothing"))
        return self

    def diagnose(self, *, lucky: bool = False) -> Self:
        """Looks for the smallest repair of each wrong answer and, with `lucky`, for data that refutes each pass."""
        lucky = checked("lucky", lucky, bool)
        return self._do(lambda runner: diagnose_all(runner, runner.pool, lucky=lucky, progress=lambda *_: None))

    def improve(
        self,
        output: Place | None = None,
        *,
        context: str | None = None,
        hold_out: bool = False,
        overwrite: bool = False,
    ) -> list[dict[str, Any]]:
        """Returns the run's lessons, best first, and writes its context with those that are in no doubt to `output`."""
        from sqljury.sessions.improve import learning, saving  # slow to import
        from sqljury.sessions.improve.lessons import Lesson

        path, overwrite = (
            None if output is None else checked_path("output", output),
            checked("overwrite", overwrite, bool),
        )
        lessons: list[Lesson] = []

        async def learn(runner: Runner, material: learning.Material) -> None:
            lessons.extend(await learning.learn(runner, material, runner.pool))

        if path:
            saving.check_target(path, overwrite=overwrite)
        with self._runner() as runner:
            state, name = runner.session.state, checked("context", context, str | None)
            material = learning.material_of(state, name, hold_out=checked("hold_out", hold_out, bool))
            run_blocking(learn(runner, material))
        if path:
            improved = learning.taught(material, [one.text for one in lessons if not one.doubt])
            saving.save(state.plan, material.context, improved, path, overwrite=overwrite)
        return [
            {"kind": one.kind.value, "text": one.text, "fixes": one.fixes, "answers": list(one.answers)}
            | {"grounds": str(one.grounds), "doubt": str(one.doubt) or None}
            for one in lessons
        ]

    def relabel(self, case: str, difficulty: str | None) -> Self:
        label = checked("difficulty", difficulty, TEXT | None) or None
        return self._do(lambda runner: runner.edit(edits.relabel({_row(runner, case): label})))

    def override(self, case: str, model: str, passed: bool | None, note: str = "") -> Self:
        """Records your own verdict beside the machine's. None agrees with the machine."""
        review = checked("passed", passed, bool | None), checked("note", note, TEXT)
        return self._do(lambda runner: runner.edit(edits.review(_row(runner, case), _model(runner, model), *review)))

    def note(self, case: str, model: str, text: str) -> Self:
        """Sets an answer's note, or with "" removes it. Any override stays."""
        text = checked("text", text, TEXT)
        return self._do(lambda runner: runner.edit(edits.note(_row(runner, case), _model(runner, model), text)))

    def confirm_gold(self, case: str, right: bool = True) -> Self:
        """Says that a question's gold is right, so that models which agree against it put it in no doubt."""
        right = checked("right", right, bool)
        return self._do(lambda runner: runner.edit(edits.confirm_gold(_sql_row(runner, case), right=right)))

    def reword(self, case: str, question: str) -> Self:
        """Rewords a question in the run's language. The stored answers stay those to the old wording."""
        if not checked("question", question, TEXT).strip():
            raise SqlJuryError(msg("A question cannot be empty."))
        return self._do(lambda runner: runner.edit(edits.reword(_sql_row(runner, case), question)))

    def write_back(self, *, dry_run: bool = False) -> str:
        """Writes the edits and judgements to the suite's file, and returns the diff. What is left out is logged."""
        dry_run = checked("dry_run", dry_run, bool)
        with Session.open(self.path) as session:
            edited = ToSuite(session)
            planned = edited.plan()
            for line in (*planned.conflicts, *edited.cautions):
                log.warning(printable(str(line)))
            if not dry_run:
                edited.write(planned)
        return planned.diff

    def set_gold(self, case: str, gold: str | Sequence[str], *, turn: int = 1) -> Self:
        """Replaces the golds of a question's turn, and judges again. A gold that does not run is refused."""

        async def replace_golds(runner: Runner, row: GridRow, golds: tuple[str, ...]) -> None:
            if not (runner.session.state.has.golds and golds and all(map(str.strip, golds))):
                raise SqlJuryError(msg("A gold is SQL, for a question of a SQL suite."))
            if turn not in range(1, 2 + len(row.case.then)):
                raise SqlJuryError(msg("{case} has no turn {turn}.", case=case, turn=turn))
            row = row.at(turn - 1)
            for sql in golds:
                # Without the old golds, which may be what does not run.
                verdict, _ = await runner.try_query(GridRow(msgspec.structs.replace(row.case, golds=())), sql)
                if verdict.failure:
                    raise SqlJuryError(msg("The gold does not run: {error}", error=verdict.failure.message))
            await runner.edit(edits.set_golds(row, golds))

        return self._do(lambda runner: replace_golds(runner, _row(runner, case), texts("gold", gold)))

    def undo(self) -> Self:
        """Takes back the last edit that still stands."""
        return self._do(lambda runner: runner.edit(None))

    @as_keywords()
    def _do(self, work: Callable[[Runner], Coroutine[Any, Any, object]]) -> Self:
        with self._runner() as runner:
            run_blocking(work(runner))
        return self

    @as_keywords()
    def _ask(self, work: AskFor, trust: bool) -> Self:
        with self._runner(trust=checked("trust", trust, bool)) as runner:
            runner.functions = self._functions
            for profile in runner.session.state.plan.profiles:
                if function_name(profile):  # it can only ever be the caller's own
                    consent.grant(profile)
            finish(runner, work)
        return self

    def _runner(self, *, trust: bool = False) -> "closing[Runner]":
        return closing(reopen(str(self.path), trust=trust))

    def _state(self) -> State:
        with Session.open(self.path) as session:
            return session.state


def finish(runner: Runner, work: AskFor) -> None:
    try:
        run_blocking(runner.run(work))
    except (KeyboardInterrupt, SqlJuryError) as error:
        error.add_note(tr("Every reply so far is kept: sqljury.open({path})", path=f"{str(runner.session.path)!r}"))
        raise
    finally:
        for model, fault in runner.faults.items():
            log.warning(
                printable(tr("{model} did not answer every question: {message}", model=model, message=fault.message))
            )


def _scores(state: State) -> dict[str, dict[str, Any]]:
    rows, own, before = scored_rows(state), own_golds(state), tallies_before_edits(state)
    return {
        found.model: {
            **_machine_scores(found),
            "reviewed": found.share(Measure.REVIEWED).percent,
            **{name: metric_mean(rows, found.model, name) for name in state.plan.metrics},
            "judged": found.judged,
            "undecided": len(found.undecided),
            "unjudged": found.unjudged + found.waiting,
            **({"own_golds": own[found.model]} if any(own.values()) else {}),
            **({"before_edits": _machine_scores(before[found.model])} if before else {}),
        }
        for found in (Tally(rows, model) for model in state.models)
    }


def _machine_scores(found: Tally) -> dict[str, float | None]:
    return {"custom_ex": found.percent(found.custom_ex), "ex": found.percent(found.ex)}


def _remarks(state: State) -> list[str]:
    return [str(sentence) for remark in remarks_on(state) for sentence in remark.sentences]


def _model(runner: Runner, model: str) -> str:
    return one_of(msg("model"), model, runner.session.state.models)


def _sql_row(runner: Runner, case: str) -> GridRow:
    if not runner.session.state.has.golds:
        raise SqlJuryError(msg("This can be done only to a question of a SQL suite."))
    return _row(runner, case)


def _row(runner: Runner, case: str) -> GridRow:
    rows = runner.session.state.rows
    return rows[one_of(msg("question"), case, rows)]
