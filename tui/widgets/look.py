"""The look that all screens share: the two themes, framed panes and the title bar."""

from rich.text import Text
from textual.theme import Theme
from textual.widget import Widget

from sqljury.core.messages import Words
from sqljury.tui.render.marks import colour
from sqljury.tui.render.text import fitted, plain
from sqljury.tui.widgets.lines import Caption, Source

FRAME = 2  # the lines, and the columns, that a pane's frame takes

# A heavy frame and a filled title mark the focus, so that it shows without colour too.
CSS = """
.pane {
    border: round $border-blurred;
    border-title-color: $foreground;
    border-title-style: bold;
    border-subtitle-color: $text-muted;
}
.pane.good { border: round $success; }
.pane.bad { border: round $error; }
.pane.warning { border: round $warning; }
.pane:focus, .pane:focus-within {
    border: heavy $accent;
    border-title-color: $accent;
    border-title-style: bold reverse;
}
.title-bar { height: 1; background: $panel; }
Toast { max-width: 100%; }
"""


def _theme(dark: bool, text: str, background: str, surface: str, panel: str, frame: str) -> Theme:
    return Theme(
        name="textual-dark" if dark else "textual-light",
        dark=dark,
        primary=colour("accent", dark),
        accent=colour("accent", dark),
        success=colour("good", dark),
        warning=colour("warning", dark),
        error=colour("bad", dark),
        foreground=text,
        background=background,
        surface=surface,
        panel=panel,
        variables={"border-blurred": frame, "text-muted": colour("faint", dark)},
    )


# They take the names of Textual's two default themes, so that an app starts in one of them.
THEMES = (
    _theme(True, text="#dfe5ee", background="#0f141b", surface="#171e28", panel="#1f2936", frame="#3d4a5c"),
    _theme(False, text="#1f2933", background="#ffffff", surface="#f5f8fa", panel="#e4ebf1", frame="#b3bfcc"),
)


def frame(widget: Widget, title: Words | Text, note: Words | Text = "") -> None:
    """Makes the widget a framed pane, with a title at its top left and a note at its bottom right."""
    widget.add_class("pane")
    # As Text, since Textual would read a str as markup.
    widget.border_title = title if isinstance(title, Text) else plain(title)
    widget.border_subtitle = note if isinstance(note, Text) else plain(note)


class TitleBar(Caption):
    """Line one of a screen."""

    def __init__(self, source: Source, id: str | None = None) -> None:
        super().__init__(source, id=id)
        self.add_class("title-bar")


def title_line(text: Words, width: int) -> list[Text]:
    return [fitted(plain(f" {text}", "bold"), width)]


def named_title_bar(title: Words, note: Words = "") -> TitleBar:
    """A title bar that begins with the product's name, for the screens outside a session."""

    def lines(width: int, dark: bool) -> list[Text]:
        name = (" sqljury", f"bold {colour('accent', dark)}")
        return [fitted(Text.assemble(name, "  ", plain(title, "bold"), "  ", plain(note)), width)]

    return TitleBar(lines)
