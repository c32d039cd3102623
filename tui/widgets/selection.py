"""Which questions are shown and in what order, and which answer the cursor is on."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from sqljury.sessions.doubts import dissenters, gold_doubt, scale
from sqljury.sessions.filter import Filter
from sqljury.sessions.state import GridRow, State


class Order(NamedTuple):
    label: str
    key: Callable[[GridRow], Any]


class Selection:
    def __init__(self, state: State) -> None:
        self.state = state
        self.filter = Filter(state)
        self.order = 0  # a position in `orders`; the first is the suite's own
        self.strict = False  # whether the grid shows EX rather than custom EX
        self.rows = list(state.rows.values())
        self.index = 0
        self.model = state.models[0]
        self.among_doubts: bool | None = None  # None until triage has begun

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
        if self.among_doubts and index != self.index:
            self.among_doubts = False  # the person has chosen where to go on from
        self.index, self.model = index, model or self.model

    def reveal(self, row: GridRow, model: str | None = None) -> None:
        """Goes to an answer, dropping the filter if that hides it."""
        if row not in self.rows or (model and model not in self.models):
            self.set_filter("")
        self.go_to(self.rows.index(row), model)

    def step_model(self, step: int) -> None:
        self.go_to(self.index, self.models[(self.models.index(self.model) + step) % len(self.models)])

    def step_to_failure(self, step: int) -> bool:
        """Goes to the next unreviewed failure. Golds in doubt come first: failing a wrong gold means nothing."""
        is_first = self.among_doubts is None and step > 0
        if is_first or self.among_doubts:
            rows = range(0 if is_first else self.index + step, len(self.rows) if step > 0 else -1, step)
            doubted = (index for index in rows if gold_doubt(self.state, self.rows[index]))
            if self._go_to_first((index, model) for index in doubted for model in self._dissenters_first(index)):
                self.among_doubts = True
                return True
        from_the_top, self.among_doubts = bool(self.among_doubts) and step > 0, False
        here = -1 if from_the_top else self.index * len(self.models) + self.models.index(self.model) - is_first
        count = len(self.rows) * len(self.models)
        cells = (divmod((here + step * turn) % count, len(self.models)) for turn in range(1, count + 1))
        return self._go_to_first((index, self.models[column]) for index, column in cells)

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
            Order("the suite's order", lambda row: 0),
            Order("golds in doubt first", lambda row: not gold_doubt(state, row)),
            Order("most failures first", lambda row: -passes(row).count(False)),
            Order("where models disagree most", lambda row: -min(passes(row).count(False), passes(row).count(True))),
            Order("where EX and custom EX disagree", lambda row: -lenient(row)),
            Order("this model's outcome", lambda row: verdict_key(row, lambda v: (v.custom_ex, v.ex, v.outcome))),
            Order("this model's rules", lambda row: verdict_key(row, lambda v: (not v.rules, v.rules))),
            Order("hardest first", lambda row: -places.get(row.case.difficulty or "", -1)),
            Order("question type", lambda row: (not row.case.type, row.case.type or "")),
            Order("tag", lambda row: (not row.case.tags, row.case.tags)),
            Order("question text", lambda row: row.case.question.casefold()),
        ]

    def _needs_triage(self, row: GridRow, model: str) -> bool:
        if self.filter.picks_answers:
            return self.filter.picks(row, model)
        if (passed := row.passed(model, strict=self.strict)) is None:
            return model in row.verdicts and bool(gold_doubt(self.state, row))
        return not passed

    def _go_to_first(self, answers: Iterable[tuple[int, str]]) -> bool:
        for index, model in answers:
            if model not in self.rows[index].reviews and self._needs_triage(self.rows[index], model):
                self.index, self.model = index, model
                return True
        return False

    def _dissenters_first(self, index: int) -> list[str]:
        group = dissenters(self.state, self.rows[index])
        return sorted(self.models, key=lambda model: model not in group)
