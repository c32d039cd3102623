"""ctrl+c and ctrl+q, wherever the focus is."""

import pytest

from person import using
from sqljury.tui.app import JuryApp
from sqljury.tui.screens.dialogs import AskText, Choose, EditText, Option, ShowText

DIALOGS = {
    "ask": lambda app: app.push_screen(AskText("Note", "as it was")),
    "choose": lambda app: app.push_screen(Choose("Which?", [Option(1, "one")])),
    "show": lambda app: app.push_screen(ShowText("Keys", [])),
    "edit": lambda app: app.push_screen(EditText("Gold", "SELECT 1")),
    "palette": lambda app: app.action_command_palette(),
}


@pytest.mark.parametrize(("dialog", "key"), [*((name, "ctrl+c") for name in DIALOGS), ("ask", "ctrl+q")])
async def test_it_quits_from_a_dialog(dialog, key):
    async with using(JuryApp()) as person:
        DIALOGS[dialog](person.app)
        await person.pilot.pause()
        await person.pilot.press(key)
        assert person.app.return_code == 0


async def test_it_first_copies_a_selection_and_warns_of_an_unsaved_edit():
    async with using(JuryApp()) as person:
        await person.app.push_screen(EditText("Gold", "SELECT "))
        await person.press("end", "1", "shift+left", "ctrl+c")
        assert (person.app.clipboard, person.app.return_code) == ("1", None)
        await person.press("ctrl+c")
        await person.sees("discards your edit")
        assert person.app.return_code is None
        await person.pilot.press("ctrl+c")
        assert person.app.return_code == 0
