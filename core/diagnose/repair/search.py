"""Searches for the fewest and smallest edits that make an answer pass, and proves them by running them."""

import re
import time
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from difflib import SequenceMatcher
from itertools import combinations, groupby

from rapidfuzz.distance import Indel, LCSseq

from sqljury.core.diagnose import Cause
from sqljury.core.diagnose.repair.edit import Edit, Edited
from sqljury.core.diagnose.repair.proposals import propose
from sqljury.core.domain.database import Schema
from sqljury.core.domain.verdict import Diagnosis, Repair
from sqljury.core.messages import COMMA, joined, msg
from sqljury.core.sql.lexer import Word, keys_of
from sqljury.core.sql.lineage import tables_by_name
from sqljury.core.sqldiff.normal_form import normal_form

_MOST_EDITS = 4
MOST_RUNS = 300  # for each gold; on most databases this ends the search, and the clock never does
_MOST_PROPOSALS = 120
_MOST_TOKENS = 5_000
_ANOTHER_EDIT = 6  # what a second edit costs beyond its words
# A repair that ends as the gold itself must have started at least this close to it.
_CLOSE_TO_GOLD = 0.7
_LEAST_KEPT = 1 / 3

Edits = tuple[Edit, ...]


def find_repair(
    golds: Sequence[str], answer: str, schema: Schema, passes: Callable[[str], bool], seconds: float = 3.0
) -> Diagnosis:
    """The smallest repair for which `passes` holds. The diagnosis is empty when there is nothing to compare."""
    deadline = time.monotonic() + seconds
    searches = [_Search(gold, answer, schema, passes, deadline) for gold in golds]
    searches = [search for search in searches if search.is_possible()]
    found = [(edits, search) for search in searches if (edits := search.run())]
    if found:
        edits, search = min(found, key=lambda pair: (len(pair[0]), _size(pair[0])))
        return _repaired(edits, search.proven[frozenset(edits)])
    if not searches:
        return Diagnosis()
    proven = (edit for search in searches for edits in search.proven if len(edits) == 1 for edit in edits)
    if edit := next((edit for edit in proven if edit.is_one_column), None):
        sentence = msg("One expression is wrong, and is most of the query: {edit}.", edit=edit.text.brief)
        return Diagnosis(sentence, (edit.cause.value,))
    if any(search.ran_out_of_time for search in searches):
        return Diagnosis(msg("No small repair was found in {seconds} s.", seconds=f"{seconds:g}"))
    sentence = msg("The answer takes another approach: no small repair was found.")
    return Diagnosis(sentence, (Cause.ANOTHER_APPROACH.value,))


def _repaired(edits: Edits, sql: str) -> Diagnosis:
    ordered = sorted(edits, key=lambda edit: edit.splices[0].place)
    texts = Counter(edit.text.brief for edit in ordered)
    *first, last = (text if n == 1 else msg("{edit} ({n} places)", edit=text, n=n) for text, n in texts.items())
    listed = msg("{items}, and {last}", items=joined(COMMA, first), last=last) if first else last
    causes = tuple(dict.fromkeys(edit.cause.value for edit in ordered))
    repair = Repair(tuple(edit.text.whole for edit in ordered), sql)
    return Diagnosis(msg("Passes with {edits}.", edits=listed), causes, repair)


def _size(edits: Edits) -> float:
    return sum(edit.size + _ANOTHER_EDIT for edit in edits)


