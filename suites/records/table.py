"""The records of a sheet or a JSON file, the usual names of their columns, and which column means what."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

from sqljury.core.domain.cells import normal
from sqljury.core.errors import SqlJuryError, suggestion
from sqljury.core.messages import Words, either, msg
from sqljury.core.models.replies.sql_or_prose import opens_statement


def _of_sql(*whose: str) -> tuple[str, ...]:
    """Each word joined to `sql` and to `query`, in either order."""
    pairs = list(product(whose, ("sql", "query", "sql_query", "クエリ", "SQL文")))
    return (*(f"{word}_{what}" for word, what in pairs), *(f"{what}_{word}" for word, what in pairs))


ID = ("case", "case_id", "id", "question_id", "qid", "instance_id", "no", "ケース", "番号", "項番", "質問ID")
QUESTION = (
    *("question", "questions", "質問", "質問文", "問題", "設問", "question_text", "user_question", "nl_question"),
    *("natural_language_query", "natural_language", "nl_query", "user_query", "nlq", "nl", "utterance", "sql_prompt"),
    *("問題文", "質問内容", "問い合わせ", "問い"),
)
_RIGHT = ("gold", "expected", "正解", "golden", "ground_truth", "gt", "reference", "correct", "target", "true", "期待")
_RIGHT_BEFORE_SQL = (*_RIGHT, "verified", "期待する", "期待される", "想定", "模範", "正答")
GOLD = ("gold", *_of_sql(*_RIGHT_BEFORE_SQL), *_RIGHT[1:], "模範解答")
_MADE = ("prediction", "predicted", "pred", "predict", "generated", "予測", "生成")
ANSWER = (*_MADE, *_of_sql(*_MADE, "gen", "model", "llm", "モデル"))
# These name the gold in a file of questions, and the answer in a file of answers.
_ANSWERING = ("回答", "answer", "output", "出力")
EITHER = ("sql", "query", "sql_query", "SQL文", "クエリ", *_of_sql(*_ANSWERING), "回答", "answer")

# For each field, the names that mean it, the surest first.
Headers = Mapping[str, Sequence[str]]


class Row(NamedTuple):
    place: Words  # the file and the line, for a message
    cells: dict[str, str]  # by field; a field with no column, or no key in this record, is absent


@dataclass(frozen=True)
class Table:
    place: Words
    names: list[str]  # of the columns, as they were written
    records: list[tuple[Words, dict[int, object]]]  # each one's place, and its values by column

    def called(self, names: Sequence[str]) -> list[int]:
        """The columns that have one of these names in any spelling, in the order of the names."""
        own = list(map(bare, self.names))
        return [column for name in dict.fromkeys(map(bare, names)) for column, one in enumerate(own) if one == name]

    def values(self, column: int) -> list[object]:
        return [record.get(column) for _, record in self.records]

    def holds_sql(self, column: int) -> bool:
        return any(isinstance(value, str) and opens_statement(value) for value in self.values(column))

    def first(self, columns: Sequence[int], field: str) -> int | None:
        """The first of these columns, unless another of the same name holds something else."""
        if not columns:
            return None
        name = bare(self.names[columns[0]])
        for other in columns[1:]:
            if bare(self.names[other]) == name and self.values(other) != self.values(columns[0]):
                cause = msg(
                    "two columns are named {names} and {other_names}",
                    names=repr(self.names[columns[0]]),
                    other_names=repr(self.names[other]),
                )
                raise SqlJuryError(
                    msg("{place}: {cause}.", place=self.place, cause=cause),
                    msg("Rename one, or choose with --column {field}=NAME.", field=field),
                )
        return columns[0]

    def spelt(self, name: str, field: str) -> int | None:
        """The column with exactly this name, or else with this name in another spelling."""
        columns = self.called([name])
        return self.first([column for column in columns if self.names[column] == name] or columns, field)

    def chosen(self, choices: Mapping[str, str]) -> dict[str, int | None]:
        """The columns that the user named, by field."""
        columns = {field: self.spelt(name, field) for field, name in choices.items()}
        for field, name in choices.items():
            if columns[field] is None:
                raise SqlJuryError(
                    msg("{place}: no column is named {name}.", place=self.place, name=repr(name)),
                    suggestion(name, self.names),
                )
        return columns

    def missing(self, field: str, usual: Sequence[str]) -> SqlJuryError:
        cause = msg(
            "{place}: `{field}` is missing. The columns are: {names}.",
            place=self.place,
            field=field,
            names=", ".join(self.names)[:300],
        )
        return SqlJuryError(cause, column_hint(field, usual))

    def rows(self, columns: Mapping[str, int | None]) -> list[Row]:
        """The text of these columns."""
        found = {field: column for field, column in columns.items() if column is not None}
        return [
            Row(place, {field: text_of(cells[at], place, self.names[at]) for field, at in found.items() if at in cells})
            for place, cells in self.records
        ]


def bare(name: str) -> str:
    """A column's name without its case, width, spaces and punctuation."""
    return re.sub(r"[\W_]", "", normal(name[:100])) or name.strip()


def column_hint(field: str, usual: Sequence[str]) -> Words:
    return msg(
        "Call the column {names}, or give its name with --column {field}=NAME.", names=either(usual[:2]), field=field
    )


def text_of(value: object, place: Words, name: str) -> str:
    if not isinstance(value, str | None):
        raise SqlJuryError(
            msg("{place}: `{name}` must be text.", place=place, name=name), msg("Write it as a JSON string.")
        )
    # Half of a surrogate pair, as in a reply that was cut off, could not be stored.
    return (value or "").encode(errors="replace").decode().strip()
