"""Makes a new session from what the user asked for, for the command line and the screens alike."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from sqljury.core.config import consent
from sqljury.core.config.profiles import Config, load_config, resolve_profiles
from sqljury.core.domain.agent import SCORES
from sqljury.core.domain.database import Database, Source
from sqljury.core.domain.events import Answered, Event, Plan
from sqljury.core.domain.model import OWN, Column, ModelKind, Profile
from sqljury.core.domain.suite import Features, Suite
from sqljury.core.errors import SqlJuryError
from sqljury.core.messages import Words, msg
from sqljury.core.models.caller import Caller, Functions, function_profile
from sqljury.core.option_names import option
from sqljury.core.tasks import jobs
from sqljury.core.tasks.task import Task, task_for
from sqljury.core.workers.pool import Pool
from sqljury.sessions.catalog import create_stored, find_session, naming
from sqljury.sessions.model_files import model_files
from sqljury.sessions.run.asking import Wanted, require_prices, run_blocking
from sqljury.sessions.run.fit import require_fit
from sqljury.sessions.run.part import part_of
from sqljury.sessions.run.prediction_columns import prediction_columns
from sqljury.sessions.run.reuse import Reused, reuse
from sqljury.sessions.run.runner import Runner
from sqljury.sessions.run.variants import (
    ContextChoice,
    Explore,
    PromptChoice,
    Variants,
    columns_of,
    identical_variants,
    load_variants,
    require_matching_patterns,
    unable_to_explore,
    with_variants,
)
from sqljury.sessions.session import Session
from sqljury.suites.sources import DatabaseChoice, chosen_sources
from sqljury.suites.versions import remember_version, unversioned_change


@dataclass(frozen=True)
class RunOptions:
    suite: str
    models: Sequence[str] = ()
    predictions: Sequence[Path] = ()
    functions: Functions = field(default_factory=dict)  # what some names in `models` stand for
    profiles: dict[str, Profile] = field(default_factory=dict)  # and others, beside the config's
    columns: dict[str, str] = field(default_factory=dict)  # in the files of predictions, by field
    api_base: str | None = None
    key_env: str | None = None
    concurrency: int | None = None
    sampling: dict[str, Any] = field(default_factory=dict)
    repeats: int = 1
    config: Path | None = None
    database: DatabaseChoice = field(default_factory=DatabaseChoice)
    language: str | None = None
    encoding: str | None = None
    prompts: Sequence[PromptChoice] = ()  # each model has a column for each prompt and context
    contexts: Sequence[ContextChoice] = ()
    cases: Sequence[str] = ()  # ids; with `tags` and `limit`, they choose a part of the suite
    tags: Sequence[str] = ()
    limit: int | None = None
    reuse: Sequence[str | Path] = ()  # sessions, by name or path
    metrics: Sequence[str] = ()
    explore: Explore = False
    max_rounds: int | None = None  # of tool calls, when a model explores or is an agent
    gated: bool = True
    name: str = ""
    # In place of an agent suite's own.
    semantic_models: str | None = None
    tool_choice: str | None = None
    instruction: str | None = None


def refuse_garbled_names(options: RunOptions) -> None:
    """Refuses paths that a session cannot store, such as Shift-JIS names from an archive."""
    files = [one for one in (*options.predictions, *options.prompts, *options.contexts) if not isinstance(one, tuple)]
    for name in (options.suite, options.database.database or options.suite, *map(str, files)):
        try:
            (os.path.realpath(name) if os.path.lexists(name) else name).encode()
        except UnicodeEncodeError as error:
            raise SqlJuryError(
                msg("The path {path} is not UTF-8.", path=error.object), msg("Rename the file or its folder.")
            ) from None


def chosen_profiles(options: RunOptions, config: Config) -> tuple[Profile, ...]:
    config = Config(config.profiles | options.profiles | {name: function_profile(name) for name in options.functions})
    given = {name: getattr(options, name) for name in ("api_base", "key_env", "concurrency", "sampling")}
    return resolve_profiles(options.models, config, **given)


def chosen_suite(options: RunOptions, profiles: Sequence[Profile]) -> Suite:
    # Slow to import, so the models' processes are started first.
    from sqljury.suites.format.load import load_suite

    encoding, elsewhere = options.encoding, bool(options.database.database)
    suite = load_suite(options.suite, language=options.language, encoding=encoding, data_elsewhere=elsewhere)
    if not suite.cases:
        from sqljury.suites.building.drafts import with_cases

        with_cases(suite, options.suite)
    # A built-in suite takes no encoding, but the data that stands in for its own may need one.
    sources = {name: replace(source, encoding=source.encoding or encoding) for name, source in suite.sources.items()}
    suite = replace(
        suite, sources=sources, max_rounds=options.max_rounds or suite.max_rounds, **_agent_settings(options)
    )
    # A setting that would do nothing is refused, since two runs would seem to differ in it.
    for misfit in _misfits(suite.has, profiles, options):
        raise SqlJuryError(
            msg(
                "{misfit} does not apply to {id}, a suite of the kind {kind}.",
                misfit=misfit,
                id=suite.id,
                kind=suite.kind,
            ),
            msg("Leave it out."),
        )
    return suite


def _misfits(has: Features, profiles: Sequence[Profile], options: RunOptions) -> Iterator[Words]:
    if not has.tools:
        yield from (option(f"--{name.replace('_', '-')}") for name in _agent_settings(options))
        yield from (
            msg("The Cortex agent {name}", name=profile.name)
            for profile in profiles
            if profile.kind is ModelKind.CORTEX
        )
    if options.explore and not has.golds:
        yield option("--explore")
    if options.max_rounds and not (options.explore or has.tools):
        yield msg("{one} without {other}", one=option("--max-rounds"), other=option("--explore"))
    if options.columns and not options.predictions:
        yield msg("{one} without {other}", one=option("--column"), other=option("--predictions"))
    if not options.models and (len(options.prompts) > 1 or len(options.contexts) > 1):
        yield msg("More than one prompt or context without {other}", other=option("--model"))
    if options.reuse and not options.models:
        yield msg("{one} without {other}", one=option("--reuse"), other=option("--model"))
    if options.reuse and has.endpoint_checks:  # which are of the endpoint as it is now
        yield option("--reuse")
    if not has.golds and options.metrics:
        yield option("--metric")
    if not has.database:
        given = {"--prompt": options.prompts, "--context": options.contexts, "--database": options.database.database}
        yield from (option(flag) for flag, value in given.items() if value)


def _agent_settings(options: RunOptions) -> dict[str, Any]:
    given = {name: getattr(options, name) for name in ("semantic_models", "tool_choice", "instruction")}
    return {name: value for name, value in given.items() if value is not None}


@dataclass
class PreparedRun:
    """A run that is ready to start. Nothing has been sent or stored yet."""

    plan: Plan
    pool: Pool
    caller: Caller | None = None
    predictions: list[Answered] = field(default_factory=list)
    warning: str = ""
    name: str = ""
    reused: Reused = field(default_factory=Reused)

    @cached_property
    def task(self) -> Task:
        return task_for(self.plan, self.pool)

    def to_ask(self) -> Wanted:
        """Each column of a model, with the cases that no reused reply answers."""
        columns = [column for column in self.plan.columns if column.profile.kind is not ModelKind.PREDICTIONS]
        cases, reused = self.plan.suite.cases, self.reused.answers
        return [(column, [case for case in cases if case.id not in reused.get(column.name, ())]) for column in columns]

    def take_replies(self, sessions: Sequence[Path]) -> None:
        """Reuses what these sessions have of the answers."""

        async def take(caller: Caller) -> None:
            self.reused = await reuse(self.plan, self.task, caller, sessions)

        if sessions and self.caller:
            run_blocking(take(self.caller))
            self.warn(*self.reused.warnings)

    def warn(self, *warnings: Words) -> None:
        self.warning = " ".join(map(str, filter(None, [self.warning, *warnings])))

    def start(self, path: Path | None = None, max_cost: float | None = None) -> Runner:
        if max_cost is not None and self.caller:  # before there is a session to leave empty
            run_blocking(require_prices([column.profile for column, cases in self.to_ask() if cases], self.caller))
        for profile in self.plan.profiles:
            consent.grant(profile)
        for rows in consent.rows_sent(self.plan.columns, self.plan):
            consent.grant(rows)
        named: list[Event] = [naming(self.name)] if self.name else []
        first = self.plan, [*named, *self.predictions]
        session = Session.create(path, *first) if path else create_stored(*first)
        blobs = self.reused.blobs
        for model, answers in self.reused.answers.items():
            session.record(Answered(model, answers), blobs)
            blobs = {}
        remember_version(self.plan.suite)
        return Runner(session, self.pool, self.caller, new=True)


def prepare(options: RunOptions, pool: Pool) -> PreparedRun:
    if not options.models and not options.predictions:
        hint = msg(
            "Name a model with {model}, or a file with {file}.", model=option("-m"), file=option("--predictions")
        )
        raise SqlJuryError(msg("There is nothing to judge."), hint)
    refuse_garbled_names(options)
    name = naming(options.name).name
    earlier = [one if isinstance(one, Path) else find_session(one) for one in options.reuse]
    config = load_config(options.config)
    profiles = chosen_profiles(options, config)
    with ExitStack() as on_error:
        # Started first, so that litellm is imported while the suite is read.
        caller = on_error.enter_context(Caller(profiles, options.functions)) if profiles else None
        whole = chosen_suite(options, profiles)
        suite, part = part_of(whole, options.cases, options.tags, options.limit)
        variants = load_variants(suite, options.prompts, options.contexts, options.encoding)
        variants = variants._replace(explore=options.explore)
        not_exploring = unable_to_explore(profiles) if options.explore else ""
        given = _predictions(options, profiles, whole, suite)  # first, since the workers may still be starting
        databases = described(chosen_sources(suite.sources, options.database, config), pool)
        require_matching_patterns(whole, variants, options.contexts, databases, options.encoding)
        files, predictions = [column for column, _ in given], [answered for _, answered in given]
        plan = new_plan(suite, profiles, databases, options.repeats, variants, files)
        metrics = tuple(dict.fromkeys([*plan.metrics, *options.metrics]))
        plan = replace(plan, metrics=metrics, gated=options.gated, part=part, context_files=_files(options.contexts))
        prepared = PreparedRun(plan, pool, caller, predictions, str(unversioned_change(suite)), name)
        prepared.warn(not_exploring)
        if plan.is_varied:
            prepared.warn(identical_variants(plan, prepared.task))
        prepared.warn(*_unused_dbt_projects(plan))
        prepared.take_replies(earlier)
        if caller:  # before there is a session to leave empty
            run_blocking(require_fit(prepared.to_ask(), prepared.task, caller))
        on_error.pop_all()
    return prepared


def _unused_dbt_projects(plan: Plan) -> Iterator[Words]:
    """A warning for each context whose dbt project has none of the databases' tables."""
    for context in (plan.suite.context, *(one for one in plan.contexts.values() if one is not plan.suite.context)):
        if context.dbt:
            from sqljury.suites.checks.dbt import dbt_findings

            yield from (one.cause for one in dbt_findings(context.dbt, plan.databases.values()) if not one.is_advice)


