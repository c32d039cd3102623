import pytest
from msgspec.structs import replace

from person import using
from sqljury.core.domain.database import Source
from sqljury.core.engines.connect import describe
from sqljury.core.tasks import jobs
from sqljury.tui.screens.base_app import KeyApp
from sqljury.tui.screens.editor.screen import SqlEditor


@pytest.fixture
def database(library):
    return describe(Source(str(library)))


@pytest.fixture(autouse=True)
def asked(monkeypatch):
    """The jobs of the editor, which run in this process so that no worker has to start."""
    jobs_run = []

    async def here(pool, job, *arguments):
        jobs_run.append(job)
        return job(*arguments)

    monkeypatch.setattr(jobs, "in_worker", here)
    return jobs_run


async def test_a_query_is_completed_formatted_mended_and_saved(database):
    saved, editor = [], SqlEditor("Where?", database, "select 1 from members m where nope")
    async with using(KeyApp(), (80, 24)) as person:
        await person.app.push_screen(editor, saved.append)
        await person.sees("It does not run")
        assert editor.text.cursor_location == (0, 30)
        await person.until(lambda: editor.text._completer)
        editor.text.move_cursor((0, 8))
        await person.press("backspace", *"m.ci", "enter")
        assert editor.text.text.startswith("select m.ci\n")
        await person.press("backspace", "t", "tab", "f4")
        assert editor.text.text == "SELECT\n  m.city\nFROM members m\nWHERE nope"
        await person.press("ctrl+z", "ctrl+s", "f1", "ctrl+q", "escape")
        assert (editor.text.text, saved) == ("select m.city from members m where nope", [])
        assert person.app.return_code is None
        editor.text.text = "SELECT city FROM members WHERE city ="
        await person.press("end", "f2", *"cit", "down", "right")
        await person.sees("7 rows", "'神戸'")
        await person.press("down", "enter", "ctrl+s")
        await person.until(lambda: saved)
    assert saved[0].startswith("SELECT city FROM members WHERE city = '")


@pytest.mark.parametrize(("dialect", "may_connect"), [("bigquery", True), ("postgres", False)])
async def test_a_billed_or_unknown_server_is_not_read(database, asked, monkeypatch, dialect, may_connect):
    monkeypatch.setattr(Source, "is_url", True)
    server = replace(database, schema=replace(database.schema, dialect=dialect))
    async with using(KeyApp()) as person:
        await person.app.push_screen(SqlEditor("?", server, "SELECT 1", may_connect=may_connect, browse=True))
        await person.press("right", "down", "right")
        await person.sees("Rows are not read")
    assert asked == []


async def test_punctuation_of_an_input_method_is_named(database):
    async with using(KeyApp(), (80, 24)) as person:
        await person.app.push_screen(SqlEditor("Where?", database, "select 1 from members where city = \u2019a\u2019"))
        await person.sees("Full-width punctuation may be the cause: \u2019")
