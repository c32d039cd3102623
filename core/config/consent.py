"""Remembers which endpoints, functions and database URLs the user has named on this machine.

A session file records its models and databases, and may come from someone else. What it names is used
again only if the user has named it here too, so opening it cannot run their code or send a key to them.
The same holds for sending a database's rows to a model that explores.
"""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from sqljury.core.domain.database import Source
from sqljury.core.domain.events import Plan
from sqljury.core.domain.model import Column, ModelKind, Profile
from sqljury.core.domain.record import digest_of
from sqljury.core.errors import SqlJuryError
from sqljury.core.files.home import home, home_folder, writing_home
from sqljury.core.messages import Words, joined, msg
from sqljury.core.option_names import option


class RowsSent(NamedTuple):
    """A model that explores a database is sent the rows of its queries."""

    source: Source
    profile: Profile


Named = Profile | Source | RowsSent


def grant(named: Named) -> None:
    if not is_granted(named):
        with writing_home():
            home_folder("consent")
            _mark(named).touch()


def is_granted(named: Named) -> bool:
    # A local file is only ever read, in the sandbox, and predictions are never called.
    is_local = isinstance(named, Source) and not named.is_url
    return is_local or (isinstance(named, Profile) and named.kind is ModelKind.PREDICTIONS) or _mark(named).exists()


def named_in(plan: Plan) -> list[Named]:
    return [*plan.profiles, *(database.source for database in plan.databases.values()), *rows_sent(plan.columns, plan)]


def rows_sent(columns: Iterable[Column], plan: Plan) -> list[RowsSent]:
    profiles = {column.profile.name: column.profile for column in columns if column.explores}
    return [RowsSent(database.source, one) for one in profiles.values() for database in plan.databases.values()]


def require_to_ask(columns: Sequence[Column], plan: Plan) -> None:
    """Refuses unless the columns' models are granted and, where they explore, the databases and their rows."""
    rows = rows_sent(columns, plan)
    require([*(column.profile for column in columns), *rows, *(sent.source for sent in rows)], plan)


def require(needed: Iterable[Named], plan: Plan) -> None:
    """Refuses what is not granted, listing all that --trust would allow so that nothing can hide."""
    if not all(map(is_granted, needed)):
        unknown = dict.fromkeys(_action(named) for named in named_in(plan) if not is_granted(named))
        actions = joined("\n  ", unknown)
        hint = msg(
            "A session may be someone else's. To allow all of that, give {trust} to `resume`, `retry` or `rescore`.",
            trust=option("--trust"),
        )
        raise SqlJuryError(msg("This session names what you have not used here:\n  {actions}", actions=actions), hint)


def _action(named: Named) -> Words:
    if isinstance(named, RowsSent):
        return msg(
            "It sends rows of {location} to {profile}, which explores it.",
            location=named.source.location,
            profile=_model_at(named.profile),
        )
    if isinstance(named, Source):
        if named.password_env:
            return msg(
                "It connects to {location} with the password in {password_env}.",
                location=named.location,
                password_env=named.password_env,
            )
        return msg("It connects to {location}.", location=named.location)
    if named.kind is ModelKind.PYTHON:
        return msg("It runs the Python code {model}.", model=named.model)
    model = _model_at(named)
    if named.key_env:
        model = msg("{model} with the key in {key_env}", model=model, key_env=named.key_env)
    if named.sampling:
        model = msg("{model} with the settings {sampling}", model=model, sampling=named.sampling)
    return msg("It calls {model}.", model=model)


def _model_at(profile: Profile) -> Words:
    return msg("{model} at {url}", model=profile.model, url=profile.api_base) if profile.api_base else profile.model


def _mark(named: Named) -> Path:
    if isinstance(named, RowsSent):
        return home() / "consent" / digest_of([_mark(part).name for part in (named.source, named.profile)])
    if isinstance(named, Source):
        return home() / "consent" / digest_of([named.location, named.password_env, named.read_only_role])
    parts = [named.kind, named.model, named.api_base, named.key_env, named.sampling]
    if named.kind is ModelKind.PYTHON and not Path(named.model).is_absolute():
        parts.append(bytes(Path.cwd()).hex())  # in another folder, a module of that name is other code
    return home() / "consent" / digest_of(parts)
