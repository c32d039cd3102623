"""A suite file, or a built-in suite's name, as the suite that a run sees."""

import re
from importlib import import_module
from pathlib import Path

from msgspec.structs import replace

from sqljury.core.config.url_secrets import holds_secret
from sqljury.core.domain.context import Context
from sqljury.core.domain.database import Limits, Source
from sqljury.core.domain.record import digest_of
from sqljury.core.domain.suite import KINDS, Case, Suite
from sqljury.core.errors import SqlJuryError, suggestion
from sqljury.core.files.yaml_file import Location
from sqljury.core.files.yaml_values import parse_values
from sqljury.core.prompt.templates import DEFAULT_PROMPT
from sqljury.suites.format.context import context_from, context_in, prompt_from, with_context
from sqljury.suites.format.database_names import URL_HINT
from sqljury.suites.format.file import CaseEntry, SuiteFile
from sqljury.suites.format.opened_file import OpenedFile

BUILTIN = Path(__file__).resolve().parents[1] / "builtin"
_MAY_NAME_A_KIND = re.compile(r"""kind["']?\s*:""")


def builtin_suites() -> dict[str, Path]:
    return {path.parent.name: path for path in sorted(BUILTIN.glob("*/suite.yaml"))}


def load_suite(
    name_or_path: str | Path,
    *,
    language: str | None = None,
    encoding: str | None = None,
    data_elsewhere: bool = False,
    repeated_ids: bool = False,
) -> Suite:
    """With `data_elsewhere` its databases may be missing, and with `repeated_ids` SQL cases may share an id."""
    path = _find(name_or_path)
    is_builtin = path.resolve().is_relative_to(BUILTIN)
    file = OpenedFile(path, None if is_builtin else encoding, data_elsewhere=data_elsewhere)
    if (kind := _kind_of(file)) == "sql":
        entry = file.parse(SuiteFile)
        suite = suite_from(entry, file, choose_language(entry, language, file))
    else:
        suite = import_module(f"sqljury.suites.format.{kind}").load(file, language)
    if not (repeated_ids and KINDS[kind].golds):
        _refuse_repeated_ids(suite, file)
    return replace(suite, builtin=is_builtin)


def suite_from(entry: SuiteFile, file: OpenedFile, language: str | None) -> Suite:
    path = file.path
    prompt = prompt_from(entry.prompt, file, ("prompt",)) if entry.prompt else None
    context = _context(entry, file)
    said = entry.model_dump(exclude={"format", "version", "description", "prompt", "context"}, exclude_defaults=True)
    suite = Suite(
        id=entry.id or path.stem,
        version=entry.version,
        path=str(path.resolve()),
        content_hash=digest_of([said, prompt, context]),
        cases=tuple(case_from(case, entry, language) for case in entry.cases),
        sources=_sources(entry, file),
        prompt=prompt or DEFAULT_PROMPT,
        language=language,
        encoding=file.encoding,
        synonyms={name: tuple(others) for name, others in entry.synonyms.items()},
        rules_off=tuple(entry.rules_off),
        rules_on=tuple(entry.rules_on),
        requires=_smoke_tasks(entry),
    )
    return with_context(suite, context)


def case_from(case: CaseEntry, suite: SuiteFile, language: str | None) -> Case:
    question = _in_language(case.question, language)
    return Case(
        id=case.id,
        question=question,
        golds=tuple(case.gold),
        database=case.database or suite.database or "",
        evidence=_in_language(case.evidence, language) if case.evidence else "",
        difficulty=case.difficulty or None,
        type=case.type or None,
        tags=tuple(case.tags),
        ordered=case.ordered,
        rules_off=tuple(case.rules_off),
        rules_on=tuple(case.rules_on),
        drafted_by=case.drafted_by or None,
        translations=tuple(text for text in case.question.values() if text != question),
    )


def _find(name_or_path: str | Path) -> Path:
    path, builtin = Path(name_or_path), builtin_suites()
    if str(name_or_path) in builtin and not path.is_file():
        return builtin[str(name_or_path)]
    if path.is_dir():
        path /= "suite.yaml"
    if not path.exists():
        raise SqlJuryError(f"There is no suite at {path}.", f"Name a suite file, or one of: {', '.join(builtin)}.")
    if path.suffix.lower() in (".csv", ".tsv", ".xlsx", ".xls", ".ods"):
        raise SqlJuryError(f"{path} is a sheet, not a suite.", "Make a suite of it with `sqljury import sheet`.")
    return path


def _kind_of(file: OpenedFile) -> str:
    # Most files name none, and are not parsed twice.
    values = parse_values(file.text, file.path) if _MAY_NAME_A_KIND.search(file.text) else None
    kind = str(values.get("kind") or "sql") if isinstance(values, dict) else "sql"
    if kind not in KINDS:
        raise file.error(("kind",), f"there is no kind of suite named {kind!r}.", suggestion(kind, KINDS))
    return kind


def _refuse_repeated_ids(suite: Suite, file: OpenedFile) -> None:
    seen: set[str] = set()
    for position, case in enumerate(suite.cases):
        if case.id in seen:
            cause = f"the id {case.id!r} is repeated."
            raise file.error(("cases", position, "id"), cause, "Give each case an id of its own.")
        seen.add(case.id)


def choose_language(entry: SuiteFile, wanted: str | None, file: OpenedFile) -> str | None:
    offered = [name for name in dict.fromkeys(name for case in entry.cases for name in case.question) if name]
    if not offered:
        return None
    language = wanted or offered[0]
    for position, case in enumerate(entry.cases):
        if language not in case.question and "" not in case.question:
            cause = f"case {case.id!r} has no question in {language!r}."
            hint = f"Add one, or choose another language: {', '.join(case.question)}."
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
            cause = f"case {case.id!r} has no database."
            raise file.error(("cases", position), cause, "Add `database:` to the suite or to the case.")
    limits = Limits(**entry.limits.model_dump()) if entry.limits else Limits()
    encoding = entry.encoding or file.encoding
    return {
        name: Source(_location(name, at, file), entry.clock, entry.timezone, limits, encoding)
        for name, at in places.items()
    }


def _location(name: str, at: Location, file: OpenedFile) -> str:
    if holds_secret(name):
        raise file.error(at, "the database's URL holds a password, a key or a plugin.", URL_HINT)
    return name if "://" in name else str(file.database(name, at))
