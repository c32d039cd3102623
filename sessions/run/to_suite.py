"""Writes a session's edits and judgements to its suite's file, for the screens and for Python."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from sqljury.core.domain.events import WrittenBack
from sqljury.core.errors import SqlJuryError
from sqljury.core.messages import Words, listed, msg
from sqljury.sessions.catalog import as_argument
from sqljury.sessions.session import Session
from sqljury.sessions.state import State

if TYPE_CHECKING:
    from sqljury.suites.editing.write_back import WriteBack


class ToSuite:
    """The session's cases at one moment, so that `plan` may run in another thread."""

    def __init__(self, session: Session) -> None:
        state = session.state
        self._session, self._suite = session, state.suite_on_disk
        rows = (row for row in state.rows.values() if row.case.has_right_answer or not state.has.golds)
        self._cases = tuple(map(state.with_judgements, rows))
        self.cautions = list(_cautions(state))

    def plan(self) -> "WriteBack":
        from sqljury.suites.editing.write_back import plan_write_back  # slow to import

        suite = self._suite
        if suite.has.golds and not suite.builtin and not Path(suite.path).is_file():
            command = f"sqljury rescore {as_argument(self._session.path)} --suite NEW_PLACE"
            hint = msg(
                "If it has moved: {command}\nAdd --database if the data has moved too. Then press W again.",
                command=command,
            )
            raise SqlJuryError(msg("The suite is no longer at {path}.", path=suite.path), hint)
        return plan_write_back(suite, self._cases)

    def write(self, planned: "WriteBack") -> None:
        planned.write()
        if planned.diff and not planned.conflicts:
            self._session.record(WrittenBack(str(planned.target.absolute()), self._cases, planned.suite_id))


def _cautions(state: State) -> Iterator[Words]:
    """Yields what a person might expect the write to do, and it does not."""
    on_disk = {case.id: case.question for case in state.suite_on_disk.cases}
    translated, without_sql = list[str](), list[str]()
    for name, row in state.rows.items():
        if row.case.translations and on_disk.get(name) != row.case.question:
            translated.append(name)
        for model, review in row.reviews.items():
            is_written = model in row.answers and row.answers[model].as_written
            if (review.note or review.passed is not None) and not is_written:
                without_sql.append(f"{name} · {model}")
    if translated:
        yield msg("Reworded in one language only, so check the others: {cases}.", cases=listed(translated, 12))
    if without_sql:
        yield msg("Judged only in this session, since there is no SQL: {answers}.", answers=listed(without_sql, 12))
