import asyncio

import pytest
from msgspec.structs import replace

from sqljury.core.domain.model import Profile
from sqljury.core.models.caller import Caller
from sqljury.core.workers.pool import Pool
from sqljury.sessions.run.runner import AskFor
from sqljury.sessions.run.start import PreparedRun, described, new_plan
from sqljury.suites.format.load import load_suite


@pytest.fixture(scope="session")
def pool(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch, Pool(1) as started:
        patch.setenv("SQLJURY_HOME", str(tmp_path_factory.mktemp("workers")))
        started.start()
        patch.undo()
        yield started


@pytest.fixture(scope="session")
def caller():
    """One worker serves every test, since litellm is slow to start."""
    with Caller([Profile("m", "hosted_vllm/m", api_base="http://127.0.0.1/v1")]) as started:
        yield started


@pytest.fixture
def run_case(pool):
    """Runs one of the support suite's cases, and gives the session and its row."""
    sessions = []

    def run(caller, profile, case, *, gated=False, **settings):
        suite = load_suite("support")
        suite = replace(suite, cases=tuple(found for found in suite.cases if found.id == case), **settings)
        runner = PreparedRun(new_plan(suite, [profile], described(suite.sources, pool)), pool, caller).start()
        sessions.append(runner.session)
        asyncio.run(runner.run(AskFor(gated=gated)))
        return runner.session, runner.session.state.rows[case]

    yield run
    for session in sessions:
        session.store.close()
