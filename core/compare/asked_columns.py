"""Chooses which of an answer's columns is the one asked for, for each column of the gold.

The verdict, its reason, the tables on the screen and the repair all follow this choice. A name settles it where it
can. Otherwise column_fit.py weighs the candidates, and holding the gold's values wins only against a slight lead.
"""

from collections.abc import Callable, Iterator
from functools import cached_property

from sqljury.core.compare.column_conditions import has_plain_name, is_a_part, support_for_names
from sqljury.core.compare.column_fit import Wanted
from sqljury.core.compare.column_makeup import Holds, are_one_kind, holds, is_aggregated, is_typed_in, look_alike
from sqljury.core.compare.column_pair import named
from sqljury.core.compare.result import Column, Result
from sqljury.core.compare.settings import Settings
from sqljury.core.compare.unit_words import names_another_unit
from sqljury.core.domain.cells import quoted
from sqljury.core.domain.verdict import Pairing
from sqljury.core.messages import Words, msg
from sqljury.core.sql.column_names import folded
from sqljury.core.sql.meanings import are_opposed, meanings
from sqljury.core.sql.origin import ValueKind

_CLEAR = 1.0  # the lead by which a column is the asked one, whatever another holds
_SLIGHT = 0.2  # a lead below this tells nothing
_SMALL = 100  # among a few counts below this, one is likely to be right by chance
_MANY = 8  # among this many other numbers, one of any size may be right by chance
_MOST_TRIED = 8  # columns, when pairing one by its values

# The share of a gold column's cells that an answer's column agrees with.
Overlap = Callable[[Column, Column], float]


