"""Rich's console, set up so that text stays text."""

from rich.console import Console
from rich.text import Text

from sqljury.core.messages import Words
from sqljury.core.printable import printable

_WIDTH_IN_A_FILE = 120


def console() -> Console:
    made = Console(markup=False, emoji=False, highlight=False)
    if not made.is_terminal:
        made.width = max(made.width, _WIDTH_IN_A_FILE)
    return made


def plain(text: Words, style: str = "", *, lines: bool = False) -> Text:
    """Returns text from a user, a model or a database with nothing in it that a terminal would obey."""
    return Text(printable(str(text), lines=lines), style)
