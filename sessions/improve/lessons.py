"""Finds what the golds know and wrong answers keep missing.

A lesson's text is made only of the schema's names and of parts of golds. What a model wrote is never put in it.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from sqljury.core.diagnose import Cause, MistakeKind
from sqljury.core.domain.suite import Case
from sqljury.core.domain.verdict import Diagnosis, Mistake
from sqljury.core.messages import Words, either, english, joined, listed, msg, plural
from sqljury.sessions.improve.query_facts import Condition, Facts, Field, Formula, Link
from sqljury.sessions.improve.stated import bounds_a_period, spells, states

_USUAL = 2 / 3  # of the golds that could follow a rule, the share that must
_MOST_CODES = 12
_AND = msg(" and ")
_CAUSES = {kind.value: kind.cause for kind in MistakeKind}
_OF_FILTERS = {Cause.MISSING_FILTER, Cause.FILTER_CONDITION, Cause.FILTER_VALUE, Cause.EXTRA_FILTER}
_OF_JOINS = {MistakeKind.JOIN_KEY, MistakeKind.MISSING_JOIN}
_OF_FORMULAS = {Cause.CALCULATION, Cause.COLUMNS, Cause.AGGREGATION, Cause.DISTINCT}


class Kind(StrEnum):
    FILTER = "filter"
    CODE = "code"
    JOIN = "join"
    DEFINITION = "definition"


@dataclass(frozen=True)
class Lesson:
    kind: Kind
    words: Words  # as the reader is shown it
    answers: tuple[tuple[str, str], ...]  # the question and the model of each wrong answer behind it
    fixes: int  # how many of them passed once it was applied, with any other edits of their repair
    grounds: Words
    doubt: Words = ""  # why it may be no general rule; such a lesson is left out unless a person ticks it

    @property
    def text(self) -> str:
        """The lesson as a model is told it."""
        return english(self.words)

    @property
    def questions(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(case for case, _ in self.answers))


class Question(NamedTuple):
    case: Case
    gold: Facts


class Attempt(NamedTuple):
    """A judged answer, beside the gold that it was held against."""

    case: Case
    model: str
    gold: Facts
    answer: Facts
    diagnosis: Diagnosis | None  # None unless its result is wrong


class _Miss(NamedTuple):
    attempt: Attempt
    is_blamed: bool = True  # whether the diagnosis names it

    @property
    def is_proven(self) -> bool:
        return self.is_blamed and _is_repaired(self.attempt)


def find_lessons(questions: Sequence[Question], attempts: Sequence[Attempt]) -> list[Lesson]:
    """The lessons of one database, in no order."""
    wrong = [one for one in attempts if one.diagnosis and one.answer.tables]
    return [
        *_filters(questions, attempts, wrong),
        *_codes(questions, wrong),
        *_joins(questions, wrong),
        *_definitions(questions, wrong),
        *_substitutes(questions, wrong),
    ]


def _filters(questions: Sequence[Question], attempts: Sequence[Attempt], wrong: list[Attempt]) -> Iterator[Lesson]:
    missed: dict[str, list[_Miss]] = defaultdict(list)
    conditions: dict[str, Condition] = {}
    for one in wrong:
        for condition in one.gold.conditions:
            faults = [f for f in _faults(one, condition.fields) if _CAUSES.get(f.kind) in _OF_FILTERS]
            is_code = any(fault.kind == MistakeKind.UNKNOWN_VALUE for fault in faults)
            is_tested = any(other.fields == condition.fields for other in one.answer.conditions)
            if _applies(one.answer, condition) or is_code or (is_tested and not faults and _is_repaired(one)):
                continue
            if not _states(one.case, one.gold, condition):
                conditions[condition.sql] = condition
                missed[condition.sql].append(_Miss(one, bool(faults)))
    for sql, misses in missed.items():
        # Answers that pass after some other repair show that the filter made no difference to them.
        if _recurs(misses) and any(miss.is_blamed or not _is_repaired(miss.attempt) for miss in misses):
            yield _filter_lesson(conditions[sql], misses, questions, attempts)


def _filter_lesson(
    condition: Condition, misses: list[_Miss], questions: Sequence[Question], attempts: Sequence[Attempt]
) -> Lesson:
    table = condition.fields[0].table
    applying = [one for one in questions if _applies(one.gold, condition)]
    unasked = [one for one in applying if not _states(one.case, one.gold, condition)]
    without = [one for one in questions if table in one.gold.tables and not _is_about(one.gold, condition)]
    text = msg(
        "Whenever you read {table}, keep only the rows where {condition}, unless the question says otherwise.",
        table=table,
        condition=condition.sql,
    )
    # A rule may hold for one figure only, as when revenue leaves out what a count of orders includes.
    figures = frozenset.intersection(*(one.gold.measured for one in unasked)) if unasked else frozenset()
    for field in () if _is_usual(len(unasked), len(without)) else sorted(figures):
        if len(unasked) > 2 and not any(field in one.gold.measured for one in without):
            text = msg(
                "For any figure from {column}, keep only the rows where {condition},"
                " unless the question says otherwise.",
                column=field.sql,
                condition=condition.sql,
            )
            without = []
            break
    grounds = plural(
        len(unasked),
        "{count} gold applies this filter, though its question does not state it.",
        "{count} golds apply this filter, though their questions do not state it.",
    )
    doubt: Words = ""
    if not _is_usual(len(unasked), len(without)):
        doubt = plural(
            len(without),
            "{count} other gold reads {table} without it.",
            "{count} other golds read {table} without it.",
            table=table,
        )
    elif len(applying) > 2 * len(unasked):
        doubt = msg("Most questions that need it ask for it.")
    elif not _is_habit(condition, attempts):
        doubt = msg("Every model nearly always applies it, so the questions may ask for it in other words.")
    return _lesson(Kind.FILTER, text, misses, grounds, doubt)


def _is_about(gold: Facts, condition: Condition) -> bool:
    """Whether the gold applies the filter, or is no evidence against it since it asks about that very column."""
    tested = {field for other in gold.conditions for field in other.fields} | {field for field, _ in gold.codes}
    is_range = bool(set(condition.numbers) - {"0", "1"}) or any(text[:1].isdigit() for text in condition.texts)
    return _applies(gold, condition) or (not is_range and not (tested | gold.grouped).isdisjoint(condition.fields))


def _is_habit(condition: Condition, attempts: Sequence[Attempt]) -> bool:
    """Whether some model leaves the filter out at least one time in four, which is too often for a slip."""
    lead: Counter[str] = Counter()
    for one in attempts:
        if one.answer.tables and _applies(one.gold, condition):
            lead[one.model] += -1 if _applies(one.answer, condition) else 3
    return any(count >= 0 for count in lead.values())


def _codes(questions: Sequence[Question], wrong: list[Attempt]) -> Iterator[Lesson]:
    missed: dict[Field, list[_Miss]] = defaultdict(list)
    needed: dict[Field, list[str]] = defaultdict(list)
    guessed: dict[Field, Counter[str]] = defaultdict(Counter)
    known = {code for one in questions for code in one.gold.codes}
    for one in wrong:
        for field in dict.fromkeys(field for field, _ in one.gold.codes):
            lacking = [text for text in _texts(one.gold, field) if text not in _texts(one.answer, field)]
            guesses = [text for text in _texts(one.answer, field) if (field, text) not in known]
            is_blamed = any(fault.kind == MistakeKind.UNKNOWN_VALUE for fault in _faults(one, [field]))
            if lacking and (is_blamed or (guesses and not _is_repaired(one))):
                missed[field].append(_Miss(one, is_blamed))
                needed[field] += lacking
                guessed[field].update(guesses)
    for field, misses in missed.items():
        is_shared = len({miss.attempt.model for miss in misses}) > 1
        if not (_recurs(misses) or is_shared) or not any(miss.is_blamed for miss in misses):
            continue
        others = [text for one in questions for text in _texts(one.gold, field) if not spells(one.case, text)]
        values = ", ".join(map(_quoted, list(dict.fromkeys(needed[field] + others))[:_MOST_CODES]))
        wrote = listed([_quoted(text) for text, _ in guessed[field].most_common()])
        grounds = msg("Models guessed {values}.", values=wrote) if wrote else msg("Models guessed other values.")
        doubt = "" if _recurs(misses) else msg("Only one question shows it.")
        words = msg("Values of {column} include {values}, spelt exactly so.", column=field.sql, values=values)
        yield _lesson(Kind.CODE, words, misses, grounds, doubt)


def _joins(questions: Sequence[Question], wrong: list[Attempt]) -> Iterator[Lesson]:
    missed: dict[Link, list[_Miss]] = defaultdict(list)
    for one in wrong:
        blamed = {fault.table for fault in _faults(one) if fault.kind in _OF_JOINS}
        for link in (link for link in one.gold.links if link not in one.answer.links):
            is_blamed = bool(blamed & link.tables)
            if is_blamed or (not _is_repaired(one) and any(link.tables == own.tables for own in one.answer.links)):
                missed[link].append(_Miss(one, is_blamed))
    for link, misses in missed.items():
        if _recurs(misses):
            ways = Counter(way == link for one in questions for way in one.gold.links if way.tables == link.tables)
            grounds = plural(ways[True], "{count} gold joins them so.", "{count} golds join them so.")
            doubt = "" if _is_usual(ways[True], ways[False]) else msg("Other golds join these tables in another way.")
            text = msg("Join {tables} on {condition}.", tables=joined(_AND, sorted(link.tables)), condition=link.sql)
            yield _lesson(Kind.JOIN, text, misses, grounds, doubt)


def _definitions(questions: Sequence[Question], wrong: list[Attempt]) -> Iterator[Lesson]:
    missed: dict[str, list[_Miss]] = defaultdict(list)
    for one in wrong:
        own = {formula.sql for formula in one.answer.formulas}
        faults = [fault for fault in _faults(one) if _CAUSES.get(fault.kind) in _OF_FORMULAS]
        for sql, formula in {formula.sql: formula for formula in one.gold.formulas if formula.sql not in own}.items():
            if any(_concerns(fault, formula) for fault in faults):
                missed[sql].append(_Miss(one))
    formulas = [formula for one in questions for formula in one.gold.formulas]
    for sql, misses in missed.items():
        if not _recurs(misses):
            continue
        same = [formula for formula in formulas if formula.sql == sql]
        named = Counter(formula.name for formula in same if formula.name).most_common(3)
        names = [name for rank, (name, times) in enumerate(named) if not rank or times > 1]
        fields = set(same[0].fields)
        rivals = [f for f in formulas if f.sql != sql and (f.name in names if names else fields & set(f.fields))]
        columns = joined(_AND, [field.sql for field in same[0].fields])
        subject = either(names) or msg("a figure from {columns}", columns=columns)
        grounds = plural(len(same), "{count} gold calculates it so.", "{count} golds calculate it so.")
        doubt = "" if _is_usual(len(same), len(rivals)) else msg("Other golds calculate it in another way.")
        text = msg("Calculate {subject} from {formula}.", subject=subject, formula=sql)
        yield _lesson(Kind.DEFINITION, text, misses, grounds, doubt)


def _concerns(fault: Mistake, formula: Formula) -> bool:
    return any(field.column in fault.right or field[:2] == (fault.table, fault.column) for field in formula.fields)


def _substitutes(questions: Sequence[Question], wrong: list[Attempt]) -> Iterator[Lesson]:
    """Lessons on a table or a column that models take for another, such as the day of an order for that of its sale."""
    missed: dict[tuple[str, str], list[_Miss]] = defaultdict(list)
    for one in wrong:
        gold, answer = one.gold, one.answer
        for fault in _faults(one):
            named = fault.right.rpartition(".")[2].strip('"`').casefold()
            if fault.kind == MistakeKind.WRONG_TABLE:
                right = [table for table in gold.tables - answer.tables if table.casefold() == named]
                taken = [table for table in answer.tables - gold.tables if table == fault.table]
            elif fault.kind == MistakeKind.WRONG_COLUMN:  # a column that is measured has its definition
                right = [f.sql for f in gold.fields - answer.fields - gold.measured if f.column.casefold() == named]
                taken = [f.sql for f in answer.fields - gold.fields if f[:2] == (fault.table, fault.column)]
            else:
                continue
            if len(right) == len(taken) == 1:
                missed[right[0], taken[0]].append(_Miss(one))
    uses = Counter(name for one in questions for name in (*one.gold.tables, *(f.sql for f in one.gold.fields)))
    for (wanted, other), misses in missed.items():
        if _recurs(misses):
            grounds = plural(uses[wanted], "{count} gold uses {name}.", "{count} golds use {name}.", name=wanted)
            doubt = "" if _is_usual(uses[wanted], uses[other]) else msg("Other golds use {name}.", name=other)
            text = msg(
                "Use {wanted} rather than {other}, unless the question says otherwise.", wanted=wanted, other=other
            )
            yield _lesson(Kind.DEFINITION, text, misses, grounds, doubt)


def _lesson(kind: Kind, text: Words, misses: list[_Miss], grounds: Words, doubt: Words) -> Lesson:
    answers = {(miss.attempt.case.id, miss.attempt.model): miss.is_proven for miss in misses}
    return Lesson(kind, text, tuple(answers), sum(answers.values()), grounds, doubt)


def _faults(attempt: Attempt, fields: Iterable[Field] | None = None) -> list[Mistake]:
    """The diagnosis's faults, or those in these columns."""
    faults = attempt.diagnosis.faults if attempt.diagnosis else ()
    places = None if fields is None else {field[:2] for field in fields}
    return [fault for fault in faults if places is None or (fault.table, fault.column) in places]


def _is_repaired(attempt: Attempt) -> bool:
    return bool(attempt.diagnosis and attempt.diagnosis.repair)


def _recurs(misses: list[_Miss]) -> bool:
    return len({miss.attempt.case.id for miss in misses}) > 1


def _is_usual(following: int, others: int) -> bool:
    return following >= _USUAL * (following + others)


def _applies(query: Facts, condition: Condition) -> bool:
    return any(own.sql == condition.sql for own in query.conditions)


def _states(case: Case, gold: Facts, condition: Condition) -> bool:
    names = [*gold.tables, *(field.column for field in gold.fields)]
    return bounds_a_period(condition, gold.conditions) or states(case, condition, names)


def _texts(query: Facts, field: Field) -> list[str]:
    return [text for own, text in query.codes if own == field]


def _quoted(value: str) -> str:
    return "'" + value.replace("'", "''") + "'"
