"""What the user asked of a run, and the models and the suite that it stands for."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from sqljury.core.config.profiles import Config, resolve_profiles
from sqljury.core.domain.model import ModelKind, Profile
from sqljury.core.domain.suite import Features, Suite
from sqljury.core.errors import SqlJuryError
from sqljury.core.models.caller import Functions, function_profile
from sqljury.suites.sources import DatabaseChoice


@dataclass(frozen=True)
class RunOptions:
    suite: str
    models: Sequence[str] = ()
    predictions: Sequence[Path] = ()
    functions: Functions = field(default_factory=dict)  # what some names in `models` stand for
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
    prompt: Path | None = None
    context: Path | None = None
    metrics: Sequence[str] = ()
    gated: bool = True
    # In place of an agent suite's own.
    semantic_models: str | None = None
    tool_choice: str | None = None
    instruction: str | None = None


def refuse_garbled_names(options: RunOptions) -> None:
    """A session stores these as text. An archive from Windows may unpack to names in Shift-JIS."""
    for name in (options.suite, options.database.database or options.suite, *map(str, options.predictions)):
        try:
            (os.path.realpath(name) if os.path.lexists(name) else name).encode()
        except UnicodeEncodeError as error:
            raise SqlJuryError(f"The path {error.object} is not UTF-8.", "Rename the file or its folder.") from None


def chosen_profiles(options: RunOptions, config: Config) -> tuple[Profile, ...]:
    config = Config(config.profiles | {name: function_profile(name) for name in options.functions})
    given = {name: getattr(options, name) for name in ("api_base", "key_env", "concurrency", "sampling")}
    return resolve_profiles(options.models, config, **given)


def chosen_suite(options: RunOptions, profiles: Sequence[Profile]) -> Suite:
    # Slow to import, so the models' processes are started first.
    from sqljury.suites.format.context import load_context, load_prompt, with_context
    from sqljury.suites.format.load import load_suite

    encoding, elsewhere = options.encoding, bool(options.database.database)
    suite = load_suite(options.suite, language=options.language, encoding=encoding, data_elsewhere=elsewhere)
    if not suite.cases:
        from sqljury.suites.checks.loading import with_cases

        with_cases(suite, options.suite)
    # A built-in suite takes no encoding, but the data that stands in for its own may need one.
    sources = {name: replace(source, encoding=source.encoding or encoding) for name, source in suite.sources.items()}
    suite = replace(suite, sources=sources, **_agent_settings(options))
    if options.prompt:
        suite = replace(suite, prompt=load_prompt(options.prompt, encoding))
    if options.context:
        suite = with_context(suite, load_context(options.context, encoding))
        _require_tables(suite, options.context)
    # A setting that would do nothing is refused, since two runs would seem to differ in it.
    for misfit in _misfits(suite.has, profiles, options):
        raise SqlJuryError(f"{misfit} does not apply to {suite.id}, a suite of the kind {suite.kind}.", "Leave it out.")
    return suite


def _misfits(has: Features, profiles: Sequence[Profile], options: RunOptions) -> Iterator[str]:
    if not has.tools:
        yield from (f"--{name.replace('_', '-')}" for name in _agent_settings(options))
        yield from (f"The Cortex agent {profile.name}" for profile in profiles if profile.kind is ModelKind.CORTEX)
    if options.columns and not options.predictions:
        yield "--column without --predictions"
    if not has.golds and options.metrics:
        yield "--metric"
    if not has.database:
        given = {"--prompt": options.prompt, "--context": options.context, "--database": options.database.database}
        yield from (flag for flag, value in given.items() if value)


def _agent_settings(options: RunOptions) -> dict[str, Any]:
    given = {name: getattr(options, name) for name in ("semantic_models", "tool_choice", "instruction")}
    return {name: value for name, value in given.items() if value is not None}


def _require_tables(suite: Suite, context: Path) -> None:
    """An agent would be failed for not calling a tool that it was never given."""
    given = {table.name for table in suite.context.semantic.tables} if suite.context.semantic else set()
    needed = {need.name for case in suite.cases for turn in case.turns for need in turn.tools or () if need.is_table}
    if lacking := sorted(needed - given):
        message = f"{suite.id} expects the table {lacking[0]}, and {context} has no semantic model with it."
        raise SqlJuryError(message, "Add it there, under the same name.")
