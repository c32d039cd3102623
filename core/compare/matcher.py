"""Searches for the rules under which one answer's result equals one gold's."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Any

from sqljury.core.compare.asked_columns import AskedColumns
from sqljury.core.compare.column_pair import ColumnPair, RuleUse
from sqljury.core.compare.column_search import pairings
from sqljury.core.compare.expected_rows import ExpectedRows, RowPairs, same_values
from sqljury.core.compare.nested import Parts, parts
from sqljury.core.compare.result import Column, Result, as_number
from sqljury.core.compare.rule import Match, Rule
from sqljury.core.compare.rules import RULES
from sqljury.core.compare.settings import Settings
from sqljury.core.domain.names import RULE_NAMES
from sqljury.core.messages import Words, msg

_REWRITING_RULES = sorted(
    (rule for rule in RULES if type(rule).rewrite is not Rule.rewrite), key=lambda rule: rule.stage
)


def rewritings(plain: ColumnPair, rules: frozenset[str], settings: Settings) -> Iterator[ColumnPair]:
    """Every way in which the rules can rewrite the pair, beginning with the pair itself."""
    yield from _plain_rewritings(plain, rules, settings)
    if (gold := parts(plain.gold)) and (answer := parts(plain.answer)):
        yield from _nested_rewritings(plain, gold, answer, rules, settings)


def with_presumed(pair: ColumnPair, rules: frozenset[str], settings: Settings) -> ColumnPair:
    """The pair with the rules that whole rows may need, though the column alone does not."""
    for rule in _REWRITING_RULES:
        if rule.name in rules and rule.is_presumed(pair):
            pair = next(rule.rewrite(pair, settings), pair)
    return pair


def _plain_rewritings(plain: ColumnPair, rules: frozenset[str], settings: Settings) -> Iterator[ColumnPair]:
    """The rewritings of plain values, those with fewer rules first. Rules of one stage exclude each other."""
    yield plain
    level = [(plain, -1)]
    while level:
        previous, level = level, []
        for pair, stage in previous:
            for rule in _REWRITING_RULES:
                if rule.stage > stage and rule.name in rules:
                    for further in rule.rewrite(pair, settings):
                        if further.use and further.use.rule in rules:
                            level.append((further, rule.stage))
                            yield further


def _nested_rewritings(
    plain: ColumnPair, gold: Parts, answer: Parts, rules: frozenset[str], settings: Settings
) -> Iterator[ColumnPair]:
    """Reads the values at each place as a column of their own, if all of them can agree."""
    if gold.columns.keys() != answer.columns.keys():
        return
    read = {}
    for path, column in gold.columns.items():
        if not (found := _agreeing(ColumnPair(column, answer.columns[path]), rules, settings)):
            return
        read[path] = found
    settled = {path: _settled(pair) for path, pair in read.items()}
    columns = (
        plain.gold.rewritten(gold.joined({path: both[0] for path, both in settled.items()})),
        plain.answer.rewritten(answer.joined({path: both[1] for path, both in settled.items()})),
    )
    used = tuple(pair for pair in read.values() if pair.use)
    if gold.from_text or answer.from_text:
        if "value_type" not in rules:
            return
        use = RuleUse("value_type", msg("is read as JSON"), plain.answer if answer.from_text else plain.gold)
        used = (plain.then(use, columns[1] if answer.from_text else columns[0]), *used)
    if used:
        yield ColumnPair(*columns, use=used[0].use, parts=used)


def _agreeing(plain: ColumnPair, rules: frozenset[str], settings: Settings) -> ColumnPair | None:
    """The pair with the fewest rules under which the two hold the same values, or else a refused one."""
    if len(plain.gold.values) != len(plain.answer.values):
        return None
    refused = None
    for pair in filter(same_values, _plain_rewritings(plain, rules, settings)):
        if not pair.is_refused:
            return with_presumed(pair, rules, settings)
        refused = refused or pair
    return refused


def _settled(pair: ColumnPair) -> tuple[Sequence[Any], Sequence[Any]]:
    """Both columns, with one value for each run of numbers in which every gold is close to every answer."""
    gold, answer, tolerance = pair.gold, pair.answer, pair.tolerance
    if tolerance is None:
        return gold.values, answer.values
    for_gold: dict[float, float] = {}
    for_answer: dict[float, float] = {}
    first = None
    for one, other in zip(gold.numbers, answer.numbers, strict=True):
        if first is None or not (tolerance.allows(first[0], other) and tolerance.allows(one, first[1])):
            first = one, other
        for_gold.setdefault(one, first[0])
        for_answer.setdefault(other, first[0])
    return _replaced(gold, for_gold), _replaced(answer, for_answer)


def _replaced(column: Column, numbers: dict[float, float]) -> list[Any]:
    return [value if (number := as_number(value)) is None else numbers[number] for value in column.values]


_MOST_REVIEWS = 200


class Matcher:
    def __init__(self, gold: Result, answer: Result, settings: Settings) -> None:
        self.gold = gold
        self.answer = answer
        self.settings = settings
        self.asked = AskedColumns(gold, answer, settings)
        self._agreeing: dict[tuple[object, ...], ColumnPair | None] = {}
        self._rows: dict[tuple[object, ...], RowPairs | None] = {}
        self._ranked: dict[tuple[Result, int], list[Column]] = {}

    def match(self, rules: frozenset[str], *, unguarded: bool = False) -> Match | None:
        """The first match under these rules. With `unguarded` it may be a refused one, to explain a near miss."""
        spare = len(self.answer.columns) - len(self.gold.columns)
        if not self.gold or not self.answer or spare < 0 or (spare and "extra_columns" not in rules):
            return None
        for expected in self._expectations(rules):
            options = partial(self._options, expected, rules, unguarded)
            found = pairings(expected, options, in_order="column_order" not in rules)
            for chosen in islice(found, _MOST_REVIEWS):
                match = self._reviewed(expected, chosen)
                if match and (unguarded or not match.refused):
                    return match
        return None

    def smallest(self, match: Match) -> Match:
        """Drops rules, the last in the table first, until each one left is needed."""
        rules = self.settings.rules
        for name in reversed(RULE_NAMES):
            if name not in match.rules:
                rules -= {name}
            elif smaller := self.match(rules - {name}):
                match, rules = smaller, rules - {name}
        return match

    def flags(self, match: Match) -> list[Words]:
        return [flag for rule in RULES if rule.name in match.rules and (flag := rule.flag(match, self))]

    def agreeing_pair(
        self, gold: Column, answer: Column, expected: ExpectedRows, rules: frozenset[str], unguarded: bool = False
    ) -> ColumnPair | None:
        """The pair with the fewest rules under which the two columns can agree."""
        key = (gold, answer, expected.as_sets, rules, unguarded)
        if key not in self._agreeing:
            found: ColumnPair | None = None
            for pair in rewritings(ColumnPair(gold, answer), rules, self.settings):
                if not pair.is_refused:
                    if expected.holds_column(pair):
                        found = with_presumed(pair, rules, self.settings)
                        break
                elif unguarded and (not found or _only_doubted(pair) > _only_doubted(found)):
                    found = pair if expected.holds_column(pair) else found
            self._agreeing[key] = found
        return self._agreeing[key]

    def _expectations(self, rules: frozenset[str]) -> Iterator[ExpectedRows]:
        """The row sets to try, strictest first, so that the gold is run for its ties only when they may matter."""
        places = range(len(self.gold)) if self.settings.order_counts(self.gold) else None
        expectations = [ExpectedRows(self.gold, self.answer, places, required=len(self.gold))]
        if expectations[0].possible:
            yield expectations[0]
        for rule in (rule for rule in RULES if rule.name in rules):
            for expected in list(expectations):
                if wider := rule.widen(expected, self):
                    expectations.append(wider)
                    if wider.possible:
                        yield wider

    def _options(
        self, expected: ExpectedRows, rules: frozenset[str], unguarded: bool, position: int
    ) -> Iterator[ColumnPair]:
        gold = expected.gold.columns[position]
        spare = len(self.answer.columns) - len(self.gold.columns)
        for answer in self._likeliest_first(gold):
            if "column_order" not in rules and not position <= answer.position <= position + spare:
                continue
            pair = self.agreeing_pair(gold, answer, expected, rules, unguarded)
            if pair and (unguarded or not self.asked.objection(position, answer.position)):
                yield pair

    def _likeliest_first(self, gold: Column) -> Iterator[Column]:
        columns, namesakes = self.answer.columns, self.asked.namesakes[gold.position]
        yield from (columns[position] for position in namesakes)
        key = (gold.result, gold.position)
        if key not in self._ranked:
            others = [column for column in columns if column.position not in namesakes]
            self._ranked[key] = self.asked.likeliest_first(gold, others)
        yield from self._ranked[key]

    def _reviewed(self, expected: ExpectedRows, chosen: list[ColumnPair]) -> Match | None:
        """The match that these pairs make if whole rows agree, with what each rule's review adds."""
        key = (tuple(use.rule for use in expected.uses), *(pair[:3] for pair in chosen))
        if key not in self._rows:
            self._rows[key] = expected.match([pair.paired for pair in chosen])
        if (rows := self._rows[key]) is None:
            return None
        match = Match(expected, chosen, rows, [use for pair in chosen for use in pair.uses] + [*expected.uses])
        for rule in RULES:
            if use := rule.review(match, self):
                match.uses.append(use)
        match.uses[:0] = self._unasked(match)
        return match

    def _unasked(self, match: Match) -> list[RuleUse]:
        """The refusal of a match whose columns are not, or may not be, the ones asked for."""
        asked, spare, pairs = self.asked, match.spare, list(enumerate(match.positions))
        rule = "extra_columns" if spare else "column_order"

        def agrees(gold: int, answer: int) -> bool:
            columns = match.expected.gold.columns[gold], self.answer.columns[answer]
            return bool(self.agreeing_pair(*columns, match.expected, self.settings.rules, unguarded=True))

        if objection := next(filter(None, (asked.objection(*pair) for pair in pairs)), ""):
            return [RuleUse(rule, refusal=objection)]
        doubt = next(filter(None, (asked.doubt(*pair, spare, agrees) for pair in pairs)), "")
        return [RuleUse(rule, refusal=doubt, needs_review=True)] if doubt else []


def _only_doubted(pair: ColumnPair) -> bool:
    """Whether a person could accept all that the guards have against the pair."""
    return all(use.needs_review for use in pair.uses if use.refusal)
