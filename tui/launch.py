"""From what the user asked for to a new session, for the command line and the screens alike."""

import os
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from sqljury.core import consent, jobs
from sqljury.core.config import Config, load_config, resolve_profiles
from sqljury.core.domain.agent import LOOPED, SCORES
from sqljury.core.domain.answer import Answer
from sqljury.core.domain.database import Database, Source
from sqljury.core.domain.events import Answered
from sqljury.core.domain.model import ModelKind, Profile
from sqljury.core.domain.plan import Plan
from sqljury.core.domain.suite import Suite
from sqljury.core.engines.pool import Pool
from sqljury.core.errors import SqlJuryError
from sqljury.core.models.caller import Caller
from sqljury.sessions.catalog import new_path
from sqljury.sessions.driver import Driver
from sqljury.sessions.session import Session
from sqljury.suites.sources import DatabaseChoice, chosen_sources
from sqljury.suites.versions import remember_version, unversioned_change


@dataclass(frozen=True)
class RunOptions:
    suite: str
    models: Sequence[str] = ()
    predictions: Sequence[Path] = ()
    api_base: str | None = None
    key_env: str | None = None
    concurrency: int | None = None
    sampling: dict[str, Any] = field(default_factory=dict)
    repeats: int = 1
    config: Path | None = None
    database: DatabaseChoice = field(default_factory=DatabaseChoice)
    language: str | None = None
    encoding: str | None = None
    prompt: Path | None = None
    context: Path | None = None
    metrics: Sequence[str] = ()
    gated: bool = True
    # In place of an agent suite's own.
    semantic_models: str | None = None
    tool_choice: str | None = None
    instruction: str | None = None


@dataclass
class Prepared:
    """A run that is ready to start. Nothing has been sent or stored yet."""

    plan: Plan
    pool: Pool
    caller: Caller | None = None
    predictions: list[Answered] = field(default_factory=list)
    warning: str = ""

    def start(self, path: Path | None = None) -> Driver:
        for profile in self.plan.models:
            consent.grant(profile)
        session = Session.create(path or new_path(self.plan.suite.id), self.plan, self.predictions)
        remember_version(self.plan.suite)
        return Driver(session, self.pool, self.caller, new=True)


def prepare(options: RunOptions, pool: Pool) -> Prepared:
    if not options.models and not options.predictions:
        raise SqlJuryError("There is nothing to judge.", "Name a model with -m, or a file with --predictions.")
    _refuse_garbled_names(options)
    config = load_config(options.config)
    profiles = _profiles(options, config)
    with ExitStack() as on_error:
        # Started first, so that litellm is imported while the suite is read.
        caller = on_error.enter_context(Caller(profiles)) if profiles else None
        suite = _suite(options)
        _refuse_misfits(suite, profiles, options)
        databases = described(_sources(suite, options, config), pool)
        files = _prediction_profiles(options.predictions, profiles)
        predictions = [_predictions(profile, suite, options.encoding) for profile in files]
        plan = new_plan(suite, (*profiles, *files), databases)
        on_error.pop_all()
    plan = replace(plan, metrics=tuple(dict.fromkeys([*plan.metrics, *options.metrics])), gated=options.gated)
    return Prepared(plan, pool, caller, predictions, unversioned_change(suite))


def prepare_demo(pool: Pool, kind: str, language: str | None, delay: float) -> Prepared:
    from sqljury.suites.demo import demo_profiles, demo_suite

    suite = demo_suite(language, kind)
    profiles = demo_profiles(delay, kind, suite.language)
    return Prepared(new_plan(suite, profiles, described(suite.sources, pool)), pool)


def new_plan(suite: Suite, profiles: Sequence[Profile], databases: dict[str, Database]) -> Plan:
    if suite.semantic_models == "both":
        suite, profiles = _merged_and_split(suite, profiles)
    started = datetime.now(UTC).isoformat(timespec="seconds")
    return Plan(suite, tuple(profiles), databases, started, SCORES if suite.kind == "agent" else ())


def described(sources: dict[str, Source], pool: Pool) -> dict[str, Database]:
    futures = {name: pool.submit(jobs.describe, source) for name, source in sources.items()}
    return {name: future.result() for name, future in futures.items()}


def _merged_and_split(suite: Suite, profiles: Sequence[Profile]) -> tuple[Suite, list[Profile]]:
    """A second column for each model that is given the analyst tools."""
    columns, split_for = [], []
    for profile in profiles:
        columns.append(profile)
        if profile.kind in LOOPED:
            repeat_of = profile.repeat_of and f"{profile.repeat_of} split"
            columns.append(replace(profile, name=f"{profile.name} split", repeat_of=repeat_of))
            split_for.append(columns[-1].name)
    if clash := {profile.name for profile in profiles}.intersection(split_for):
        raise SqlJuryError(f"Two models would be named {clash.pop()}.", "Rename that profile.")
    return replace(suite, split_for=tuple(split_for)), columns


