"""One side of a comparison: a session, or a JSON Lines export read back as far as it goes."""

from pathlib import Path
from typing import NamedTuple

import msgspec

from sqljury.core.domain.answer import Answer
from sqljury.core.domain.context import Prompt
from sqljury.core.domain.events import Answered, Judged, Plan, Ruling
from sqljury.core.domain.model import Column, ModelKind, Profile
from sqljury.core.domain.outcome import Outcome
from sqljury.core.domain.record import Record
from sqljury.core.domain.suite import Case, Suite
from sqljury.core.domain.verdict import Verdict
from sqljury.core.errors import SqlJuryError
from sqljury.core.files.text import read_text
from sqljury.core.messages import Words, msg, plural, tr
from sqljury.sessions.catalog import find_session
from sqljury.sessions.session import Session
from sqljury.sessions.state import State
from sqljury.sessions.store import is_sqlite
from sqljury.sessions.wording import ENDINGS, HELD_BACK, PENDING, title

_HINT = msg("A baseline is a session, or the file from `sqljury export SESSION --no-rows -o baseline.jsonl`.")


class ExportedState(State):
    """A run as an export has it: questions, answers and verdicts, but no settings."""

    is_part = False  # whether the run took only some of its suite's questions
    has_variants = True  # whether it records each column's context and prompt, as the first release did not


class Side(NamedTuple):
    path: Path
    state: State

    @property
    def is_export(self) -> bool:
        return isinstance(self.state, ExportedState)

    @property
    def label(self) -> str:
        return self.path.name if self.is_export else self.state.name or self.path.stem

    @property
    def description(self) -> Words:
        if not self.is_export:
            return f"{self.label} · {title(self.state, named=False)}"
        size = len(self.state.rows)
        one = plural(size, "an export of {count} question", "an export of {count} questions")
        if isinstance(self.state, ExportedState) and self.state.is_part:
            one = msg("{export}, a part of the suite", export=one)
        is_scripted = any(profile.kind is ModelKind.SCRIPTED for profile in self.state.plan.profiles)
        return f"{self.label} · {one} · " + tr("scripted answers") if is_scripted else f"{self.label} · {one}"


def read_side(name: str) -> Side:
    """Reads a session, by its path or its name, or an export."""
    path = find_session(name)
    if path.exists() and not is_sqlite(path):
        return Side(path, _read_export(path))
    if not path.exists() and path.suffix == ".jsonl":
        raise SqlJuryError(msg("There is no export at {path}.", path=path), _HINT)
    with Session.open(path) as session:
        return Side(path, session.state)


class _Line(Record, frozen=True):
    case: str
    model: str
    question: str
    outcome: str
    custom_ex: bool | None
    ex: bool | None = None
    rules: tuple[str, ...] = ()
    reason: str = ""
    gold: str | None = None
    sql: str | None = None
    scripted: bool = False
    base_model: str | None = None
    context: str | None = None
    prompt: str | None = None
    explore: bool = False
    repeat: int = 1
    part: bool = False
    reply: str | None = None
    turns: list[msgspec.Raw] | None = None
    deciding_turn: int | None = None  # only a SQL suite has it
    judge_version: int | None = 1  # the first release did not write it


def _read_export(path: Path) -> ExportedState:
    lines = _lines(path)
    golds: dict[str, dict[str, None]] = {line.case: {} for line in lines}
    for line in lines:
        if line.gold:
            golds[line.case][_without_cells(line.gold)] = None
    questions = {line.case: line.question for line in lines}
    to_decline = {line.case for line in lines if line.deciding_turn and line.turns and not line.gold}
    cases = tuple(
        Case(case, questions[case], tuple(golds[case]), unanswerable=case in to_decline) for case in questions
    )
    # A model that has seen rows may have copied them into its SQL, which reports leave out for an agent.
    is_sql = all(golds.values()) and not any(line.reply is not None or line.turns for line in lines)
    is_sql = is_sql or all(line.deciding_turn for line in lines)
    suite = Suite(path.stem, 0, "", "", cases, {}, Prompt("", ""), kind="sql" if is_sql else "agent")
    columns = tuple(map(_column, {line.model: line for line in lines}.values()))
    state = ExportedState(Plan(suite, columns, {}, ""))
    state.is_part = any(line.part for line in lines)
    state.has_variants = all(line.base_model for line in lines)
    for line in lines:
        state.fold(2, Answered(line.model, {line.case: Answer(line.sql)}))
        if line.outcome != PENDING:
            held_back = line.outcome == HELD_BACK
            outcome = Outcome.UNREACHABLE if held_back else Outcome(line.outcome)
            gold = list(golds[line.case]).index(_without_cells(line.gold)) if line.gold else 0
            verdict = Verdict(outcome, line.reason, bool(line.ex), line.rules, gold=gold, held_back=held_back)
            state.fold(2, Judged(2, (Ruling(line.case, {line.model: verdict}),), line.judge_version or 1))
    return state


def _column(line: _Line) -> Column:
    profile = Profile(line.base_model or line.model, "", ModelKind.SCRIPTED if line.scripted else ModelKind.PREDICTIONS)
    return Column(line.model, profile, line.prompt or "", line.context or "", repeat=line.repeat, explores=line.explore)


def _lines(path: Path) -> list[_Line]:
    found: dict[tuple[str, str], _Line] = {}
    for number, text in enumerate(read_text(path).split("\n"), 1):
        if not text.strip():
            continue
        try:
            line = msgspec.json.decode(text, type=_Line)
        except (ValueError, RecursionError) as error:
            cause: Words = msg("this is not a line of an export ({error})", error=error)
        else:
            if not (cause := _fault(line, (line.case, line.model) in found)):
                found[line.case, line.model] = line
                continue
        raise SqlJuryError(msg("{path}, line {number}: {cause}.", path=path, number=number, cause=cause), _HINT)
    # A question typed on the spot has no gold, and is part of no score.
    if scored := [line for line in found.values() if line.outcome != Outcome.NO_GOLD]:
        return scored
    raise SqlJuryError(msg("{path} holds no answers.", path=path), _HINT)


def _fault(line: _Line, is_repeated: bool) -> Words:
    if is_repeated:
        return msg("{model} has a second answer to {case}", model=line.model, case=line.case)
    if line.outcome not in ENDINGS:
        return msg("this release has no outcome named {outcome}", outcome=line.outcome)
    if bool(line.custom_ex) != (line.outcome == Outcome.PASS):
        return msg("custom_ex does not agree with the outcome {outcome}", outcome=line.outcome)
    return ""


def _without_cells(gold: str) -> str:
    """A gold table is exported as comments, of which only the first quotes no cell."""
    lines = gold.splitlines()
    return lines[0] if all(line.startswith("--") for line in lines) else gold
