"""Finds the column of answers in a sheet or a JSON file, which may hold the golds too."""

import re

from sqljury.core.domain.suite import Suite
from sqljury.core.errors import SqlJuryError
from sqljury.core.messages import either, msg
from sqljury.suites.records.table import ANSWER, EITHER, GOLD, QUESTION, Table

# Not all of them, since a gold may have been mended after the import.
_SHARE_OF_A_COPY = 0.8


def answer_column(table: Table, suite: Suite) -> int:
    """The column of answers. Raises if it could be the gold, or if another column could be the answers."""
    named, plain = table.called(ANSWER), table.called(EITHER)
    if named:
        likely = list(filter(table.holds_sql, named)) or [*named, *plain]
    elif plain:
        column = next(filter(table.holds_sql, plain), plain[0])
        likely = [column, *_rivals(table, column, {_squeezed(gold) for case in suite.cases for gold in case.queries})]
    else:
        raise table.missing("sql", ("sql", *ANSWER))
    if len(likely) > 1:
        names = either(f"`{table.names[column]}`" for column in likely[:10])
        raise SqlJuryError(
            msg("{place}: the answers could be in {names}.", place=table.place, names=names),
            msg("Choose with --column sql=NAME."),
        )
    return likely[0]


def _rivals(table: Table, column: int, golds: set[str]) -> list[int]:
    """The other columns that could hold the answers, if this one, with a name such as `sql`, holds the gold."""
    name, gold = table.names[column], table.called(GOLD)
    namesakes = [other for other in table.called([name]) if other != column]
    twins = [other for other in namesakes if any(isinstance(value, str) for value in table.values(other))]
    others = [other for other in range(len(table.names)) if other not in (column, *gold, *twins)]
    others = [other for other in others if not _quotes(table, other, column)]
    is_copy, has_questions = _copies(table, column, golds), bool(table.called(QUESTION))
    if gold and not is_copy:
        return twins  # beside a column that is named as the gold, the plain name is the answer
    is_suspect = not gold and (is_copy or has_questions)
    with_sql = [other for other in others if table.holds_sql(other) or (is_suspect and _mentions_sql(table, other))]
    rivals = twins + [other for other in with_sql if is_copy or not _copies(table, other, golds)]
    if is_copy and has_questions and not gold and not rivals:
        hint = msg(
            "Name the column of answers with --column sql=NAME. If it is this one, give --column sql={name}.", name=name
        )
        raise SqlJuryError(
            msg("{place}: `{name}` holds the suite's golds, and not answers.", place=table.place, name=name), hint
        )
    return rivals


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


def _squeezed(sql: str) -> str:
    return "".join(sql.split()).rstrip(";")