class AskedColumns:
    """Columns are given by position. Nothing is parsed or weighed until two columns compete."""

    def __init__(self, gold: Result, answer: Result, settings: Settings) -> None:
        self._gold, self._answer, self._settings = gold, answer, settings
        self._gold_names = list(map(folded, gold.table.columns))
        self._answer_names = list(map(folded, answer.table.columns))
        self._synonyms = settings.synonyms
        self._name_fits: dict[tuple[int, int], float] = {}
        self._objections: dict[tuple[int, int], Words] = {}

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

    def objection(self, gold: int, answer: int) -> Words:
        """Why the answer's column is not the one asked for, though it holds the gold's values, or nothing."""
        if answer in self.namesakes[gold]:
            return ""
        if (gold, answer) not in self._objections:
            self._objections[gold, answer] = self._objection(gold, answer)
        return self._objections[gold, answer]

    def doubt(self, gold: int, answer: int, spare: list[int], agrees: Callable[[int, int], bool]) -> Words:
        """Why only a person can say whether this is the asked column. `spare` are the columns left unpaired."""
        wanted, found = self._gold.columns[gold], self._answer.columns[answer]
        if answer in self.namesakes[gold]:
            # Two tables may each have a `name`, but a query that gives two figures one name has not chosen.
            twins = (n for n in self.namesakes[gold] if n in spare and not self._answer.columns[n].has_stored_name)
            if any(not agrees(gold, n) and not self._is_the_stored_column(gold, answer) for n in twins):
                return msg(
                    "several columns are named as the gold's {gold}, and only one has its values", gold=named(wanted)
                )
            return ""
        others = [n for n in spare if self._are_alike(gold, n) or holds(self._answer.columns[n]) is holds(found)]
        for other in others:
            if self._is_homonym(gold, other, answer):
                continue
            tests = (self._is_close, self._may_be_exchanged, self._is_claimed_by)
            rival = self._answer.columns[other]
            is_in_other_rows = rival.checksum == found.checksum and rival.values != found.values
            if any(test(gold, other, answer) for test in tests) and (
                (is_in_other_rows and is_aggregated(rival)) or not agrees(gold, other)
            ):
                return msg(
                    "{column} has the values of the gold's {gold}, but {other} may as well be the column asked for",
                    column=named(found),
                    gold=named(wanted),
                    other=named(rival),
                )
        if self._is_guess(gold, answer, others):
            return msg(
                "{column} is {value} like the gold, but it is one of several numbers: it may be a guess",
                column=named(found),
                value=quoted(wanted.values[0]),
            )
        if names_another_unit(found, wanted, self._settings.question):
            return msg(
                "{column} has the values of the gold's {gold}, but its name gives another unit",
                column=named(found),
                gold=named(wanted),
            )
        is_opposed = are_opposed(meanings(wanted.name), meanings(found.name)) and wanted.given_name and found.given_name
        if is_opposed or self._wanted[gold].is_contradicted_by(found):
            return msg(
                "{column} has the values of the gold's {gold}, but its name says the opposite",
                column=named(found),
                gold=named(wanted),
            )
        return ""

    def choose(self, overlap: Overlap) -> list[Pairing]:
        """The asked columns of an answer that need not agree with the gold."""
        golds, answers = self._gold.columns, self._answer.columns
        wanted, free = list(range(len(golds))), list(range(len(answers)))
        found: list[Pairing] = []

        def pair(one: int, other: int, by: str) -> None:
            wanted.remove(one)
            free.remove(other)
            found.append(Pairing(one, other, by))

        for one in list(wanted):
            if namesakes := [other for other in self.namesakes[one] if other in free]:
                if namesakes[1:]:
                    namesakes.sort(key=lambda other: -overlap(golds[one], answers[other]))
                pair(one, namesakes[0], self.by(one, namesakes[0]))
        for one in list(wanted):
            alike = [other for other in free if self._are_alike(one, other)]
            is_alone = len(alike) == 1 and sum(self._are_alike(n, alike[0]) for n in wanted) == 1
            if is_alone and ((agrees := overlap(golds[one], answers[alike[0]])) or len(free) == len(wanted)):
                pair(one, alike[0], "values" if agrees else "position")
        for _, one, other, by in sorted(self._candidates(wanted, free, overlap) if len(wanted + free) > 2 else ()):
            if one in wanted and other in free:
                pair(one, other, by)
        if len(wanted) == len(free) == 1:
            pair(wanted[0], free[0], "position")
        return sorted(found, key=lambda pairing: pairing.gold)

    def likeliest_first(self, gold: Column, answers: list[Column]) -> list[Column]:
        """The answer's columns, ranked by how alike the values look, then by fit, then by position."""
        if len(answers) < 2:
            return answers
        checksum, mean = gold.checksum, gold.mean
        # Weighing means parsing both queries, so it only chooses among twins.
        twins = [other for other in answers if other.checksum == checksum]
        fits = {other: self._fit(gold.position, other.position) for other in twins} if twins[1:] else {}
        return sorted(
            answers,
            key=lambda other: (
                other.checksum != checksum,
                other.values != gold.values,
                -fits.get(other, 0),
                bool(other.numbers) != bool(gold.numbers),
                abs(other.mean - mean),
                other.position != gold.position,
            ),
        )

    def by(self, gold: int, answer: int) -> str:
        """What ties the two together, as in `Pairing.by`."""
        if self._bears_name(gold, answer):
            return "name" if self._gold_names[gold] == self._answer_names[answer] else "synonym"
        if self.same_source(gold, answer):
            return "source"
        return "meaning" if self._name_fit(gold, answer) >= _CLEAR else "values"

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

    @cached_property
    def _owners(self) -> dict[str, int]:
        """For each name, a gold column that it belongs to."""
        owners = {alike: n for n, name in enumerate(self._gold_names) for alike in self._synonyms.of(name)}
        return owners | {name: n for n, name in enumerate(self._gold_names)}

    @cached_property
    def _wanted(self) -> list[Wanted]:
        return [column.derived(Wanted, self._settings) for column in self._gold.columns]

    @cached_property
    def _holds(self) -> tuple[list[Holds], list[Holds]]:
        return list(map(holds, self._gold.columns)), list(map(holds, self._answer.columns))

    def _bears_name(self, gold: int, answer: int) -> bool:
        name, other = self._gold_names[gold], self._answer_names[answer]
        return name == other or (other in self._synonyms.of(name) and other not in self._gold_names)

    def _are_alike(self, gold: int, answer: int) -> bool:
        return self._holds[0][gold] is self._holds[1][answer]

    def _name_fit(self, gold: int, answer: int) -> float:
        if (gold, answer) not in self._name_fits:
            self._name_fits[gold, answer] = self._wanted[gold].name_fit(self._answer.columns[answer])
        return self._name_fits[gold, answer]

    def _fit(self, gold: int, answer: int) -> float:
        fit = self._name_fit(gold, answer) - self._wanted[gold].distance(self._answer.columns[answer])
        return fit + 2 * _CLEAR * self._is_the_stored_column(gold, answer)

    def _lead(self, gold: int, rival: int, answer: int) -> float:
        """How much better the rival fits than the answer's column."""
        by_name = self._name_fit(gold, rival) - self._name_fit(gold, answer)
        if (holder := self._holder(gold, rival)) is not None:
            # The rival stands for another gold column, so only the names can say that the two are exchanged.
            for_holder = self._name_fit(holder, answer) - self._name_fit(holder, rival)
            # `city_total` is no city, so between a figure and a label both names must be out of place.
            least = -_CLEAR / 2 if self._are_alike(gold, rival) else _CLEAR / 2
            return by_name + for_holder - _CLEAR / 2 if for_holder > least else -_CLEAR
        # The question's words do not outweigh the whole of the gold's name with nothing against it.
        wanted, own, other = self._wanted[gold], self._answer.columns[answer], self._answer.columns[rival]
        if wanted.share_of_name(own) == 1 > wanted.share_of_name(other) and wanted.says_only_what_is_asked(own):
            return min(by_name, -_CLEAR)
        lead = self._fit(gold, rival) - self._fit(gold, answer)
        # `trips`, made just as the gold's `rides` is, may be a synonym that we lack, and `ride_minutes` is not one.
        is_silent = wanted.says_nothing(own) and self.same_source(gold, answer)
        return lead - 1.5 * _CLEAR if is_silent and not wanted.says_only_what_is_asked(other) else lead

    def _is_close(self, gold: int, rival: int, answer: int) -> bool:
        """Whether the rival fits about as well. Against a better name, how the columns are made must say more."""
        fit = self._name_fit(gold, rival)
        if fit <= 0:
            return False
        is_better_named = fit > self._name_fit(gold, answer) + _SLIGHT
        return self._lead(gold, rival, answer) > (-_CLEAR / 2 if is_better_named else -_SLIGHT)

    def _may_be_exchanged(self, gold: int, rival: int, answer: int) -> bool:
        """Whether two figures could stand under each other's names, with nothing to show that they do not."""
        wanted, own, other = self._wanted[gold], self._answer.columns[answer], self._answer.columns[rival]
        said, rival_said = meanings(own.given_name), meanings(other.given_name)
        if not (said or rival_said) or not is_aggregated(own):
            return False
        lead = self._name_fit(gold, answer) - self._name_fit(gold, rival)
        if as_named := support_for_names(own, other):
            return as_named < 0 and lead < 2 * _CLEAR
        if not are_one_kind(own, other):
            has_the_name = wanted.share_of_name(other) == 1 and not wanted.share_of_name(own)
            return (lead < -_SLIGHT or has_the_name) and self._name_fit(gold, rival) > 0
        # A plain name suits the whole, and it is the part whose name must say more.
        if is_a_part(own) != is_a_part(other) and has_plain_name(own) != has_plain_name(other):
            if has_plain_name(own):
                return is_a_part(own)
            if is_a_part(other):
                return True
        if wanted.share_of_name(own) == 1 > wanted.share_of_name(other) and wanted.says_only_what_is_asked(own):
            return False
        return lead < _SLIGHT or self._name_fit(gold, answer) < _SLIGHT

    def _is_mixed(self, gold: int, rival: int, answer: int) -> bool:
        """Whether something speaks for the answer's column too, so that a better named rival leaves only a doubt."""
        wanted, own, other = self._wanted[gold], self._answer.columns[answer], self._answer.columns[rival]
        if self._holder(gold, rival) is not None or wanted.names_another(own) or not are_one_kind(own, other):
            return False
        if support_for_names(own, other) < 0:
            return False
        return (is_a_part(own) and not is_a_part(other)) or wanted.has_asked_word(own, other)

    def _holder(self, gold: int, answer: int) -> int | None:
        """Another gold column, with no namesake, whose values the answer's column seems to have."""
        column = self._answer.columns[answer]
        return next((n for n in self._unnamed if n != gold and look_alike(self._gold.columns[n], column)), None)

    @cached_property
    def _unnamed(self) -> list[int]:
        return [n for n, namesakes in enumerate(self.namesakes) if not namesakes]

    def _objection(self, gold: int, answer: int) -> Words:
        wanted, found = self._gold.columns[gold], self._answer.columns[answer]
        if (owner := self.misnamed(gold, answer)) is not None:
            return msg(
                "{column} holds the values of the gold's {gold}, but is named for its {other}",
                column=named(found),
                gold=named(wanted),
                other=named(self._gold.columns[owner]),
            )
        if (meant := self._meant_instead(gold, answer)) is None:
            return ""
        return msg(
            "{column} differs from the gold's {gold}; only {other} has those values",
            column=named(self._answer.columns[meant]),
            gold=named(wanted),
            other=named(found),
        )

    def _meant_instead(self, gold: int, answer: int) -> int | None:
        """The column that is clearly the asked one, if this one is not."""
        for other in self.namesakes[gold]:
            # `churned_customers` may be meant though the gold says `customers`, which leaves a doubt.
            if self._is_claimed_by(gold, other, answer) and self._lead(gold, answer, other) < 2 * _CLEAR:
                return other
        leads = {other: self._lead(gold, other, answer) for other in self._rivals(gold, answer)}
        clear = (other for other, lead in leads.items() if lead >= _CLEAR and not self._is_mixed(gold, other, answer))
        return max(clear, key=leads.__getitem__, default=None)

    def _rivals(self, gold: int, answer: int) -> Iterator[int]:
        """The other columns that have something to say for themselves, and belong to no other gold column."""
        for other, name in enumerate(self._answer_names):
            if other == answer or name in self._owners:
                continue
            is_alike = self._are_alike(gold, other) or self._holds[1][other] is self._holds[1][answer]
            # A figure and a label can only be exchanged if the answer named both itself.
            if not is_alike and not (self._is_renamed(other) and self._is_renamed(answer)):
                continue
            is_named = self._wanted[gold].may_fit(self._answer.columns[other]) and self._name_fit(gold, other) > 0
            if not (is_named or self._is_the_stored_column(gold, other)) or self._is_homonym(gold, other, answer):
                continue
            fit = self._name_fit(gold, other)
            others = (n for n in self._unnamed if n != gold and self._are_alike(n, other))
            is_free = is_alike and all(self._name_fit(n, other) < max(fit, _SLIGHT) for n in others)
            if is_free or self._holder(gold, other) is not None:
                yield other

    def _is_renamed(self, answer: int) -> bool:
        name = self._answer_names[answer]
        return name.isidentifier() and name not in self._owners

    def _is_the_stored_column(self, gold: int, answer: int) -> bool:
        return self._gold.columns[gold].origin.kind is ValueKind.STORED and self.same_source(gold, answer)

    def _is_claimed_by(self, gold: int, other: int, answer: int) -> bool:
        """Whether the answer gave the other column the gold's name, and so said which column it means."""
        namesakes, column = self.namesakes[gold], self._gold.columns[gold]
        if other not in namesakes or self.namesakes.count(namesakes) > len(namesakes):
            return False
        # Not so when the engine made the name up from an expression, or two tables both have a `name`.
        return bool(column.given_name) and not self._is_homonym(gold, other, answer)

    def _is_homonym(self, gold: int, other: int, answer: int) -> bool:
        """Whether the answer has the gold's stored column, and the other only bears its name from its own table."""
        return self._is_the_stored_column(gold, answer) and self._answer.columns[other].has_stored_name

    def _is_guess(self, gold: int, answer: int, others: list[int]) -> bool:
        """Whether only its value ties the column to the gold's, and the answer had a fair chance of hitting that."""
        if not self.rests_on_one_value(gold, answer, others):
            return False
        figures = [self._answer.columns[n] for n in (answer, *others) if self._holds[1][n] is Holds.FIGURES]
        if len(figures) > _MANY or is_typed_in(figures[0]):
            return True
        numbers = self._gold.columns[gold].numbers or self._answer.columns[answer].numbers
        return all(value < _SMALL and value == int(value) for value in numbers)

    def rests_on_one_value(self, gold: int, answer: int, spare: list[int]) -> bool:
        """Whether a single number is all that picks this column out from the other numbers."""
        others = [other for other in spare if self._holds[1][other] is Holds.FIGURES]
        if len(self._gold) != 1 or not others or self._holds[0][gold] is not Holds.FIGURES:
            return False
        if answer in self.namesakes[gold] or self._name_fit(gold, answer) >= _CLEAR:
            return False
        return not self.same_source(gold, answer) or any(self.same_source(gold, other) for other in others)

    def _candidates(
        self, wanted: list[int], free: list[int], overlap: Overlap
    ) -> Iterator[tuple[float, int, int, str]]:
        """Each pairing that has something for it, with a number that is lower the better it is."""
        for one in wanted:
            column, shares = self._gold.columns[one], {}
            for other in self.likeliest_first(column, [self._answer.columns[n] for n in free])[:_MOST_TRIED]:
                shares[other.position] = overlap(column, other)
            for position in free:
                share, by = shares.get(position, 0), self.by(one, position)
                is_named = self._wanted[one].share_of_name(self._answer.columns[position])
                if not (share or is_named or by == "source" or self._are_alike(one, position)):
                    continue
                if by == "values" and not share:
                    by = "position"
                # A column that agrees throughout is the asked one, unless the verdict would refuse it too.
                agrees = share == 1 and not self.objection(one, position)
                bonus = 100 if agrees else 0 if share == 1 else 2 * _CLEAR * share
                yield -self._fit(one, position) - bonus, one, position, by
