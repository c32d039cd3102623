"""Splits a query into steps that can be run alone: its CTEs, its subqueries in FROM, and its result.

Steps are cut from the query's own text, so they mean what it means, and a query that does not parse still has them.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache

from sqljury.core.sql.dialects import dialect_named
from sqljury.core.sql.lexer import Word, WordKind, read_words
from sqljury.core.sql.parse import MAX_BRACKETS, MAX_CHARACTERS

_STARTS_QUERY = {"SELECT", "WITH", "VALUES", "FROM"}
_ENDS_FROM = {"SELECT", "WHERE", "GROUP BY", "HAVING", "WINDOW", "QUALIFY", "ORDER BY", "LIMIT"}


class StepKind(StrEnum):
    CTE = "cte"
    SUBQUERY = "subquery"
    RESULT = "result"


@dataclass(frozen=True, slots=True)
class Step:
    kind: StepKind
    name: str  # without quotes; empty for the result, and for a subquery with no alias
    start: int  # where it stands in the query's text
    end: int
    depth: int  # how many other steps it is written inside, apart from the result
    source: str  # what to select from
    withs: tuple[str, ...] = ()  # the WITH clauses that the source needs, outermost first
    whole: str = ""  # of the result: the query itself
    is_recursive: bool = False

    @property
    def sql(self) -> str:
        """The query that gives the step's rows."""
        return self.whole or self.select("*")

    def select(self, items: str, rest: str = "") -> str:
        """Returns `SELECT items FROM the step rest` as a query that runs alone."""
        sql = f"SELECT {items} FROM {self.source} {rest}".rstrip()
        for n, clause in enumerate(reversed(self.withs)):
            sql = f"{clause}\nSELECT * FROM (\n{sql}\n) AS step" if n else f"{clause}\n{sql}"
        return sql


@lru_cache(maxsize=64)
def steps_of(sql: str, dialect: str) -> tuple[Step, ...]:
    """Returns the steps, each after those written inside it, and the result last.

    A subquery that reads a column of the query around it is listed too, and fails when it is run.
    """
    if len(sql) > MAX_CHARACTERS:
        return (Step(StepKind.RESULT, "", 0, len(sql), 0, f"(\n{sql}\n) AS step", whole=sql),)
    words = [word for word in read_words(sql, dialect) if word.kind is not WordKind.COMMENT]
    while words and words[-1].text == ";":
        words.pop()
    return tuple(_Reader(sql, dialect, words).steps()) if words else ()


def step_at(steps: Sequence[Step], position: int) -> Step | None:
    """Returns the innermost step that holds this place in the text. What is in no other step is in the result."""
    return next((step for step in steps if step.start <= position < step.end), steps[-1] if steps else None)


@dataclass(frozen=True, slots=True)
class _Cte:
    name: int  # places in the list of words
    opening: int
    closing: int


@dataclass(frozen=True, slots=True)
class _With:
    keywords: str
    ctes: Sequence[_Cte]


