"""Searches for the fewest and likeliest edits that make an answer pass, and proves them by running them."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import combinations, islice, takewhile
from typing import NamedTuple

from sqlglot import exp

from sqljury.core.compare.align import pair_columns
from sqljury.core.compare.judge import judge, passes
from sqljury.core.compare.result import Result, Run
from sqljury.core.compare.settings import Settings
from sqljury.core.diagnose import MistakeKind
from sqljury.core.diagnose.repair.closeness import closeness
from sqljury.core.diagnose.repair.edit import Edit, edited
from sqljury.core.diagnose.repair.query import Query, read_query
from sqljury.core.diagnose.repair.rules import propose
from sqljury.core.diagnose.repair.rules.windows import group_keys, selected
from sqljury.core.domain.bulk import is_long
from sqljury.core.domain.outcome import Outcome
from sqljury.core.domain.packing import to_store
from sqljury.core.domain.record import digest
from sqljury.core.domain.table import Table
from sqljury.core.sql.dialects import written

MOST_TRIES = 240
_LEAST_TRIES = 60
# Over all tries, so that large tables get fewer. Counting rows rather than seconds gives every machine the same result.
_MOST_ROWS_READ = {"duckdb": 1_000_000_000, "sqlite": 40_000_000, "postgres": 100_000_000, "mysql": 40_000_000}
_SHARES = (0.5, 0.4, 0.1)  # of the tries, for one edit, two and three
_CHARACTERS_THAT_HALVE_MERIT = 80
_MERIT_OF_A_LOST_SELECT = 0.3  # to mend a row, such as a total, is truer than to delete it
_RIVALS = 20  # further tries after the first repair, since a less likely edit may be a smaller one
_HAS_THE_VALUES = 0.999  # the closeness of a result that lacks at most an order or a name
_TRIES_WITH_THE_VALUES = 25  # for each number of edits, once a try has such a result
_MOST_TIMEOUTS = 4  # some queries, such as self-joins, run for ever after almost any edit
_MOST_WORDS = 5_000
_NOISE = 0.02  # a result that is this little further off has not really moved
_EXTENDED = 8  # pairs that a third edit is tried on
# A repair that ends as the gold itself must have started at least this close to it.
_CLOSE_TO_GOLD = 0.7

Edits = tuple[Edit, ...]


class Candidate(NamedTuple):
    """Edits of a query, and the SQL that they give."""

    query: Query
    edits: Edits
    sql: str


def find_repairs(
    golds: Sequence[Result], answer: Result, settings: Settings, run: Run, tries: int | None = None
) -> Iterator[Candidate]:
    """Repairs with the fewest edits, best first. `tries` is how many edited queries to run, or else suits the data."""
    gold = max((one.read_beside(answer) for one in golds), key=lambda one: closeness(one, answer), default=None)
    if gold is None or passes(golds, answer, settings):
        return
    other = read_query(gold.sql, gold.schema) if gold.sql else None
    query = read_query(answer.sql, answer.schema, other, run)
    if query is None or max(len(one.words) for one in (query, other or query)) > _MOST_WORDS:
        return
    yield from _Search(query, golds, gold, answer, settings, run).run(tries or tries_for(query, run))


def tries_for(query: Query, run: Run) -> int:
    if query.dialect not in _MOST_ROWS_READ:
        return _LEAST_TRIES  # on a warehouse, each takes a second or so and may be billed
    return max(_LEAST_TRIES, min(MOST_TRIES, _MOST_ROWS_READ[query.dialect] // (rows_read(query, run) + 1)))


def rows_read(query: Query, run: Run) -> int:
    """The rows in the tables that the query reads, as many times as it names each."""
    uses = Counter(source.table for select in query.selects for source in query.sources(select) if source.table)
    rows = 0
    for table, times in uses.items():
        found = run(f"SELECT COUNT(*) FROM {written(query.schema, table.namespace, table.name)}")
        rows += times * int(found.rows[0][0]) if isinstance(found, Table) else 0
    return rows


class _Search:
    def __init__(
        self, query: Query, golds: Sequence[Result], gold: Result, answer: Result, settings: Settings, run: Run
    ) -> None:
        self._query, self._golds, self._gold, self._answer = query, golds, gold, answer
        self._settings, self._run = settings, run
        self._pairings = pair_columns(gold, answer, settings)
        self._start = closeness(gold, answer)
        self._tried: set[str] = set()
        self._timeouts = 0
        self._has_found_the_values = False
        self._gains: dict[Edits, float | None] = {}  # how much closer each try came; None if it did not run
        self._wrong = {_fingerprint(answer.table): 0.0}  # the same for each wrong result, since many tries give one

    def run(self, tries: int) -> Iterator[Candidate]:
        edits = self._by_relevance(propose(self._query))
        singles, pairs, triples = (round(tries * share) for share in _SHARES)
        for combined, most in ((_singles, singles), (self._pairs, pairs), (self._triples, triples)):
            repairs = self._repairs(combined(edits[:singles]), most)
            if best := next(repairs, None):
                yield best
                yield from repairs
                return

    def _by_relevance(self, edits: list[Edit]) -> list[Edit]:
        """Puts last the edits that only change columns which are right already, or which nobody asked for."""
        gold, answer, lineage = self._gold, self._answer, self._query.lineage
        right = {p.answer for p in self._pairings if gold.columns[p.gold].has_values_of(answer.columns[p.answer])}
        asked = {p.answer for p in self._pairings if p.by != "position"}
        suspects = (asked if len(asked) == len(gold.columns) else set(range(len(answer.columns)))) - right
        definitions = lineage.result_columns(answer.table.columns)
        if not all(definitions):
            return edits
        deciding = [part for select in self._query.selects for part in _deciding_rows(select)]
        relevant = set(map(id, lineage.nodes_in([*deciding, *(one for at in suspects for one in definitions[at])])))

        def weighed(edit: Edit) -> Edit:
            is_label = edit.fault.kind == MistakeKind.WRONG_LABEL  # a year may be half of a period that was asked for
            is_relevant = isinstance(edit.node, exp.Query) or id(edit.node) in relevant or is_label
            return edit if is_relevant else replace(edit, likelihood=edit.likelihood * 0.15)

        return sorted(map(weighed, edits), key=lambda edit: -edit.likelihood)

    def _promise(self, edits: Edits) -> float:
        """How likely these edits are to be part of a repair, now that they have been tried."""
        gain = self._gains.get(edits)
        factor = 0.15 if gain is None else 1 + 40 * gain if gain > -_NOISE else 0.25
        return _likelihood(edits) * factor

    def _pairs(self, edits: list[Edit]) -> list[Edits]:
        promise = {edit: self._promise((edit,)) for edit in edits}
        return sorted(combinations(edits, 2), key=lambda pair: -promise[pair[0]] * promise[pair[1]])

    def _triples(self, edits: list[Edit]) -> list[Edits]:
        pairs = sorted((one for one in self._gains if len(one) == 2), key=lambda pair: -self._promise(pair))
        triples = [(*pair, edit) for pair in pairs[:_EXTENDED] for edit in edits if edit not in pair]
        return sorted(triples, key=lambda triple: -self._promise(triple[:2]) * self._promise(triple[2:]))

    def _repairs(self, options: Iterable[Edits], tries: int) -> Iterator[Candidate]:
        """The first option that passes and those soon after it that do, by merit. Each is run only when asked for."""
        untried = self._untried(options)
        first = next(filter(self._passes, islice(untried, tries)), None)
        if first:
            rivals = takewhile(lambda one: _likelihood(one.edits) >= _merit(first) / 2, islice(untried, _RIVALS))
            yield from (
                one for one in sorted([first, *rivals], key=_merit, reverse=True) if one is first or self._passes(one)
            )

    def _untried(self, options: Iterable[Edits]) -> Iterator[Candidate]:
        tries_left = _TRIES_WITH_THE_VALUES
        for edits in options:
            if self._timeouts >= _MOST_TIMEOUTS or not tries_left:
                return
            if (sql := edited(self._query.sql, edits)) and sql not in self._tried:
                self._tried.add(sql)
                tries_left -= self._has_found_the_values
                yield Candidate(self._query, edits, sql)

    def _passes(self, option: Candidate) -> bool:
        """Runs the edited query, and notes how much closer it came if it is no repair."""
        _, edits, sql = option
        table = self._run(sql)
        if not isinstance(table, Table):
            self._gains[edits] = None
            self._timeouts += table.outcome is Outcome.TIMEOUT
            return False
        if (seen := _fingerprint(table)) in self._wrong:
            self._gains[edits] = self._wrong[seen]
            return False
        result = Result(sql, table, self._answer.schema, self._answer.run)
        if not passes(self._golds, result, self._settings):
            near = closeness(self._gold, result)
            self._gains[edits] = gain = near - self._start
            if near < _HAS_THE_VALUES:  # otherwise the judge may object to the SQL, and take these rows from another
                self._wrong[seen] = gain
            elif gain > _NOISE:
                self._has_found_the_values = True
            return False
        return self._mends_what_was_asked(result) and not _is_merely_the_gold(self._answer.sql, self._gold.sql, sql)

    def _mends_what_was_asked(self, result: Result) -> bool:
        """Whether it passes by the columns that were meant as the answer, not by one that only came with them."""
        if len(result.columns) < len(self._answer.columns):
            return False
        verdict = judge([self._gold], result, self._settings)
        now = {pairing.gold: pairing.answer for pairing in verdict.pairings} if verdict.custom_ex else {}
        meant = [one for one in self._pairings if one.by in ("name", "synonym") and one.gold in now]
        view = verdict.view  # in which a year and a month may together be one of the gold's columns
        made_of = {(gold, at) for gold, own in view.paired for at in view.columns[own].sources} if view else set()
        return all(
            now[one.gold] == one.answer
            or (one.gold, one.answer) in made_of
            or result.columns[one.answer].values != self._answer.columns[one.answer].values
            for one in meant
        )


def _deciding_rows(select: exp.Select) -> Iterable[exp.Expr]:
    """The parts of a SELECT that decide which rows it has, as opposed to what one column holds."""
    is_compared = isinstance(select.parent, exp.SetOperation) or select.find_ancestor(exp.Predicate)
    keys = [*group_keys(select), *(selected(select, one.this) for one in select.find_all(exp.Ordered))]
    skipped = {"with_"} if is_compared or select.args.get("distinct") else {"with_", "expressions"}
    return [*keys, *(part for part in select.iter_expressions() if part.arg_key not in skipped)]


def _fingerprint(table: Table) -> str:
    rows = to_store(table.rows)[0] if is_long(table.rows) else list(table.rows)  # too many to write out
    return digest(repr((table.columns, rows)).encode())


def _singles(edits: list[Edit]) -> list[Edits]:
    return [(edit,) for edit in edits]


def _merit(candidate: Candidate) -> float:
    """How good a repair it would be: the smaller and likelier, the better."""
    edits = candidate.edits
    size = sum(len(change.text) + change.end - change.start for edit in edits for change in edit.changes)
    share = _MERIT_OF_A_LOST_SELECT if any(map(_drops_a_select, edits)) else 1
    return share * _likelihood(edits) / (1 + size / _CHARACTERS_THAT_HALVE_MERIT)


def _drops_a_select(edit: Edit) -> bool:
    return isinstance(edit.node, exp.SetOperation) and not any(change.text for change in edit.changes)


def _likelihood(edits: Edits) -> float:
    return math.prod(edit.likelihood for edit in edits)


def _is_merely_the_gold(*texts: str) -> bool:
    answer, gold, repaired = (re.findall(r"\w+", text.lower()) for text in texts)
    return repaired == gold and SequenceMatcher(None, answer, gold).ratio() < _CLOSE_TO_GOLD
