"""Which questions are shown and in what order, and which answer the cursor is on."""

from collections.abc import Callable, Iterable, Iterator
from enum import Enum, auto
from typing import Any, NamedTuple

from sqljury.core.messages import Words, msg
from sqljury.sessions.difficulty import scale
from sqljury.sessions.doubts import dissenters, gold_doubt
from sqljury.sessions.filter import Filter
from sqljury.sessions.state import GridRow, State


class Order(NamedTuple):
    label: Words
    key: Callable[[GridRow], Any]


class Round(Enum):
    """What `n` visits, in this order."""

    UNDECIDED = auto()  # no score is final while they wait
    DOUBTS = auto()  # failing a wrong gold means nothing
    FAILURES = auto()


class Selection:
    def __init__(self, state: State) -> None:
        self.state = state
        self.filter = Filter(state)
        self.order = 0  # a position in `orders`; the first is the suite's own
        self.strict = False  # whether the grid shows EX rather than custom EX
        self.rows = list(state.rows.values())
        self.index = 0
        self.model = state.models[0]
        self.round: Round | None = None  # None until triage has begun

    @property
    def models(self) -> list[str]:
        return self.filter.models

    @property
    def row(self) -> GridRow | None:
        return self.rows[self.index] if self.rows else None

    def set_filter(self, text: str) -> None:
        self.filter = Filter(self.state, text)
        self.update(keep_current=False)
        row, models = self.row, self.models
        if self.model not in models or (row and not self.filter.picks(row, self.model)):
            self.model = next((model for model in models if row and self.filter.picks(row, model)), models[0])

    def set_order(self, order: int) -> None:
        self.order = order
        self.rows = []
        self.update()

    def update(self, *, keep_current: bool = True) -> None:
        """Takes in changes. The current row stays in view, so that acting on it never moves the cursor."""
        current, rows = self.row, list(self.state.rows.values())
        if self.filter.text:
            rows = [row for row in rows if (keep_current and row is current) or self.filter.shows(row)]
        if self.order:
            # Rows keep the places that they were sorted into.
            places = {row: place for place, row in enumerate(self.rows)}
            rows.sort(key=self.orders()[self.order].key)
            rows.sort(key=lambda row: places.get(row, len(places)) if keep_current else 0)
        self.rows, self.index = rows, rows.index(current) if current in rows else 0

    def go_to(self, index: int, model: str | None = None) -> None:
        index = max(0, min(index, len(self.rows) - 1))
        if self.round and index != self.index:
            self.round = Round.FAILURES  # the person has chosen where to go on from
        self.index, self.model = index, model or self.model

    def reveal(self, row: GridRow, model: str | None = None) -> None:
        """Goes to an answer, dropping the filter if that hides it."""
        if row not in self.rows or (model and model not in self.models):
            self.set_filter("")
        self.go_to(self.rows.index(row), model)

    def step_model(self, step: int) -> None:
        self.go_to(self.index, self.models[(self.models.index(self.model) + step) % len(self.models)])

    def step_to_failure(self, step: int) -> bool:
        """Goes to the next stop of the round under way or, when it has no more, to the first of a later round."""
        is_first = self.round is None and step > 0
        was_early = self.round in (Round.UNDECIDED, Round.DOUBTS)
        rounds = list(Round) if is_first else list(Round)[list(Round).index(self.round or Round.FAILURES) :]
        for each in rounds:
            goes_on = each is self.round
            self.round = each
            if each is Round.UNDECIDED:
                cells = self._cells(self._here if goes_on else -1, step, wrap=False)
                if self._go_to_first(cell for cell in cells if self._is_undecided(*cell)):
                    return True
            elif each is Round.DOUBTS and (goes_on or step > 0):
                rows = range(self.index + step if goes_on else 0, len(self.rows) if step > 0 else -1, step)
                doubted = (index for index in rows if gold_doubt(self.state, self.rows[index]))
                if self._go_to_first((index, model) for index in doubted for model in self._dissenters_first(index)):
                    return True
        return self._go_to_first(self._cells(-1 if was_early and step > 0 else self._here - is_first, step, wrap=True))

    def step_to_undecided(self) -> None:
        """Goes to the next answer that waits for review, if there is one."""
        if self._go_to_first(cell for cell in self._cells(self._here, 1, wrap=True) if self._is_undecided(*cell)):
            self.round = Round.UNDECIDED

    def orders(self) -> list[Order]:
        state, model = self.state, self.model
        places = {label: place for place, label in enumerate(scale(state))}

        def verdict_key(row: GridRow, key: Callable[..., Any]) -> tuple[Any, ...]:
            return (0, key(row.verdicts[model])) if model in row.verdicts else (1,)

        def lenient(row: GridRow) -> int:
            return sum(verdict.custom_ex != verdict.ex for verdict in row.verdicts.values())

        def passes(row: GridRow) -> list[bool]:
            return [verdict.custom_ex for verdict in row.verdicts.values() if verdict.outcome.judged]

        return [
            Order(msg("the suite's order"), lambda row: 0),
            Order(msg("golds in doubt first"), lambda row: not gold_doubt(state, row)),
            Order(msg("waiting for review first"), lambda row: not any(map(row.is_undecided, state.models))),
            Order(msg("most failures first"), lambda row: -passes(row).count(False)),
            Order(
                msg("where models disagree most"), lambda row: -min(passes(row).count(False), passes(row).count(True))
            ),
            Order(msg("where EX and custom EX disagree"), lambda row: -lenient(row)),
            Order(msg("this model's outcome"), lambda row: verdict_key(row, lambda v: (v.custom_ex, v.ex, v.outcome))),
            Order(msg("this model's rules"), lambda row: verdict_key(row, lambda v: (not v.rules, v.rules))),
            Order(msg("hardest first"), lambda row: -places.get(row.case.difficulty or "", -1)),
            Order(msg("question type"), lambda row: (not row.case.type, row.case.type or "")),
            Order(msg("first tag"), lambda row: (not row.case.tags, row.case.tags)),
            Order(msg("question text"), lambda row: row.case.question.casefold()),
        ]

    @property
    def _here(self) -> int:
        return self.index * len(self.models) + self.models.index(self.model)

    def _cells(self, after: int, step: int, *, wrap: bool) -> Iterator[tuple[int, str]]:
        """Yields each answer's row and model in reading order, or against it, from the one after this place."""
        count = len(self.rows) * len(self.models)
        end = after + step * (count + 1) if wrap else count if step > 0 else -1
        for place in range(after + step, end, step):
            index, column = divmod(place % count, len(self.models))
            yield index, self.models[column]

    def _is_undecided(self, index: int, model: str) -> bool:
        return not self.strict and self.rows[index].is_undecided(model)

    def _needs_triage(self, row: GridRow, model: str) -> bool:
        if model in row.reviews and not row.is_undecided(model):
            return False
        if self.filter.picks_answers:
            return self.filter.picks(row, model)
        if (passed := row.passed(model, strict=self.strict)) is None:
            return model in row.verdicts and bool(gold_doubt(self.state, row))
        return not passed

    def _go_to_first(self, answers: Iterable[tuple[int, str]]) -> bool:
        for index, model in answers:
            if self._needs_triage(self.rows[index], model):
                self.index, self.model = index, model
                return True
        return False

    def _dissenters_first(self, index: int) -> list[str]:
        group = dissenters(self.state, self.rows[index])
        return sorted(self.models, key=lambda model: model not in group)