class _Search:
    def __init__(self, gold: str, answer: str, schema: Schema, passes: Callable[[str], bool], deadline: float) -> None:
        self._texts = answer, gold
        self._answer, self._gold = (
            normal_form(answer, schema, ""),
            normal_form(gold, schema, answer, shows_their_names=True),
        )
        self._tables = tables_by_name(schema)
        self._passes, self._deadline = passes, deadline
        self._width = Edited(self._gold.tree, (), self._tables).width() or 0
        unedited = Edited(self._answer.tree, (), self._tables)
        unedited.sql()
        self._repeats = unedited.repeats
        self._verdicts: dict[str, bool] = {}
        self.proven: dict[frozenset[Edit], str] = {}
        self.ran_out_of_time = False

    def is_possible(self) -> bool:
        ours, theirs = self._answer.tree.keys, self._gold.tree.keys
        if not (self._answer.resolved and self._gold.resolved) or max(len(ours), len(theirs)) > _MOST_TOKENS:
            return False
        # Were the answer to pass merely by being respelled, any edit would seem to mend it.
        return ours != theirs and not self._works(())

    def run(self) -> Edits:
        proposals = propose(self._answer.tree, self._gold.tree)
        edits = proposals[:_MOST_PROPOSALS]
        edits += [edit for edit in proposals[_MOST_PROPOSALS:] if edit.is_whole]
        if one := self._best((edit,) for edit in edits):
            return (one[0].is_whole and self._best_pair(edits, _size(one))) or one
        several = self._pared_down(edits)
        bound = _size(several) if 0 < len(several) <= 2 else float("inf")
        return self._best_pair(edits, bound) or several

    def _best_pair(self, edits: list[Edit], under: float) -> Edits:
        return self._best(pair for pair in combinations(edits, 2) if _size(pair) < under)

    def _best(self, options: Iterable[Edits]) -> Edits:
        """The smallest option that passes. Of equals, the closest to the gold is the least likely a coincidence."""
        for _, equals in groupby(sorted(options, key=_size), _size):
            if repairs := list(filter(self._repairs, equals)):
                return min(repairs, key=self._distance_from_gold)
        return ()

    def _distance_from_gold(self, edits: Edits) -> int:
        edited = Edited(self._answer.tree, edits, self._tables)
        edited.sql()
        return Indel.distance(keys_of(edited.words), self._gold.tree.keys)

    def _pared_down(self, edits: list[Edit]) -> Edits:
        """Makes every clause the gold's, then takes back what is not needed and shrinks the rest."""
        chosen: Edits = ()
        # Smaller first, so a subquery's own clauses win over the clause that holds it.
        for edit in edits:
            if edit.is_whole and not any(edit.clashes(other) for other in chosen):
                chosen += (edit,)
        if not self._works(chosen):
            return ()
        while smaller := next((option for option in self._smaller(chosen, edits) if self._works(option)), ()):
            chosen = smaller
        return chosen if len(chosen) <= _MOST_EDITS and self._repairs(chosen) else ()

    def _smaller(self, chosen: Edits, edits: list[Edit]) -> list[Edits]:
        rests = {edit: tuple(other for other in chosen if other is not edit) for edit in reversed(chosen)}
        shrunk = [
            (*rest, small)
            for edit, rest in rests.items()
            for small in edits
            if small.size < edit.size and small not in rest and small.overlaps(edit)
        ]
        return [rest for rest in rests.values() if rest] + shrunk

    def _repairs(self, edits: Edits) -> bool:
        return self._works(edits) and not self._is_a_rewrite(edits)

    def _works(self, edits: Edits) -> bool:
        if len(self._verdicts) >= MOST_RUNS and frozenset(edits) not in self.proven:
            return False
        if time.monotonic() > self._deadline:
            self.ran_out_of_time = True
            return frozenset(edits) in self.proven
        edited = Edited(self._answer.tree, edits, self._tables)
        if any(a.clashes(b) for a, b in combinations(edits, 2)):
            return False
        if (edited.width() or self._width) < self._width or (sql := edited.sql()) is None:
            return False
        if edited.repeats > self._repeats:
            return False
        if sql not in self._verdicts:
            self._verdicts[sql] = self._passes(sql)
        if self._verdicts[sql]:
            self.proven[frozenset(edits)] = sql
        return self._verdicts[sql]

    def _is_a_rewrite(self, edits: Edits) -> bool:
        edited = Edited(self._answer.tree, edits, self._tables)
        if _is_merely_the_gold(*self._texts, edited.sql() or ""):
            return True
        if len(edits) == 1 and edits[0].is_one_column:
            return False
        before, after = self._answer.tree.keys, keys_of(edited.words)
        if LCSseq.similarity(before, after) < _LEAST_KEPT * len(before):
            return True
        normal = [" ".join(_bare(words)) for words in (self._answer.tree.words, self._gold.tree.words, edited.words)]
        return _is_merely_the_gold(*normal)


def _bare(words: list[Word]) -> list[str]:
    return [word.key.removeprefix(f"{word.table}.") for word in words]


def _is_merely_the_gold(*texts: str) -> bool:
    answer, gold, repaired = (re.findall(r"\w+", text.lower()) for text in texts)
    return repaired == gold and SequenceMatcher(None, answer, gold).ratio() < _CLOSE_TO_GOLD
