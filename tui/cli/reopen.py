"""Opens a stored session for a command."""

from sqljury.core import consent, jobs
from sqljury.core.engines.pool import Pool
from sqljury.sessions.catalog import find_session
from sqljury.sessions.driver import Driver
from sqljury.sessions.session import Session


def reopen(name: str | None, *, trust: bool = False) -> Driver:
    session = Session.open(find_session(name))
    if trust:
        plan = session.state.plan
        for profile in plan.models:
            consent.grant(profile)
        for database in plan.databases.values():
            consent.grant(database.source)
    return Driver(session, Pool(jobs.WORKERS))
