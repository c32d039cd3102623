import msgspec
import pytest
from babel.messages import Catalog
from babel.messages.mofile import write_mo

from sqljury.core import messages
from sqljury.core.messages import SEMICOLON, Message, Words, english, joined, listed, msg, plural


def rows(count):
    return plural(count, "{count} row", "{count} rows")


@pytest.fixture
def japanese(tmp_path, monkeypatch):
    catalogue = Catalog(locale="ja")
    catalogue.add(("{count} row", "{count} rows"), ("{count} 行",))
    catalogue.add("{name} lacks {rows}", "{rows}が {name} にありません")
    catalogue.add("; ", "。")
    (folder := tmp_path / "ja" / "LC_MESSAGES").mkdir(parents=True)
    with (folder / "sqljury.mo").open("wb") as file:
        write_mo(file, catalogue)
    monkeypatch.setattr(messages, "CATALOGUES", tmp_path)
    monkeypatch.setenv("SQLJURY_LANG", "ja")


def test_counts_lists_and_capitals():
    assert [str(rows(count)) for count in (0, 1, 1200)] == ["0 rows", "1 row", "1,200 rows"]
    assert [str(listed("abcde"[:size])) for size in (0, 1, 2, 3, 5)] == [
        "",
        "a",
        "a and b",
        "a, b and c",
        "a, b, c and 2 more",
    ]
    assert str(msg("{Cause}.", cause=msg("no rows"))) == "No rows."


def test_a_stored_message_is_worded_in_the_readers_language(japanese):
    stored = msgspec.json.encode(joined(SEMICOLON, [msg("{name} lacks {rows}", name="; ", rows=rows(2)), "", rows(1)]))
    message = msgspec.json.decode(stored, type=Words)
    assert str(message) == "2 行が ;  にありません。1 行"
    assert english(message) == ";  lacks 2 rows; 1 row"


def test_arguments_and_foreign_templates_stay_text():
    assert str(msg("{one} {two}", one="{two}", two="x")) == "{two} x"
    assert str(Message("{a.__class__} {a:999999} {b}", (("a", "x"),))) == "{a.__class__} {a:999999} {b}"
