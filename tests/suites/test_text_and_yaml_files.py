import sys
from typing import Any

import pytest
from pydantic import BaseModel

from sqljury.core.errors import SqlJuryError
from sqljury.core.files.text import MAX_BYTES, read_text, write_text
from sqljury.core.files.yaml_file import read_model, read_yaml

SHEET = "question,sql\n{},SELECT 1\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp932"])
@pytest.mark.parametrize("text", ["売上", "①注文の件数", "髙橋さんの表", "ｶﾀｶﾅ"])
def test_short_japanese_files(save, text, encoding):
    saved = SHEET.format(text).replace("\n", "\r\n")
    assert read_text(save("a.csv", saved, encoding)) == SHEET.format(text)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (SHEET.format("Größe für März, café"), "cp1252"),
        ("SELECT 1\n" * 2000 + "-- 東京\n" + "SELECT 2\n" * 99, "cp932"),
        ("東京\x1b$", "utf-8"),
        *((text, "utf-8") for text in ["", "×", "～", "£5", "\u200b", "# coding: cp1252\né", "😀\x1b[31m"]),
    ],
)
def test_other_files(save, text, encoding):
    assert read_text(save("a.txt", text, encoding)) == text


def test_an_encoding_that_is_not_detected_can_be_named(save, refusal):
    path = save("a.csv", SHEET.format("月別の売上は？"), "euc_jp")
    assert "--encoding" in refusal(read_text, path)
    assert "月別の売上は？" in read_text(path, "euc_jp")
    assert "line 2: this is not utf-8" in refusal(read_text, path, "utf-8")
    assert "no encoding named 'hex'" in refusal(read_text, path, "hex")


@pytest.mark.parametrize("named", ["cp932", "euc_jp", "iso2022_jp", "utf-16-le"])
def test_a_named_encoding_leaves_utf_8_alone(save, refusal, named):
    text = SHEET.format("月別の売上")
    assert read_text(save("a.csv", text, named), named) == read_text(path := save("b.csv", text), named) == text
    assert "no encoding named 'cp9322'" in refusal(read_text, path, "cp9322")


@pytest.mark.parametrize("form", [SHEET, "name\n{}\n", "id,city\n" + "1,Lima\n" * 900 + "2,{}\n"], ids=range(3))
def test_a_file_with_one_telling_word_is_read_rightly_or_refused(save, form):
    words = {"cp932": "売上 東京 ｶﾀｶﾅ 渡邊 顧客ID 有 﨑", "cp1252": "São £5,£6 25°C Málaga Nestlé® it’s Ångström"}
    for encoding, text in ((name, form.format(word)) for name in words for word in words[name].split()):
        try:
            assert read_text(save("a.csv", text, encoding)) == text
        except SqlJuryError as error:
            assert "--encoding" in error.hint


def test_two_equally_good_readings_are_refused(save, refusal):
    text = "name\nSão Paulo\n"
    path = save("a.csv", text, "cp1252")
    assert "--encoding cp1252 or --encoding cp932" in refusal(read_text, path)
    assert read_text(path, "cp1252") == text


def test_files_that_cannot_be_read(save, folder, refusal):
    assert "cannot be read" in refusal(read_text, folder / "absent")
    assert "UTF-16 without a BOM" in refusal(read_text, save("a", "text", "utf-16-le"))
    with (folder / "huge").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    assert "larger than the limit" in refusal(read_text, folder / "huge")


def test_writing_keeps_the_mode_and_the_link_and_fails_whole(save, folder, refusal):
    real = save("real", "old")
    real.chmod(0o600)
    (folder / "link").symlink_to(real)
    write_text(folder / "link", "new")
    assert "cannot hold" in refusal(write_text, real, "😀", "cp932")
    assert (real.read_text(), real.stat().st_mode & 0o777) == ("new", 0o600)
    assert not list(folder.glob(".*"))


def test_values_stay_as_typed(save):
    found = read_yaml(save("a.yaml", "no: [no, 1.10, 007, 2024-01-01, 12:30, 7, 1.5, true, ~, '7']"))
    assert found == {"no": ["no", "1.10", "007", "2024-01-01", "12:30", 7, 1.5, True, None, "7"]}


@pytest.mark.parametrize("name", ["a.yaml", "a.json"])
def test_the_model_decides_between_text_and_number(save, name):
    class Settings(BaseModel):
        ids: list[str]
        sampling: dict[str, Any]

    settings = read_model(save(name, '{"ids": [1.10, 7], "sampling": {"top_p": 0.90}}'), Settings)
    assert (settings.ids, settings.sampling) == (["1.10", "7"], {"top_p": 0.9})


def test_aliases_and_merges(save):
    assert read_yaml(save("a.yaml", "a: &a {x: 1, y: 2}\nb: {<<: *a, y: 3}"))["b"] == {"x": 1, "y": 3}


BOMB = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(30))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.yaml", "a: 1\nb: 2\na: 3", "line 3: the key 'a' is given twice"),
        ("a.json", '{"a": 1,\n"a": 2}', "line 2: the key 'a' is given twice"),
        ("a.yaml", BOMB, "aliases make this file far larger"),
        ("a.yaml", "a: &a [*a]", "refers to nothing"),
        ("a.yaml", "- " * 100_000, "nested more than"),
        ("a.yaml", "[" * 100_000, "line 1"),
        ("a.json", "[" * 100_000, "nested more than"),
        ("a.yaml", "a: !!python/object/apply:print [x]", "is not allowed"),
        ("a.yaml", "a: 1\n---\nb: 2", "line 3: a second YAML document"),
        ("a.yaml", "a: 1\nb: x: y", "line 2: this is not valid YAML"),
        ("a.yaml", "a: 日本語\nb: \x1b", "line 2: YAML allows no control character"),
        ("a.yaml", "a:\n\tb: 1", "not tabs"),
        ("a.json", '{\n"a": 1\n"b": 2}', "line 3: this is not valid JSON"),
        # From 3.13 Python points at a trailing comma, and before that at what follows it.
        ("a.json", '{\n"a": 1,\n}', f"line {2 if sys.version_info >= (3, 13) else 3}: this is not valid JSON"),
    ],
    ids=lambda value: value[:20],
)
def test_refusals(save, refusal, name, text, message):
    assert message in refusal(read_yaml, save(name, text))
