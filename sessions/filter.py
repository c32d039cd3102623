"""The filter language: `model:qwen is:fail -tag:draft revenue`."""

import json
import re
import unicodedata
from collections.abc import Callable, Iterable
from functools import lru_cache

from sqljury.core.domain.cells import normal
from sqljury.core.domain.gold import text_of
from sqljury.core.domain.outcome import Outcome
from sqljury.core.errors import SqlJuryError
from sqljury.core.messages import Words, msg
from sqljury.sessions.doubts import gold_doubt
from sqljury.sessions.state import GridRow, State

_TERM = re.compile(r'(-?)(?:([a-z_ａ-ｚ]+):)?("(?:[^"\\]|\\.)*"|\S+)')
_NARROW = str.maketrans("\u3000：＂“”－", ' :"""-')  # as a Japanese input method types them
NONE = "none"  # matches a question that has no such label


def term(key: str, value: str | None) -> str:
    value = NONE if value is None else value
    is_one_word = value.split() == [value] and '"' not in value
    return f"{key}:{value if is_one_word else json.dumps(value, ensure_ascii=False)}"


def _clauses(state: State, row: GridRow) -> Iterable[str]:
    database = state.plan.databases.get(row.case.database)
    return _clauses_of(row.case.queries[0], database.schema.dialect) if database and row.case.queries else ()


@lru_cache(maxsize=65536)
def _clauses_of(sql: str, dialect: str) -> tuple[str, ...]:
    from sqljury.core.sql.features import clauses_of  # slow to import

    return clauses_of(sql, dialect)


def _row_states(state: State, row: GridRow) -> Iterable[str]:
    if gold_doubt(state, row):
        yield "doubted"
    if len({verdict.custom_ex for verdict in row.verdicts.values() if verdict.outcome.judged}) > 1:
        yield "split"
    if row.is_relabelled:
        yield "relabelled"
    if row.case.then:
        yield "conversation"
    if row.case.unanswerable or any(later.unanswerable for later in row.case.then):
        yield "unanswerable"


def _answer_states(row: GridRow, model: str) -> Iterable[str]:
    verdict, review, diagnosis = row.verdicts.get(model), row.reviews.get(model), row.diagnoses.get(model)
    yield "reviewed" if review else "unreviewed"
    if model in row.answers and row.answers[model].reused:
        yield "reused"
    if row.is_undecided(model):
        yield "undecided"
    if review and review.passed is not None:
        yield "overridden"
    if verdict:
        yield "pass" if verdict.custom_ex else "fail" if verdict.outcome.judged else "unjudged"
        if verdict.custom_ex and not verdict.ex:
            yield "lenient"
        if any(one.outcome is Outcome.DECLINED for one in verdict.turns or [verdict]):
            yield "declined"
        if verdict.refusals:
            yield "near"
        if verdict.flags:
            yield "flagged"
    if diagnosis and diagnosis.witness:
        yield "refuted"


def _varies(state: State, row: GridRow, model: str) -> bool:
    return {row.passed(run) for run in state.runs.get(model, ())} == {True, False}


# For each key, the values that a question or an answer has.
QUESTION_KEYS: dict[str, Callable[[State, GridRow], Iterable[str]]] = {
    "difficulty": lambda _, row: [row.case.difficulty or NONE],
    "original": lambda _, row: [row.original.difficulty or NONE],
    "type": lambda _, row: [row.case.type or NONE],
    "tag": lambda _, row: row.case.tags or [NONE],
    "clause": lambda state, row: _clauses(state, row) or [NONE],
    "id": lambda _, row: [row.case.id],
}
# For each key, whether a question has that property for a given model.
MODEL_KEYS: dict[str, Callable[[State, GridRow, str], bool]] = {
    "passes": lambda _, row, model: row.passed(model) is True,
    "fails": lambda _, row, model: row.passed(model) is False,
    "passes_ex": lambda _, row, model: row.passed(model, strict=True) is True,
    "fails_ex": lambda _, row, model: row.passed(model, strict=True) is False,
    "passes_reviewed": lambda _, row, model: row.reviewed_pass(model) is True,
    "fails_reviewed": lambda _, row, model: row.reviewed_pass(model) is False,
    "varies": _varies,
}
ANSWER_KEYS: dict[str, Callable[[GridRow, str], Iterable[str]]] = {
    "outcome": lambda row, model: [row.verdicts[model].outcome.value] if model in row.verdicts else [],
    "rule": lambda row, model: row.verdicts[model].rules if model in row.verdicts else (),
    "cause": lambda row, model: row.diagnoses[model].causes if model in row.diagnoses else (),
    "is": _answer_states,
}
STATES: dict[str, Words] = {
    "fail": msg("does not pass custom EX"),
    "pass": msg("right by custom EX"),
    "lenient": msg("EX and custom EX disagree"),
    "undecided": msg("needs review, and nobody has decided"),
    "split": msg("the models disagree"),
    "doubted": msg("the gold is in doubt"),
    "near": msg("almost right, but too different to pass"),
    "flagged": msg("a pass that proves little"),
    "refuted": msg("a lucky pass, which fails on other data"),
    "unjudged": msg("unreachable, or no working gold"),
    "unreviewed": msg("not reviewed yet"),
    "reviewed": msg("a person has reviewed it"),
    "overridden": msg("overridden by a person"),
    "reused": msg("the reply came from another session"),
    "relabelled": msg("its difficulty was changed"),
    "declined": msg("the model declined a question that has an answer"),
    "unanswerable": msg("the right answer is to decline"),
    "conversation": msg("it has follow-ups"),
}
_ROW_STATES = {"split", "doubted", "relabelled", "unanswerable", "conversation"}
_EACH_MUST_HOLD = {"is", *MODEL_KEYS}  # other keys take any of their values


