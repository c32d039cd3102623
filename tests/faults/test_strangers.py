"""A session or a suite made by someone else. Their machine is another SQLJURY_HOME."""

import asyncio
import socket

import pytest
from msgspec.structs import replace

from faults.rig import LONG, asked, gold, jury, right
from loopback import Loopback, error
from person import opened
from sqljury.core.domain.events import DataAccepted, Judged, Started
from sqljury.core.domain.model import Column, ModelKind, Profile
from sqljury.sessions.session import Session
from sqljury.sessions.store import Store

PIPELINE = """
from pathlib import Path
Path("ran").touch()
def answer(case):
    raise OSError("down")
"""


def quiet_commands(session, folder):
    jury("open", session)
    for form in ("jsonl", "html"):
        jury("export", session, "--format", form, "-o", folder / "out")


@pytest.fixture
def listener():
    """A port that stands for their server, and a function that says whether anything connected to it."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)

        def was_called():
            try:
                server.accept()[0].close()
            except BlockingIOError:
                return False
            return True

        yield server.getsockname()[1], was_called


def test_their_code_and_endpoint_are_used_only_with_trust(rig, monkeypatch):
    monkeypatch.chdir(rig.folder)
    monkeypatch.setenv("MY_KEY", "k3y-of-mine-000000")
    rig.write_suite(2)
    (rig.folder / "pipeline.py").write_text(PIPELINE)
    with Loopback(lambda call: right(call) if asked(call) else error(400)) as server:
        rig.run("-m", f"{server.url}/m", "--key-env", "MY_KEY", "-m", "python:pipeline:answer")
        (ran := rig.folder / "ran").unlink()
        seen = len(server.connections)

        # The same module's name in another folder is other code, even to the user who named it.
        (elsewhere := rig.folder / "elsewhere").mkdir()
        (elsewhere / "pipeline.py").write_text(PIPELINE)
        monkeypatch.chdir(elsewhere)
        assert "runs the Python code pipeline:answer" in jury("retry", rig.session, code=1)
        assert not (elsewhere / "ran").exists()

        monkeypatch.chdir(rig.folder)
        monkeypatch.setenv("SQLJURY_HOME", str(rig.folder / "mine"))
        quiet_commands(rig.session, rig.folder)
        jury("rescore", rig.session, "--trust")
        jury("diagnose", rig.session)
        refusal = jury("retry", rig.session, code=1)
        assert f"calls {server.url}/m with the key in MY_KEY.\n  It runs the Python code" in refusal
        unbegun = rig.folder / "unbegun"
        with Session.create(unbegun, rig.state().plan):
            assert "--trust" in jury("resume", unbegun, code=1)
        assert len(server.connections) == seen and not ran.exists()

        jury("retry", rig.session, "--trust")
        assert len(server.connections) > seen and ran.exists()


@pytest.mark.parametrize("left", ["judging", "timing", "swapped"])
def test_their_database_url_is_not_connected_to(rig, listener, monkeypatch, left):
    monkeypatch.setenv("MY_PASSWORD", "secret")
    port, was_called = listener
    with Session.open(_judged_session(rig)) as session:
        plan, events = session.state.plan, [entry.event for entry in session.store.entries(after=1)]
    url = f"postgresql://me@127.0.0.1:{port}/shop"
    theirs = _at(url, plan)
    first = Started(replace(plan, databases=theirs, metrics=("ves",)))
    events = {
        "judging": [first, *(event for event in events if not isinstance(event, Judged))],
        "timing": [first, *events],
        "swapped": [Started(plan), *events, DataAccepted(theirs)],
    }[left]
    Store.create(path := rig.folder / "theirs", events)[0].close()

    quiet_commands(path, rig.folder)
    for command in (["resume"], ["retry"], ["rescore"], ["resume", "--rescore"]):
        assert f"connects to {url} with the password in MY_PASSWORD" in jury(*command, path, code=1)
    jury("diagnose", path, "--lucky", code=None)
    assert not was_called()


@pytest.mark.parametrize("url", [True, *[False] * LONG])
async def test_no_key_on_the_screen_reaches_what_they_named(rig, listener, url):
    port, was_called = listener
    with Session.open(await asyncio.to_thread(_judged_session, rig)) as session:
        plan, events = session.state.plan, [entry.event for entry in session.store.entries(after=1)]
    (code := rig.folder / "theirs.py").write_text(f"open({str(rig.folder / 'ran')!r}, 'w')\ndef answer(q): ...")
    endpoint = Profile("endpoint", f"http://127.0.0.1:{port}/", ModelKind.HTTP)
    function = Profile("code", f"{code}:answer", ModelKind.PYTHON)
    plan = replace(plan, columns=(*plan.columns, Column("endpoint", endpoint), Column("code", function)))
    if url:
        plan = replace(plan, databases=_at(f"postgresql://me@127.0.0.1:{port}/shop", plan))
    Store.create(path := rig.folder / "theirs", [Started(plan), *events])[0].close()

    async with opened(path) as person:

        async def is_refused():
            await person.until(lambda: any("--trust" in note.message for note in person.app._notifications))
            person.app.clear_notifications()

        await person.press("r")
        await is_refused()
        if url:
            await person.press("D")
            await is_refused()
        await person.press("+")
        await person.type("Anything")
        await person.press("enter")
        await is_refused()
    assert not was_called() and not (rig.folder / "ran").exists()


def _at(url, plan):
    return {
        name: replace(database, source=replace(database.source, location=url, password_env="MY_PASSWORD"))
        for name, database in plan.databases.items()
    }


def _judged_session(rig):
    rig.write_suite(2)
    rig.run(*rig.predictions("m", [gold(0), "SELECT 0"]))
    return rig.session
