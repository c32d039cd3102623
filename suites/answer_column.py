"""Finds the answers among a table's columns. A benchmark's own records keep the gold under names such as `SQL`."""

import re

from sqljury.core.domain.suite import Suite
from sqljury.core.errors import SqlJuryError
from sqljury.suites.column_names import ANSWER, EITHER, GOLD, QUESTION
from sqljury.suites.table import Table

# Not all of them, since a gold may have been mended after the import.
_SHARE_OF_A_COPY = 0.8


def answer_column(table: Table, suite: Suite) -> int:
    """The column of answers. Raises if it could be the gold, or if another column could be the answers."""
    golds = {_squeezed(gold) for case in suite.cases for gold in case.golds}
    named, either, gold = table.called(ANSWER), table.called(EITHER), table.called(GOLD)
    with_sql = [column for column in range(len(table.names)) if column not in gold and table.holds_sql(column)]
    if named:
        likely = [column for column in named if column in with_sql] or [*named, *either]
    elif either:
        column = next((column for column in either if column in with_sql), either[0])
        others = [other for other in range(len(table.names)) if other != column and other not in gold]
        if not _copies(table, column, golds):
            rivals = [other for other in others if other in with_sql and not _copies(table, other, golds)]
            # Beside a column that is named as the gold, the plain name is the answer.
            likely = [column, *(other for other in rivals if not gold and not _quotes(table, other, column))]
        else:
            rivals = [other for other in others if _mentions_sql(table, other) and not _quotes(table, other, column)]
            if not gold and not rivals and table.called(QUESTION):
                name = table.names[column]
                hint = (
                    f"Name the column of answers with --column sql=NAME. If it is this one, give --column sql={name}."
                )
                raise SqlJuryError(f"{table.place}: `{name}` holds the suite's golds, and not answers.", hint)
            likely = [column, *(other for other in rivals if not gold or other in with_sql)]
        likely += [
            other for other in table.called([table.names[column]]) if other not in likely and _is_text(table, other)
        ]
    else:
        raise table.missing("sql", ("sql", *ANSWER))
    if len(likely) > 1:
        names = " or ".join(f"`{table.names[column]}`" for column in likely[:10])
        raise SqlJuryError(f"{table.place}: the answers could be in {names}.", "Choose with --column sql=NAME.")
    return likely[0]


def _copies(table: Table, column: int, golds: set[str]) -> bool:
    """Whether the column repeats the golds word for word, which a model hardly does."""
    texts = [_squeezed(value) for value in table.values(column) if isinstance(value, str) and value.strip()]
    return sum(text in golds for text in texts) > _SHARE_OF_A_COPY * len(texts)


def _quotes(table: Table, column: int, answers: int) -> bool:
    """Whether each value holds its row's answer, as the reply that it was taken from does."""
    pairs = zip(table.values(column), table.values(answers), strict=True)
    return all(_squeezed(str(answer or "")) in _squeezed(str(value)) for value, answer in pairs)


def _mentions_sql(table: Table, column: int) -> bool:
    """Whether SQL may be anywhere in the column, such as in a fence or a list."""
    is_question = column in table.called(QUESTION)
    return not is_question and any(re.search(r"(?i)select\s", str(value)) for value in table.values(column))


def _is_text(table: Table, column: int) -> bool:
    return any(isinstance(value, str) for value in table.values(column))


def _squeezed(sql: str) -> str:
    return "".join(sql.split()).rstrip(";")
