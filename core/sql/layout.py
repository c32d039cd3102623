"""Finds where each part of a parsed query stands in its text, so that one part can be rewritten and the rest kept.

sqlglot remembers the positions of names and literals only. An expression is the shortest run of words around those
that parses to the same tree.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from sqlglot import exp

from sqljury.core.sql.lexer import Word, WordKind, pieces, read_words, without_comments
from sqljury.core.sql.parse import parse

CLAUSE_ORDER = ("SELECT", "FROM", "WHERE", "GROUP BY", "HAVING", "WINDOW", "QUALIFY", "ORDER BY", "LIMIT", "OFFSET")
SET_OPERATORS = ("UNION", "EXCEPT", "INTERSECT")
_OPENING, _CLOSING = ("(", "[", "{", "CASE"), (")", "]", "}", "END")
_NEVER_IN_AN_EXPRESSION = {*CLAUSE_ORDER, ",", ";", "ON", "WHEN", "THEN", "ELSE", "AS", "JOIN", "PARTITION BY"}
_SPACE = re.compile(r"\s+")
_MOST_WORDS_BEYOND = 7  # an expression's words on one side of its outermost name or literal


class Span(NamedTuple):
    start: int
    end: int


class NotInTextError(Exception):
    """The node has no text of its own, as when the parser made it up."""


class Clause(NamedTuple):
    """A clause of a SELECT. Each JOIN, or table after a comma, is one, with its ON."""

    keyword: Word
    words: list[Word]  # those after the keyword, without what stands between brackets

    @property
    def span(self) -> Span:
        return Span(self.keyword.start, (self.words or [self.keyword])[-1].end)

    @property
    def body(self) -> Span:
        return Span((self.words or [self.keyword])[0].start, self.span.end)

    @property
    def items(self) -> list[Span]:
        """The parts between commas, after any DISTINCT."""
        groups: list[list[Word]] = [[]]
        for word in self.words:
            if word.key == ",":
                groups.append([])
            elif word.key != "DISTINCT":
                groups[-1].append(word)
        return [Span(group[0].start, group[-1].end) for group in groups if group]


class Layout:
    """Every method raises `NotInTextError` for a node that it cannot place."""

    def __init__(self, sql: str, dialect: str) -> None:
        self.sql, self.dialect = sql, dialect
        self.words = [word for word in read_words(sql, dialect) if word.kind is not WordKind.COMMENT]
        self._starts = [word.start for word in self.words]
        self._partner: dict[int, int] = {}  # of each bracket, CASE and END
        self._spans: dict[int, Span | None] = {}
        self._clauses: dict[int, list[Clause]] = {}
        opened: list[int] = []
        for at, word in enumerate(self.words):
            if word.key in _OPENING:
                opened.append(at)
            elif word.key in _CLOSING and opened and self.words[opened[-1]].key == _OPENING[_CLOSING.index(word.key)]:
                self._partner[at] = opened.pop()
                self._partner[self._partner[at]] = at

    def text(self, part: exp.Expr | Span) -> str:
        start, end = part if isinstance(part, Span) else self.span(part)
        return self.sql[start:end]

    def on_one_line(self, sql: str) -> str:
        """Some SQL of this dialect without its comments and line breaks. Strings and quoted names stay as they are."""
        parts = pieces(without_comments(sql, self.dialect), self.dialect)
        return "".join(text if kind else _SPACE.sub(" ", text) for kind, text in parts).strip()

    def span(self, node: exp.Expr) -> Span:
        """Where an expression, a SELECT without its WITH, or a table without its alias stands."""
        if id(node) not in self._spans:
            self._spans[id(node)] = self._find(node)
        if (found := self._spans[id(node)]) is None:
            raise NotInTextError
        return found

    def words_in(self, part: exp.Expr | Span) -> list[Word]:
        start, end = part if isinstance(part, Span) else self.span(part)
        return self.words[self._index(start) : self._index(end - 1) + 1]

    def before(self, position: int) -> Word:
        """The last word that starts before the position."""
        return self.words[max(self._index(position - 1), 0)]

    def after(self, position: int) -> Word | None:
        """The first word that starts at or after the position."""
        at = self._index(position - 1) + 1
        return self.words[at] if at < len(self.words) else None

    def clauses(self, select: exp.Expr) -> list[Clause]:
        if id(select) not in self._clauses:
            self._clauses[id(select)] = list(self._read_clauses(self._keyword_of(select)))
        return self._clauses[id(select)]

    def clause(self, select: exp.Expr, keyword: str) -> Clause | None:
        return next((clause for clause in self.clauses(select) if clause.keyword.key == keyword), None)

    def join(self, join: exp.Expr) -> Clause:
        select = join.parent
        clauses = self.clauses(select) if isinstance(select, exp.Select) else []
        joins = [clause for clause in clauses if clause.keyword.key not in CLAUSE_ORDER]
        if select is None or join.index is None or len(joins) != len(select.args["joins"]):
            raise NotInTextError
        return joins[join.index]

    def place_for(self, select: exp.Expr, keyword: str) -> int:
        """Where a clause that the SELECT lacks would begin."""
        later = CLAUSE_ORDER[CLAUSE_ORDER.index(keyword) :]
        return max(clause.span.end for clause in self.clauses(select) if clause.keyword.key not in later)

    def _index(self, position: int) -> int:
        return bisect_right(self._starts, position) - 1

    def _anchors(self, nodes: Iterator[exp.Expr]) -> list[int]:
        positions = (node.meta_get("start") for node in nodes if node.meta_get("end"))
        return [self._index(position) for position in positions if position is not None]

    def _keyword_of(self, select: exp.Expr) -> int:
        own = select.walk(prune=lambda node: node is not select and isinstance(node, exp.Query | exp.With))
        at = min(self._anchors(own), default=-1)
        while at >= 0 and self.words[at].key != "SELECT":
            if self.words[at].key == "FROM" and self.words[at - 1].key == "(":
                raise NotInTextError  # DuckDB's (FROM t) has no SELECT, and the next one is another query's
            at = min(at, self._partner.get(at, at)) - 1
        if at < 0 or not isinstance(select, exp.Select):
            raise NotInTextError
        return at

    def _read_clauses(self, at: int) -> Iterator[Clause]:
        clause = Clause(self.words[at], [])
        while (at := at + 1) < len(self.words):
            word = self.words[at]
            if word.key in (")", ";") or word.key.startswith(SET_OPERATORS):
                break
            is_in_from = clause.keyword.key == "FROM" or clause.keyword.key not in CLAUSE_ORDER
            is_join = word.key.endswith("JOIN") or (word.key == "," and is_in_from)
            if is_join or word.key in CLAUSE_ORDER:
                yield clause
                clause = Clause(word, [])
                continue
            clause.words.append(word)
            if self._partner.get(at, at) > at:
                at = self._partner[at]
                clause.words.append(self.words[at])
        yield clause

    def _find(self, node: exp.Expr) -> Span | None:
        if isinstance(node, exp.Select):
            clauses = self.clauses(node)
            return Span(clauses[0].span.start, clauses[-1].span.end)
        is_name = isinstance(node, exp.Column | exp.Table)
        anchors = self._anchors(iter(node.parts) if isinstance(node, exp.Column | exp.Table) else node.walk())
        if not anchors:
            return None
        first, last = self._balanced(min(anchors), max(anchors))
        if is_name or isinstance(node, exp.Identifier | exp.Literal | exp.Star):
            return Span(self.words[first].start, self.words[last].end)
        if isinstance(node, exp.Subquery):
            first = self._keyword_of(node.this) - 1 if isinstance(node.this, exp.Select) else first
            if self.words[first].key == "(" and first in self._partner:
                return Span(self.words[first].start, self.words[self._partner[first]].end)
        return next((span for span in self._around(first, last) if self._reads_as(span, node)), None)

    def _balanced(self, first: int, last: int) -> tuple[int, int]:
        """The shortest run around these words that closes every bracket it opens."""
        while True:
            partners = [self._partner.get(at, at) for at in range(first, last + 1)]
            wider = min(first, *partners), max(last, *partners)
            if wider == (first, last):
                return wider
            first, last = wider

    def _around(self, first: int, last: int) -> Iterator[Span]:
        """Runs of words that hold these, shortest first, and then the same around the brackets that enclose them."""
        while True:
            lefts, rights = self._reach(first, -1), self._reach(last, 1)
            for left, right in sorted(((a, b) for a in lefts for b in rights), key=lambda pair: pair[1] - pair[0]):
                yield Span(self.words[left].start, self.words[right].end)
            while first >= 0 and self._partner.get(first, -1) <= last:
                first -= 1
            if first < 0:
                return
            last = self._partner[first]

    def _reach(self, at: int, step: int) -> list[int]:
        reached = [at]
        while len(reached) <= _MOST_WORDS_BEYOND and 0 <= (at := at + step) < len(self.words):
            partner = self._partner.get(at, at)
            if (partner - at) * step < 0 or self.words[at].key in _NEVER_IN_AN_EXPRESSION:
                break
            reached.append(at := partner)
        return reached

    def _reads_as(self, span: Span, node: exp.Expr) -> bool:
        tree = parse(f"SELECT {self.text(span)}", self.dialect)
        is_cut_short = self.before(span.end).text.upper() == "OVER"  # sqlglot reads that as OVER ()
        return tree is not None and tree.expressions == [node] and not is_cut_short
