"""What ties an answer's column to a gold column before any values are looked at."""

from functools import cached_property

from sqljury.core.compare.column_pair import named
from sqljury.core.compare.result import Column, Result
from sqljury.core.messages import Words, msg
from sqljury.core.sql.column_names import Synonyms, folded
from sqljury.core.sql.origin import ValueKind


class ColumnHints:
    """Says which columns share a name or a source expression. Columns are given by position."""

    def __init__(self, gold: Result, answer: Result, synonyms: Synonyms) -> None:
        self._gold, self._answer = gold, answer
        self._gold_names = list(map(folded, gold.table.columns))
        self._answer_names = list(map(folded, answer.table.columns))
        self._synonyms = synonyms

    @cached_property
    def namesakes(self) -> list[list[int]]:
        """For each gold column, the answer's columns that bear its name, or else a synonym."""
        positions: dict[str, list[int]] = {}
        for position, name in enumerate(self._answer_names):
            positions.setdefault(name, []).append(position)
        taken = set(self._gold_names)
        return [
            positions.get(name)
            or sorted(n for alike in self._synonyms.of(name) - taken for n in positions.get(alike, ()))
            for name in self._gold_names
        ]

    @cached_property
    def _owners(self) -> dict[str, int]:
        """For each name, a gold column that it belongs to."""
        owners = {alike: n for n, name in enumerate(self._gold_names) for alike in self._synonyms.of(name)}
        return owners | {name: n for n, name in enumerate(self._gold_names)}

    def likeliest_first(self, gold: Column, answers: list[Column]) -> list[Column]:
        """The answer's columns, ranked by how alike the values look, then by source, then by position."""
        if len(answers) < 2:
            return answers
        checksum, mean = gold.checksum, gold.mean
        # Finding a source means parsing both queries, so it only chooses among twins.
        source = gold.source if sum(other.checksum == checksum for other in answers) > 1 else ()
        return sorted(
            answers,
            key=lambda other: (
                other.checksum != checksum,
                other.values != gold.values,
                not source or other.source != source,
                bool(other.numbers) != bool(gold.numbers),
                abs(other.mean - mean),
                other.position != gold.position,
            ),
        )

    def by(self, gold: int, answer: int) -> str:
        """What ties the two together, as in `Pairing.by`."""
        if self._bears_name(gold, answer):
            return "name" if self._gold_names[gold] == self._answer_names[answer] else "synonym"
        return "source" if self.same_source(gold, answer) else "values"

    def same_source(self, gold: int, answer: int) -> bool:
        source = self._gold.columns[gold].source
        if not source or source != self._answer.columns[answer].source:
            return False
        # COUNT(*) reads the same whatever it counts.
        return not self._gold.tables or not self._gold.tables.isdisjoint(self._answer.tables)

    def misnamed(self, gold: int, answer: int) -> int | None:
        """The other gold column whose name the answer's column bears, if it does not bear this one's."""
        owner = self._owners.get(self._answer_names[answer])
        return None if owner is None or self._bears_name(gold, answer) else owner

    def objection(self, gold: int, answer: int) -> Words:
        """Why names forbid this pairing, or nothing."""
        wanted, found = self._gold.columns[gold], self._answer.columns[answer]
        if (owner := self.misnamed(gold, answer)) is not None:
            return msg(
                "{column} holds the values of the gold's {gold}, but is named for its {other}",
                column=named(found),
                gold=named(wanted),
                other=named(self._gold.columns[owner]),
            )
        if answer not in self.namesakes[gold] and self._is_claimed(gold, answer):
            return wrong_column(self._answer.columns[self.namesakes[gold][0]], wanted, found)
        return ""

    def _bears_name(self, gold: int, answer: int) -> bool:
        name, other = self._gold_names[gold], self._answer_names[answer]
        return name == other or (other in self._synonyms.of(name) and other not in self._gold_names)

    def _is_claimed(self, gold: int, answer: int) -> bool:
        """Whether the answer gave another column the gold's name, and so said which column it means."""
        namesakes = self.namesakes[gold]
        if not namesakes or self.namesakes.count(namesakes) > len(namesakes):
            return False
        column = self._gold.columns[gold]
        # Not so when the engine made the name up from an expression, or two tables both have a `name`.
        return bool(column.given_name) and not (self.same_source(gold, answer) and self._is_homonym(gold))

    def _is_homonym(self, gold: int) -> bool:
        """Whether the namesakes are stored columns too, which bear the name in their own tables."""
        column, namesakes = self._gold.columns[gold], [self._answer.columns[n] for n in self.namesakes[gold]]
        return column.origin.kind is ValueKind.STORED and all(other.has_stored_name for other in namesakes)


def wrong_column(meant: Column, gold: Column, matching: Column) -> Words:
    """The refusal for an answer whose column for the gold's is wrong, though another happens to match."""
    return msg(
        "{column} differs from the gold's {gold}; only {other} has those values",
        column=named(meant),
        gold=named(gold),
        other=named(matching),
    )