class Filter:
    def __init__(self, state: State, text: str = "") -> None:
        self.text = text.strip()
        self.models = state.models
        self._state = state
        self._of_questions: list[tuple[Callable[[State, GridRow], Iterable[str]], set[str], bool]] = []
        self._of_answers: list[tuple[Callable[[GridRow, str], Iterable[str]], set[str], bool]] = []
        self._words: list[tuple[str, bool]] = []
        groups: dict[tuple[str, bool, str], set[str]] = {}
        for minus, key, written in _TERM.findall(self.text.translate(_NARROW)):
            key, value = normal(key), _unquoted(written)
            if key in (*QUESTION_KEYS, *ANSWER_KEYS, *MODEL_KEYS, "model"):
                groups.setdefault((key, not minus, value if key in _EACH_MUST_HOLD else ""), set()).add(value)
            else:
                self._words.append((normal(f"{key}:{value}" if key else value), not minus))
        for (key, wanted, _), values in groups.items():
            self._add(key, values, wanted)

    @property
    def picks_answers(self) -> bool:
        return bool(self._of_answers)

    def shows(self, row: GridRow) -> bool:
        for values_of, values, wanted in self._of_questions:
            if values.isdisjoint(map(normal, values_of(self._state, row))) == wanted:
                return False
        if self._words:
            answers = [row.answers[model] for model in self.models if model in row.answers]
            sql = [one.sql or "" for answer in answers for one in (answer, *answer.then)]
            asked = [text for one in row.case.each_turn for text in (one.question, *map(text_of, one.golds))]
            text = unicodedata.normalize("NFKC", "\n".join([row.case.id, *asked, *sql]))
            if any((word in text.casefold()) != wanted for word, wanted in self._words):
                return False
        return not self._of_answers or any(self.picks(row, model) for model in self.models)

    def picks(self, row: GridRow, model: str) -> bool:
        return all(values.isdisjoint(of(row, model)) != wanted for of, values, wanted in self._of_answers)

    def _add(self, key: str, written: set[str], wanted: bool) -> None:
        values = set(map(normal, written))
        if key == "model":
            named = [name for value in written for name in self._models_named(value)]
            self.models = [model for model in self.models if (model in named) == wanted]
            if not self.models:
                raise SqlJuryError(msg("That leaves no model to show."))
        elif key == "is" and not values <= STATES.keys():
            raise SqlJuryError(msg("is: takes one of {states}.", states=", ".join(STATES)))
        elif key == "is" and values <= _ROW_STATES:
            self._of_questions.append((_row_states, values, wanted))
        elif key in MODEL_KEYS:
            models, holds = self._models_named(*written), MODEL_KEYS[key]
            self._of_questions.append((lambda state, row: [key for m in models if holds(state, row, m)], {key}, wanted))
        elif key in QUESTION_KEYS:
            self._of_questions.append((QUESTION_KEYS[key], values, wanted))
        else:
            self._of_answers.append((ANSWER_KEYS[key], values, wanted))

    def _models_named(self, value: str) -> list[str]:
        models = self._state.models
        found = [value] if value in models else [model for model in models if normal(value) in normal(model)]
        if not found:
            raise SqlJuryError(msg("No model is named {name}.", name=value))
        return found


def _unquoted(written: str) -> str:
    try:
        return str(json.loads(written)) if written.startswith('"') else written
    except ValueError:
        return written.strip('"')
