"""Starts what takes several steps from a screen: a new suite, a run, and drafting."""

import asyncio
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from sqljury.core.config.profiles import Config, load_config, resolve_profiles
from sqljury.core.domain.database import Source
from sqljury.core.messages import language, msg, plural
from sqljury.core.models.caller import Caller
from sqljury.core.tasks import jobs
from sqljury.core.workers.pool import Pool
from sqljury.sessions.run.estimate import estimate_calls, estimate_run
from sqljury.sessions.run.runner import AskFor
from sqljury.sessions.run.start import PreparedRun, described
from sqljury.suites.building import starter
from sqljury.suites.building.assessment import DraftChecker
from sqljury.suites.building.drafting import Drafter
from sqljury.suites.building.drafts import Draft, DraftFile
from sqljury.suites.building.survey import survey
from sqljury.suites.sources import DatabaseChoice, chosen_sources
from sqljury.tui.render.text import plain
from sqljury.tui.screens.building.models import ConfirmCost, Models
from sqljury.tui.screens.building.setup import SetupScreen, Start
from sqljury.tui.screens.building.wizard import Wizard
from sqljury.tui.screens.dialogs import ShowText


async def new_suite(wizard: Wizard, location: str) -> Path | None:
    """Sets up a suite for the database, and returns its file unless the user cancels."""
    with Pool(1) as pool:
        with wizard.waiting(msg("Reading {location}…", location=location)):
            sources = chosen_sources({"": Source(location)}, DatabaseChoice(location), load_config(None))
            database = (await asyncio.to_thread(described, sources, pool))[""]
            starter.require_tables(database)
            found = await jobs.in_worker(pool, survey, database)
        start = Start(starter.free_path(location), database, found, starter.proposed_choices(found), pool)
        if (chosen := await wizard.ask(SetupScreen(wizard.app, start))) is None:
            return None
    starter.write_starter(start.suite, database, found, chosen)
    return start.suite


async def start_run(wizard: Wizard, make: Callable[[Pool], PreparedRun]) -> None:
    """Prepares a run and opens it. If it would call a model, the user first sees the cost."""
    with ExitStack() as unless_started:
        pool = unless_started.enter_context(Pool(jobs.WORKERS))
        pool.start(jobs.JUDGING)
        with wizard.waiting(msg("Preparing the run. Nothing is sent yet.")):
            prepared = await asyncio.to_thread(make, pool)
            if prepared.caller:
                unless_started.enter_context(prepared.caller)
            estimates = (await estimate_run(prepared)).columns if prepared.caller else {}
        if any(one.calls for one in estimates.values()):
            has_tools = prepared.plan.suite.has.tools
            sent = msg("The questions, the schema and the context are sent. No result of a query is.")
            more = msg("An agent makes further calls, and its tools send it rows of the database.")
            note = more if has_tools else sent if prepared.plan.suite.has.database else ""
            if not await wizard.ask(ConfirmCost(estimates, note, prepared.warning)):
                return
        runner = prepared.start()
        unless_started.pop_all()
    wizard.app.open_session(runner, AskFor(), prepared.warning)


async def draft(wizard: Wizard, checker: DraftChecker, models: Models, count: int) -> None:
    """Has the models draft `count` more questions with their SQL, once the user has seen the cost."""
    profiles, file = resolve_profiles(list(models), Config(models)), DraftFile(checker.suite)
    # The first questions are in the user's language, and later ones in that of the earlier.
    drafter = Drafter(checker, file, profiles, language=None if checker.suite.cases else language())
    with Caller(profiles) as caller:
        with wizard.waiting(msg("Working out the cost. Nothing is sent yet.")):
            estimates = {}
            for profile in profiles:
                calls = drafter.expected_requests(profile, file.waiting, count)
                estimates[profile.name] = await estimate_calls(profile, calls, caller)
        sent = msg("The schema and the context are sent, and no result of a query. A query that fails adds a call.")
        if not await wizard.ask(ConfirmCost(estimates, sent)):
            return
        file.save()  # so that a folder which cannot be written costs no call
        done: list[Draft] = []
        with wizard.waiting(msg("{model} is proposing questions…", model=profiles[0].name)) as waiting:

            def report(one: Draft) -> None:
                done.append(one)
                waiting.say(plural(len(done), "{count} draft: {last}", "{count} drafts: {last}", last=one.question))

            await drafter.run(caller, len(file.waiting) + count, report)
    # Drafting takes long enough to look away, and a notice would be gone by then.
    if faults := [
        plain(msg("{model} did not answer every call: {fault}", model=model, fault=fault), lines=True)
        for model, fault in drafter.totals.faults.items()
    ]:
        await wizard.ask(ShowText(msg("Some calls failed"), faults))
    if drafter.totals.ran_dry:
        wizard.app.warn(msg("{model} gave no more new questions.", model=profiles[0].name))
