"""Makes the suite that a run sees from the file of a SQL suite."""

from typing import Any

from sqljury.core.config.url_secrets import holds_secret
from sqljury.core.domain.context import Context
from sqljury.core.domain.database import Limits, Source
from sqljury.core.domain.gold import Gold, GoldTable
from sqljury.core.domain.record import digest_of
from sqljury.core.domain.suite import Case, FollowUp, Judgement, Suite
from sqljury.core.files.yaml_file import Location
from sqljury.core.messages import msg
from sqljury.core.prompt.templates import DEFAULT_PROMPT
from sqljury.suites.format.context import context_from, context_in, prompt_from, with_context
from sqljury.suites.format.evidence import document, documents_in
from sqljury.suites.format.file import UNVERSIONED, CaseEntry, FollowUpEntry, JudgementEntry, SuiteFile
from sqljury.suites.format.gold import gold_from
from sqljury.suites.format.opened_file import OpenedFile
from sqljury.suites.sources import URL_HINT


def load(file: OpenedFile, language: str | None) -> Suite:
    entry = file.parse(SuiteFile)
    return suite_from(entry, file, choose_language(entry, language, file))


def suite_from(entry: SuiteFile, file: OpenedFile, language: str | None) -> Suite:
    prompt = prompt_from(entry.prompt, file, ("prompt",)) if entry.prompt else None
    context = _context(entry, file)
    apart: dict[str, Any] = dict.fromkeys(("format", "version", "description", "prompt", "context"), True)
    unversioned = dict.fromkeys(UNVERSIONED, True)
    of_cases: dict[str, Any] = {"__all__": {**unversioned, "then": {"__all__": unversioned}}}
    said = entry.model_dump(exclude=apart | {"cases": of_cases}, exclude_defaults=True)
    cases = cases_from(entry, file, language)
    turns = [turn for case in cases for turn in case.each_turn]
    tables = [gold for turn in turns for gold in turn.golds if isinstance(gold, GoldTable)]
    suite = Suite(
        id=entry.id or file.path.stem,
        version=entry.version,
        path=str(file.path.resolve()),
        content_hash=digest_of([said, prompt, context, *tables, *documents_in(entry, file)]),
        cases=cases,
        sources=_sources(entry, file),
        prompt=prompt or DEFAULT_PROMPT,
        language=language,
        encoding=file.encoding,
        synonyms={name: tuple(others) for name, others in entry.synonyms.items()},
        rules_off=tuple(entry.rules_off),
        rules_on=tuple(entry.rules_on),
        requires=_smoke_tasks(entry),
        may_decline=any(turn.unanswerable for turn in turns),
    )
    return with_context(suite, context)


def cases_from(entry: SuiteFile, file: OpenedFile, language: str | None) -> tuple[Case, ...]:
    return tuple(_case(case, entry, language, file, ("cases", n)) for n, case in enumerate(entry.cases))


def _case(case: CaseEntry, suite: SuiteFile, language: str | None, file: OpenedFile, at: Location) -> Case:
    question = _in_language(case.question, language)
    return Case(
        id=case.id,
        question=question,
        golds=_golds(case, suite, file, at),
        database=case.database or suite.database or "",
        evidence=_evidence(case, language, file, at),
        difficulty=case.difficulty or None,
        type=case.type or None,
        tags=tuple(case.tags),
        ordered=case.ordered,
        rules_off=tuple(case.rules_off),
        rules_on=tuple(case.rules_on),
        drafted_by=case.drafted_by or None,
        translations=tuple(text for text in case.question.values() if text != question),
        added_from=_added_from(case),
        judgements=tuple(map(_judgement, case.judgements)),
        gold_confirmed=case.gold_confirmed,
        unanswerable=case.unanswerable,
        then=tuple(
            _follow_up(later, suite, language, file, (*at, "then", n))
            for n, later in enumerate(case.then)
            if isinstance(later, FollowUpEntry)  # an agent's are turns
        ),
        tables=tuple(case.tables),
        exclude_tables=tuple(case.exclude_tables),
    )


