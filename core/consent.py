"""Remembers which endpoints, functions and database URLs the user has named on this machine.

A session file records its models and databases, and may come from someone else. What it names is used
again only if the user has named it here too, so opening it cannot run their code or send a key to them.
"""

from pathlib import Path

from sqljury.core.domain.database import Source
from sqljury.core.domain.model import Profile
from sqljury.core.domain.record import digest_of
from sqljury.core.home import home, home_folder


def grant(named: Profile | Source) -> None:
    if not is_granted(named):
        home_folder("consent")
        _mark(named).touch()


def is_granted(named: Profile | Source) -> bool:
    # A local file is only ever read, in the sandbox.
    return (isinstance(named, Source) and not named.is_url) or _mark(named).exists()


def _mark(named: Profile | Source) -> Path:
    if isinstance(named, Source):
        return home() / "consent" / digest_of([named.location, named.password_env, named.read_only_role])
    return home() / "consent" / digest_of([named.kind, named.model, named.api_base, named.key_env, named.sampling])
