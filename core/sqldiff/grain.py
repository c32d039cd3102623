"""Works out from declared keys and join conditions which tables have one row for each row of another."""

from collections.abc import Iterable, Sequence

from sqlglot import exp

from sqljury.core.sqldiff.flat_query import FlatQuery, Part, Rows, Term


class Grain:
    def __init__(self, flat: FlatQuery) -> None:
        self.flat = flat

    def fewest(self, rows: Rows, keys: list[Term]) -> list[Term]:
        """Returns the keys without constants, and without those that the others determine."""
        kept = [key for key in dict.fromkeys(keys) if self.flat.uses_in(key) or key.find(exp.Column)]
        unique = [term for part in rows.parts for key in part.keys[:1] for term in key]
        for key in sorted(kept, key=lambda key: (key in unique, isinstance(key, exp.Column))):
            others = [other for other in kept if other is not key]
            known, uses = self._determined(rows, others, constants=False)
            if others and self._follows(key, known, uses):
                kept = others
        return kept

    def _determined(
        self, rows: Rows, terms: Iterable[Term], uses: Iterable[str] = (), *, constants: bool = True
    ) -> tuple[set[Term], set[str]]:
        """Returns the terms and the uses that have one value, or one row, once these have."""
        known, fixed, size = set(terms), set(uses), -1
        equal = [pair for pair in rows.equal if constants or all(map(self.flat.uses_in, pair))]
        while size != (size := len(known) + len(fixed)):
            self.flat.spend(len(equal) // 4)
            for pair in equal:
                known.update(pair if any(self._follows(side, known, fixed) for side in pair) else ())
            for part in rows.parts:
                if any(all(self._follows(term, known, fixed) for term in key) for key in part.keys):
                    fixed |= part.uses
        return known, fixed

    def _follows(self, term: Term, known: set[Term], uses: set[str]) -> bool:
        if term in known:
            return True
        if under := self.flat.rows_under(term):
            return under.uses <= uses
        if isinstance(term, exp.Column):
            return term.table in uses
        return not isinstance(term, exp.Window) and all(self._follows(c, known, uses) for c in term.iter_expressions())

    def undetermined(
        self, rows: Rows, terms: Iterable[Term], uses: Iterable[str] = (), *, strict: bool = False
    ) -> list[Part]:
        """Returns the parts that may have several rows for one of these. Unless strict, only those with known keys."""
        _, fixed = self._determined(rows, terms, uses)
        return [part for part in rows.parts if not part.uses <= fixed and (strict or part.keys)]

    def roots(self, rows: Rows, parts: list[Part], per: Sequence[Term] = ()) -> list[Part]:
        """Returns those of the parts that have one row of each of the others."""
        return [p for p in parts if not set(self.undetermined(rows, per, p.uses, strict=True)) & set(parts)]