def _follow_up(
    entry: FollowUpEntry, suite: SuiteFile, language: str | None, file: OpenedFile, at: Location
) -> FollowUp:
    if language and language not in entry.question and "" not in entry.question:
        cause = msg("this follow-up has no question in {language}.", language=repr(language))
        raise file.error((*at, "question"), cause, msg("Add one, or choose another language."))
    question = _in_language(entry.question, language)
    return FollowUp(
        question=question,
        golds=_golds(entry, suite, file, at),
        unanswerable=entry.unanswerable,
        evidence=_evidence(entry, language, file, at),
        ordered=entry.ordered,
        translations=tuple(text for text in entry.question.values() if text != question),
        drafted_by=entry.drafted_by or None,
        added_from=_added_from(entry),
    )


def _golds(entry: CaseEntry | FollowUpEntry, suite: SuiteFile, file: OpenedFile, at: Location) -> tuple[Gold, ...]:
    if entry.unanswerable and suite.kind != "sql":
        cause = msg("only a question of a SQL suite can be unanswerable.")
        raise file.error((*at, "unanswerable"), cause, msg("Say what the agent should reply under `must`."))
    if entry.unanswerable and entry.gold:
        cause = msg("an unanswerable question cannot have a gold.")
        raise file.error((*at, "gold"), cause, msg("Remove `gold` or `unanswerable`."))
    if not (entry.unanswerable or entry.gold) and suite.kind == "sql":
        hint = msg("Add it, or write `unanswerable: true` if the database has no answer.")
        raise file.error(at, msg("`gold` is missing."), hint)
    return tuple(gold_from(gold, file, (*at, "gold", n)) for n, gold in enumerate(entry.gold))


def _evidence(entry: CaseEntry | FollowUpEntry, language: str | None, file: OpenedFile, at: Location) -> str:
    hint = _in_language(entry.evidence, language) if entry.evidence else ""
    if not entry.evidence_file:
        return hint
    return f"{hint}\n\n{document(_in_language(entry.evidence_file, language), file, (*at, 'evidence_file'))}".lstrip()


def _added_from(case: CaseEntry | FollowUpEntry) -> tuple[str, ...]:
    last = max((number for number in case.added_from if number <= len(case.gold)), default=0)
    return tuple(case.added_from.get(number, "") for number in range(2, last + 1))


def _judgement(entry: JudgementEntry) -> Judgement:
    passed = None if entry.verdict is None else entry.verdict == "pass"
    return Judgement(entry.sql, entry.for_gold, passed, entry.note, entry.model)


def choose_language(entry: SuiteFile, wanted: str | None, file: OpenedFile) -> str | None:
    offered = [name for name in dict.fromkeys(name for case in entry.cases for name in case.question) if name]
    if not offered:
        return None
    language = wanted or offered[0]
    for position, case in enumerate(entry.cases):
        if language not in case.question and "" not in case.question:
            cause = msg("question {case} has no text in {language}.", case=repr(case.id), language=repr(language))
            hint = msg("Add one, or choose another language: {names}.", names=", ".join(case.question))
            raise file.error(("cases", position, "question"), cause, hint)
    return language


def _in_language(texts: dict[str, str], language: str | None) -> str:
    return texts.get(language or "") or next(iter(texts.values()))


def _smoke_tasks(entry: SuiteFile) -> tuple[Case, ...]:
    if not entry.requires:
        return ()
    from sqljury.suites.format.smoke import builtin_tasks

    return builtin_tasks(entry.requires)


def _context(entry: SuiteFile, file: OpenedFile) -> Context:
    if isinstance(entry.context, str):
        return context_in(file.open(entry.context, ("context",)))
    return context_from(entry.context, file, ("context",)) if entry.context else Context()


def _sources(entry: SuiteFile, file: OpenedFile) -> dict[str, Source]:
    places: dict[str, Location] = {entry.database: ("database",)} if entry.database else {}
    for position, case in enumerate(entry.cases):
        if case.database:
            places.setdefault(case.database, ("cases", position, "database"))
        elif not entry.database:
            cause = msg("question {case} has no database.", case=repr(case.id))
            raise file.error(("cases", position), cause, msg("Add `database:` to the suite or to the question."))
    limits = Limits(**entry.limits.model_dump()) if entry.limits else Limits()
    encoding = entry.encoding or file.encoding
    sources = {}
    for name, at in places.items():
        if holds_secret(name):
            raise file.error(at, msg("the database's URL holds a password, a key or a plugin."), URL_HINT)
        location = name if "://" in name else str(file.database(name, at))
        sources[name] = Source(location, entry.clock, entry.timezone, limits, encoding)
    return sources