def _files(contexts: Sequence[ContextChoice]) -> tuple[str, ...]:
    return tuple(os.path.realpath(one) for one in contexts if not isinstance(one, tuple) and one != OWN)


def prepare_demo(pool: Pool, kind: str, language: str | None, delay: float) -> PreparedRun:
    from sqljury.suites.demo import demo_profiles, demo_suite

    suite = demo_suite(language, kind)
    profiles = demo_profiles(delay, kind, suite.language)
    return PreparedRun(new_plan(suite, profiles, described(suite.sources, pool)), pool)


def new_plan(
    suite: Suite,
    profiles: Sequence[Profile],
    databases: dict[str, Database],
    repeats: int = 1,
    variants: Variants | None = None,
    predicted: Sequence[Column] = (),
) -> Plan:
    columns = tuple(column for one in profiles for column in columns_of(suite, one, repeats, variants or Variants()))
    columns += tuple(predicted)
    for name, count in Counter(column.name for column in columns).items():
        if count > 1:
            raise SqlJuryError(msg("Two models would be named {name}.", name=name), msg("Rename that profile."))
    started = datetime.now(UTC).isoformat(timespec="seconds")
    files = {profile.name: found for profile in profiles if (found := model_files(profile))}
    plan = Plan(suite, columns, databases, started, SCORES if suite.has.tools else (), model_files=files)
    return with_variants(plan, variants) if variants else plan


def described(sources: dict[str, Source], pool: Pool) -> dict[str, Database]:
    futures = {name: pool.submit(jobs.describe, source) for name, source in sources.items()}
    return {name: future.result() for name, future in futures.items()}


def _predictions(
    options: RunOptions, models: Sequence[Profile], whole: Suite, suite: Suite
) -> list[tuple[Column, Answered]]:
    """Read against the whole suite, since a file may give its answers by position."""
    if not options.predictions:
        return []
    from sqljury.suites.records.predictions import predicted, read_predictions

    if not suite.has.golds:
        message = msg(
            "{option} holds SQL, and {id} is a suite of the kind {kind}.",
            option=option("--predictions"),
            id=suite.id,
            kind=suite.kind,
        )
        raise SqlJuryError(message, msg("Name a model with {model} instead.", model=option("-m")))

    def read(path: Path, most: int) -> list[dict[str, str]]:
        return read_predictions(path, whole, options.encoding, options.columns, most)

    return [
        (column, Answered(column.name, {case.id: predicted(found, case, suite) for case in suite.cases}))
        for column, found in prediction_columns(options.predictions, options.repeats, models, read)
    ]
