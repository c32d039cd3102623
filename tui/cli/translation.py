"""Has click speak the reader's language, and wrap help in a language that has no spaces."""

import gettext
import os
from collections.abc import Iterable

import click

from sqljury.core.messages import CATALOGUES, language


def translate_click() -> None:
    """Click uses the process's default gettext domain, and takes the language from the environment."""
    os.environ["LANGUAGE"] = language()
    gettext.bindtextdomain("click", CATALOGUES)
    gettext.textdomain("click")
    click.Context.formatter_class = _Formatter


class _Formatter(click.HelpFormatter):
    def write_text(self, text: str) -> None:
        super().write_text(_in_lines(text, self.width - self.current_indent))

    def write_dl(self, rows: Iterable[tuple[str, str]], col_max: int = 30, col_spacing: int = 2) -> None:
        rows = list(rows)
        width = self.width - min(col_max, max(len(name) for name, _ in rows)) - col_spacing - self.current_indent
        super().write_dl([(name, _in_lines(about, width)) for name, about in rows], col_max, col_spacing)


def _in_lines(text: str, width: int) -> str:
    """Click counts a wide character as one cell. It keeps the lines of a paragraph that begins with a backspace."""
    if text.isascii():
        return text
    from sqljury.tui.render.text import plain, wrapped

    paragraphs = (wrapped([plain(paragraph, lines=True)], width) for paragraph in text.split("\n\n"))
    return "\n\n".join("\n".join(["\b", *(line.plain for line in lines)]) for lines in paragraphs)
