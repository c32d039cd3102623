"""From what the user asked for to a new session, for the command line and the screens alike."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from msgspec.structs import replace

from sqljury.core.config import consent
from sqljury.core.config.profiles import load_config
from sqljury.core.domain.agent import LOOPED, SCORES
from sqljury.core.domain.answer import Answer
from sqljury.core.domain.database import Database, Source
from sqljury.core.domain.events import Answered, Plan
from sqljury.core.domain.model import Column, ModelKind, Profile
from sqljury.core.domain.suite import Suite
from sqljury.core.errors import SqlJuryError
from sqljury.core.models.caller import Caller
from sqljury.core.workers import jobs
from sqljury.core.workers.pool import Pool
from sqljury.sessions.catalog import create_stored
from sqljury.sessions.model_files import model_files
from sqljury.sessions.run.asking import require_prices, run_blocking
from sqljury.sessions.run.prepare import RunOptions, chosen_profiles, chosen_suite, refuse_garbled_names
from sqljury.sessions.run.runner import Runner
from sqljury.sessions.session import Session
from sqljury.suites.sources import chosen_sources
from sqljury.suites.versions import remember_version, unversioned_change

__all__ = ["PreparedRun", "RunOptions", "described", "new_plan", "prepare", "prepare_demo"]


@dataclass
class PreparedRun:
    """A run that is ready to start. Nothing has been sent or stored yet."""

    plan: Plan
    pool: Pool
    caller: Caller | None = None
    predictions: list[Answered] = field(default_factory=list)
    warning: str = ""

    def start(self, path: Path | None = None, max_cost: float | None = None) -> Runner:
        if max_cost is not None and self.caller:  # before there is a session to leave empty
            run_blocking(require_prices(self.plan.profiles, self.caller))
        for profile in self.plan.profiles:
            consent.grant(profile)
        first = self.plan, self.predictions
        session = Session.create(path, *first) if path else create_stored(*first)
        remember_version(self.plan.suite)
        return Runner(session, self.pool, self.caller, new=True)


def prepare(options: RunOptions, pool: Pool) -> PreparedRun:
    if not options.models and not options.predictions:
        raise SqlJuryError("There is nothing to judge.", "Name a model with -m, or a file with --predictions.")
    refuse_garbled_names(options)
    config = load_config(options.config)
    profiles = chosen_profiles(options, config)
    with ExitStack() as on_error:
        # Started first, so that litellm is imported while the suite is read.
        caller = on_error.enter_context(Caller(profiles, options.functions)) if profiles else None
        suite = chosen_suite(options, profiles)
        databases = described(chosen_sources(suite.sources, options.database, config), pool)
        files = _prediction_profiles(options.predictions, profiles)
        predictions = [_predictions(profile, suite, options) for profile in files]
        plan = new_plan(suite, (*profiles, *files), databases, options.repeats)
        on_error.pop_all()
    plan = replace(plan, metrics=tuple(dict.fromkeys([*plan.metrics, *options.metrics])), gated=options.gated)
    return PreparedRun(plan, pool, caller, predictions, unversioned_change(suite))


def prepare_demo(pool: Pool, kind: str, language: str | None, delay: float) -> PreparedRun:
    from sqljury.suites.demo import demo_profiles, demo_suite

    suite = demo_suite(language, kind)
    profiles = demo_profiles(delay, kind, suite.language)
    return PreparedRun(new_plan(suite, profiles, described(suite.sources, pool)), pool)


def new_plan(suite: Suite, profiles: Sequence[Profile], databases: dict[str, Database], repeats: int = 1) -> Plan:
    columns = tuple(column for profile in profiles for column in _columns(suite, profile, repeats))
    for name, count in Counter(column.name for column in columns).items():
        if count > 1:
            raise SqlJuryError(f"Two models would be named {name}.", "Rename that profile.")
    started = datetime.now(UTC).isoformat(timespec="seconds")
    files = {profile.name: found for profile in profiles if (found := model_files(profile))}
    return Plan(suite, columns, databases, started, SCORES if suite.has.tools else (), model_files=files)


def described(sources: dict[str, Source], pool: Pool) -> dict[str, Database]:
    futures = {name: pool.submit(jobs.describe, source) for name, source in sources.items()}
    return {name: future.result() for name, future in futures.items()}


def _columns(suite: Suite, profile: Profile, repeats: int) -> Iterator[Column]:
    """A model's columns. With `both`, one that is given the analyst tools has a second column for each repeat."""
    for repeat in range(1, 2 if profile.kind is ModelKind.PREDICTIONS else repeats + 1):
        name = profile.name if repeat == 1 else f"{profile.name} #{repeat}"
        yield Column(name, profile, split=suite.semantic_models == "split", repeat=repeat)
        if suite.semantic_models == "both" and profile.kind in LOOPED:
            yield Column(f"{name} split", profile, split=True, repeat=repeat)


def _prediction_profiles(paths: Sequence[Path], others: Sequence[Profile]) -> list[Profile]:
    names = [profile.name for profile in others] + [path.stem for path in paths]
    for path in paths:
        if names.count(path.stem) > 1:
            raise SqlJuryError(f"Two models would be named {path.stem}.", f"Rename {path}: its stem names the model.")
    return [Profile(path.stem, str(path), ModelKind.PREDICTIONS) for path in paths]


def _predictions(profile: Profile, suite: Suite, options: RunOptions) -> Answered:
    from sqljury.suites.records.predictions import read_predictions

    if not suite.has.golds:
        message = f"--predictions holds SQL, and {suite.id} is a suite of the kind {suite.kind}."
        raise SqlJuryError(message, "Name a model with -m instead.")
    found = read_predictions(Path(profile.model), suite, options.encoding, options.columns)
    return Answered(profile.name, {case.id: Answer(found.get(case.id) or None) for case in suite.cases})