class _Reader:
    def __init__(self, sql: str, dialect: str, words: list[Word]) -> None:
        self.sql, self.words = sql, words
        self.sees_later_ctes = dialect_named(dialect).always_recursive
        self.closing: dict[int, int] = {}
        opened: list[int] = []
        for n, word in enumerate(words):
            if word.text == "(":
                opened.append(n)
            elif word.text == ")" and opened:
                start = opened.pop()
                if len(opened) < MAX_BRACKETS:
                    self.closing[start] = n

    def steps(self) -> Iterator[Step]:
        last = len(self.words) - 1
        yield from self._inside(0, last + 1, (), 0)
        own, body = self._with_at(0)
        body = min(body, last)
        yield Step(
            StepKind.RESULT,
            "",
            self.words[body].start,
            self.words[last].end,
            0,
            f"(\n{self._text(body, last)}\n) AS step",
            self._needed([own], body, last),
            whole=self._text(0, last),
        )

    def _inside(self, at: int, end: int, around: Sequence[_With], depth: int, in_from: bool = False) -> Iterator[Step]:
        own, at = self._with_at(at)
        sees_all = self.sees_later_ctes or own.keywords != "WITH"
        for n, cte in enumerate(own.ctes):
            visible = own if sees_all else _With(own.keywords, own.ctes[:n])
            yield from self._inside(cte.opening + 1, cte.closing, [*around, visible], depth + 1)
            with_itself = own if sees_all else _With(own.keywords, own.ctes[: n + 1])
            name = self.words[cte.name]
            yield Step(
                StepKind.CTE,
                self._name(cte.name),
                name.start,
                self.words[cte.closing].end,
                depth,
                self._text(cte.name, cte.name),
                self._needed([*around, with_itself], cte.name, cte.name),
                is_recursive=sees_all and self._is_read_in(cte),
            )
        around, is_table_next = [*around, own], in_from
        while at < end:
            word = self.words[at]
            if (closing := self.closing.get(at)) is not None:
                is_step = is_table_next and self._is_query(at)
                yield from self._inside(at + 1, closing, around, depth + is_step, is_table_next and not is_step)
                if is_step:
                    yield self._subquery(at, closing, around, depth)
                at = closing
            elif word.kind is WordKind.KEYWORD:
                in_from = word.text == "FROM" or (in_from and word.text not in _ENDS_FROM)
            is_table_next = in_from and self._leads_to_table(word)
            at += 1

    def _subquery(self, opening: int, closing: int, around: Sequence[_With], depth: int) -> Step:
        alias = closing + 1 + (self._word(closing + 1) == "AS")
        is_named = alias < len(self.words) and self.words[alias].kind in (WordKind.NAME, WordKind.FUNCTION)
        last = self.closing.get(alias + 1, alias) if is_named else closing
        return Step(
            StepKind.SUBQUERY,
            self._name(alias) if is_named else "",
            self.words[opening].start,
            self.words[last].end,
            depth,
            self._text(opening, last) + ("" if is_named else " AS step"),
            self._needed(around, opening, closing),
        )

    def _with_at(self, at: int) -> tuple[_With, int]:
        """Returns the WITH clause that starts here, which may be empty, and the place after it."""
        if self._word(at) != "WITH":
            return _With("WITH", ()), at
        keywords = "WITH RECURSIVE" if self._word(at + 1) == "RECURSIVE" else "WITH"
        ctes: list[_Cte] = []
        name = at + len(keywords.split())
        while True:
            at = self.closing.get(name + 1, name) + 1
            while self._word(at) in ("AS", "NOT", "MATERIALIZED"):
                at += 1
            if at not in self.closing:
                return _With(keywords, ctes), name
            ctes.append(_Cte(name, at, self.closing[at]))
            name = self.closing[at] + 2
            if self._word(name - 1) != ",":
                return _With(keywords, ctes), name - 1

    def _needed(self, withs: Sequence[_With], first: int, last: int) -> tuple[str, ...]:
        """Returns the WITH clauses with only the CTEs that these words need, so that a broken one fails no other."""
        names, clauses = self._names(first, last), []
        for clause in reversed(withs):
            used: set[_Cte] = set()
            while more := [c for c in clause.ctes if c not in used and self._name(c.name).lower() in names]:
                used.update(more)
                names = names.union(*(self._names(cte.opening, cte.closing) for cte in more))
            if used:
                texts = [self._text(cte.name, cte.closing) for cte in clause.ctes if cte in used]
                clauses.append(f"{clause.keywords} " + ",\n".join(texts))
        return tuple(reversed(clauses))

    def _names(self, first: int, last: int) -> set[str]:
        return {word.key.lower() for word in self.words[first : last + 1]}

    def _is_read_in(self, cte: _Cte) -> bool:
        name, words = self.words[cte.name].key.lower(), self.words
        places = range(cte.opening + 1, cte.closing)
        is_union = any(words[n].text.startswith("UNION") for n in places)
        return is_union and any(words[n].key.lower() == name and self._leads_to_table(words[n - 1]) for n in places)

    def _is_query(self, opening: int) -> bool:
        inner = opening + 1
        if inner in self.closing:  # a bracketed branch of a set operation, or the first table of a bracketed join
            after = self._word(self.closing[inner] + 1)
            return self._is_query(inner) and after.startswith((")", "UNION", "EXCEPT", "INTERSECT"))
        return self._word(inner) in _STARTS_QUERY

    @staticmethod
    def _leads_to_table(word: Word) -> bool:
        return word.text in ("FROM", ",", "LATERAL") or (word.kind is WordKind.KEYWORD and word.text.endswith("JOIN"))

    def _word(self, at: int) -> str:
        return self.words[at].text if at < len(self.words) else ""

    def _name(self, at: int) -> str:
        text = self._text(at, at)
        return text[1:-1] if text[0] in "\"`['" else text

    def _text(self, first: int, last: int) -> str:
        return self.sql[self.words[first].start : self.words[last].end]
