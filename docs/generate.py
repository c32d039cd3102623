"""Writes the reference pages that are made from the code. A test holds them in step with it."""

from collections.abc import Iterator
from pathlib import Path

import click

from sqljury.tui.cli import main
from sqljury.tui.screens.base import KeyScreen, key_names
from sqljury.tui.screens.base_app import KeyApp
from sqljury.tui.screens.editor.catalog import Catalog
from sqljury.tui.screens.editor.screen import SqlEditor
from sqljury.tui.screens.history.base import ByModelScreen
from sqljury.tui.screens.history.questions import QuestionsScreen, RecordScreen
from sqljury.tui.screens.history.runs import HistoryScreen
from sqljury.tui.screens.review import ReviewScreen
from sqljury.tui.screens.scores.compare_runs import CompareRunsScreen
from sqljury.tui.screens.scores.screen import ScoresScreen
from sqljury.tui.screens.session.all_models import AllModelsScreen
from sqljury.tui.screens.session.answer import AnswerScreen
from sqljury.tui.screens.session.case_base import CaseScreen
from sqljury.tui.screens.session.grid import GridScreen
from sqljury.tui.screens.session.improve import ImproveScreen
from sqljury.tui.screens.session.relabel import RelabelScreen
from sqljury.tui.screens.session.sql_case import SqlCaseScreen
from sqljury.tui.widgets.lines import Lines
from sqljury.tui.widgets.panes import ResultPanes

_NOTICE = "<!-- Made by docs/generate.py. -->\n"
_SCREENS = {
    "Everywhere": (KeyScreen, KeyApp, Lines),
    "On the grid and in a case": (AnswerScreen,),
    "The grid": (GridScreen,),
    "A case": (SqlCaseScreen, CaseScreen, ResultPanes),
    "All models for a question": (AllModelsScreen,),
    "The SQL editor": (SqlEditor, Catalog),
    "Relabelling": (RelabelScreen,),
    "Lessons": (ImproveScreen,),
    "Scores": (ScoresScreen,),
    "Two runs": (CompareRunsScreen,),
    "History": (ByModelScreen, HistoryScreen),
    "The questions of a history": (QuestionsScreen,),
    "A question's record": (RecordScreen,),
    "Reviewing drafts": (ReviewScreen,),
}


def cli_page() -> Iterator[str]:
    yield f"{_NOTICE}# Commands\n"
    yield "For completion in bash, add this to `~/.bashrc`; for zsh, say `zsh_source` in `~/.zshrc`.\n"
    yield '```sh\neval "$(_SQLJURY_COMPLETE=bash_source sqljury)"\n```\n'
    yield from _command(click.Context(main, info_name="sqljury", terminal_width=110, **main.context_settings))


def _command(context: click.Context) -> Iterator[str]:
    yield f"## {context.command_path}\n\n```text\n{context.get_help()}\n```\n"
    if isinstance(group := context.command, click.Group):
        for name in group.list_commands(context):
            yield from _command(click.Context(group.get_command(context, name), context, name))


def keys_page() -> Iterator[str]:
    yield f"{_NOTICE}# Keys\n"
    yield "`?` lists the keys of the screen in view, and `ctrl+p` searches them. The mouse works too."
    yield "Every move has an arrow key, for when an input method holds on to letters.\n"
    for title, kinds in _SCREENS.items():
        yield f"## {title}\n\n| Key | Action |\n|---|---|"
        bindings = {b.key: b for kind in reversed(kinds) for b in vars(kind)["BINDINGS"] if b.tooltip and b.description}
        for binding in bindings.values():
            keys = [binding.key_display] if binding.key_display else key_names(binding)
            yield f"| {' '.join(f'`{key}`' for key in keys)} | {binding.tooltip} |"
        yield ""


def pages() -> dict[str, str]:
    return {"cli.md": "\n".join(cli_page()), "keys.md": "\n".join(keys_page())}


if __name__ == "__main__":
    for name, text in pages().items():
        (Path(__file__).parent / "reference" / name).write_text(text, encoding="utf-8")
