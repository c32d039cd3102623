import pytest
from rich.text import Text

from sqljury.tui.render.text import wrapped


def lines(text, width, indent=0):
    return [line.plain for line in wrapped([Text(text)], width, indent)]


def test_english_breaks_at_spaces_and_hangs():
    assert lines("one two three four", 9, 2) == ["one two", "  three", "  four"]


def test_japanese_fills_each_line_and_begins_none_with_punctuation():
    assert lines("sum は正解の値です。次の文", 18) == ["sum は正解の値で", "す。次の文"]


@pytest.mark.parametrize("text", ["x" * 50, "あ" * 50, "a " + "ー" * 30, "「" * 9 + "b" * 30 + " c"])
@pytest.mark.parametrize("width", [5, 12])
def test_no_line_is_too_wide_and_nothing_is_lost(text, width):
    found = wrapped([Text(text)], width)
    assert max(line.cell_len for line in found) <= width
    assert "".join(line.plain for line in found).replace(" ", "") == text.replace(" ", "")
