"""Opens a stored session for a command."""

from contextlib import ExitStack, closing

from sqljury.core.config import consent
from sqljury.core.domain.database import Source
from sqljury.core.errors import SqlJuryError
from sqljury.sessions.catalog import find_session
from sqljury.sessions.run.data_watch import perhaps_moved
from sqljury.sessions.run.driver import Driver


def reopen(name: str | None, *, trust: bool = False, rescore: bool = False) -> Driver:
    with ExitStack() as on_error:
        driver = on_error.enter_context(closing(Driver.open(find_session(name))))
        for named in consent.named_in(driver.session.state.plan) if trust else ():
            consent.grant(named)
        if rescore:
            accept_data(driver, sources_of(driver))
        on_error.pop_all()
    return driver


def sources_of(driver: Driver) -> dict[str, Source]:
    return {name: database.source for name, database in driver.session.state.plan.databases.items()}


def accept_data(driver: Driver, sources: dict[str, Source]) -> None:
    from sqljury.sessions.run.start import described

    consent.require(sources.values(), driver.session.state.plan)
    try:
        databases = described(sources, driver.pool)
    except SqlJuryError as error:
        raise (perhaps_moved(error, driver.session) if sources == sources_of(driver) else error) from None
    driver.accept(databases)