def _refuse_garbled_names(options: RunOptions) -> None:
    """A session stores these as text. An archive from Windows may unpack to names in Shift-JIS."""
    for name in (options.suite, options.database.database or options.suite, *map(str, options.predictions)):
        try:
            (os.path.realpath(name) if os.path.lexists(name) else name).encode()
        except UnicodeEncodeError as error:
            raise SqlJuryError(f"The path {error.object} is not UTF-8.", "Rename the file or its folder.") from None


def _refuse_misfits(suite: Suite, profiles: Sequence[Profile], options: RunOptions) -> None:
    """A setting that would do nothing is refused, since two runs would seem to differ in it."""
    misfits = (
        {} if suite.kind == "agent" else {f"--{name.replace('_', '-')}": True for name in _agent_settings(options)}
    )
    if suite.kind != "agent":
        misfits |= {f"The Cortex agent {p.name}": True for p in profiles if p.kind is ModelKind.CORTEX}
    if suite.kind != "sql":
        misfits["--metric"] = bool(options.metrics)
    if suite.kind == "smoke":
        given = {"--prompt": options.prompt, "--context": options.context, "--database": options.database.database}
        misfits |= {flag: bool(value) for flag, value in given.items()}
    if misfit := next((name for name, is_given in misfits.items() if is_given), None):
        raise SqlJuryError(f"{misfit} does not apply to {suite.id}, a suite of the kind {suite.kind}.", "Leave it out.")


def _agent_settings(options: RunOptions) -> dict[str, Any]:
    given = {name: getattr(options, name) for name in ("semantic_models", "tool_choice", "instruction")}
    return {name: value for name, value in given.items() if value is not None}


def _profiles(options: RunOptions, config: Config) -> tuple[Profile, ...]:
    profiles = resolve_profiles(
        options.models,
        config,
        api_base=options.api_base,
        key_env=options.key_env,
        concurrency=options.concurrency,
        sampling=options.sampling,
    )
    return tuple(
        profile if turn == 1 else replace(profile, name=f"{profile.name} #{turn}", repeat_of=profile.name)
        for profile in profiles
        for turn in range(1, options.repeats + 1)
    )


def _suite(options: RunOptions) -> Suite:
    from sqljury.suites.context_file import load_context, with_context
    from sqljury.suites.for_run import encoding_for, load_for_run
    from sqljury.suites.prompt_file import load_prompt

    encoding = options.encoding
    suite = load_for_run(options.suite, options.language, encoding, data_elsewhere=bool(options.database.database))
    if not suite.cases:
        from sqljury.suites.checks.loading import with_cases

        with_cases(suite, options.suite)
    suite = replace(suite, **_agent_settings(options))
    if options.prompt:
        suite = replace(suite, prompt=load_prompt(options.prompt, encoding_for(options.prompt, encoding)))
    if options.context:
        suite = with_context(suite, load_context(options.context, encoding_for(options.context, encoding)))
        _require_tables(suite, options.context)
    return suite


def _sources(suite: Suite, options: RunOptions, config: Config) -> dict[str, Source]:
    from sqljury.suites.for_run import with_encoding

    chosen = chosen_sources(suite.sources, options.database, config)
    return {name: with_encoding(source, options.encoding) for name, source in chosen.items()}


def _require_tables(suite: Suite, context: Path) -> None:
    """An agent would be failed for not calling a tool that it was never given."""
    given = {table.name for table in suite.context.semantic.tables} if suite.context.semantic else set()
    needed = {need.name for case in suite.cases for turn in case.turns for need in turn.tools or () if need.is_table}
    if lacking := sorted(needed - given):
        message = f"{suite.id} expects the table {lacking[0]}, and {context} has no semantic model with it."
        raise SqlJuryError(message, "Add it there, under the same name.")


def _prediction_profiles(paths: Sequence[Path], others: Sequence[Profile]) -> list[Profile]:
    names = [profile.name for profile in others] + [path.stem for path in paths]
    for path in paths:
        if names.count(path.stem) > 1:
            raise SqlJuryError(f"Two models would be named {path.stem}.", f"Rename {path}: its stem names the model.")
    return [Profile(path.stem, str(path), ModelKind.PREDICTIONS) for path in paths]


def _predictions(profile: Profile, suite: Suite, encoding: str | None) -> Answered:
    from sqljury.suites.for_run import encoding_for
    from sqljury.suites.predictions import read_predictions

    if suite.kind != "sql":
        raise SqlJuryError(f"--predictions holds SQL, and {suite.id} is a suite of the kind {suite.kind}.")
    path = Path(profile.model)
    found = read_predictions(path, suite, encoding_for(path, encoding))
    return Answered(profile.name, {case.id: Answer(found.get(case.id) or None) for case in suite.cases})
