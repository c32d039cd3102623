import pytest
from msgspec.structs import replace

from sqljury.suites.editing.write_back import plan_write_back
from sqljury.suites.format.evidence import MOST_KB


def case(keys):
    return f"{{id: a, question: {{en: q, ja: 問}}, gold: SELECT 1, {keys}}}"


def test_a_document_follows_the_hint(load, save):
    save("資料/用語.md", "売上は税抜の金額です。\r\n返品は除きます。\r\n", "cp932")
    suite = load(case=case(r"evidence: terms.md, evidence_file: 資料\用語.md"))
    assert suite.cases[0].evidence == "terms.md\n\n売上は税抜の金額です。\n返品は除きます。"


def test_every_languages_document_counts_in_the_hash(load, save):
    save("en.md", "one")
    save("ja.md", "一")
    entry = case("evidence_file: {en: en.md, ja: ja.md}")
    english, japanese = load(case=entry), load(case=entry, language="ja")
    assert (english.cases[0].evidence, japanese.cases[0].evidence) == ("one", "一")
    assert english.content_hash == japanese.content_hash
    save("ja.md", "二")
    assert load(case=entry).content_hash != english.content_hash


def test_a_follow_up_has_its_own_document(load, save):
    entry = case("then: [{question: r, gold: SELECT 2, evidence_file: terms.md}]")
    save("terms.md", "one")
    suite = load(case=entry)
    assert suite.cases[0].then[0].evidence == "one"
    save("terms.md", "two")
    assert load(case=entry).content_hash != suite.content_hash


def test_writing_back_keeps_the_reference(load, save, folder):
    save("terms.md", "The document.")
    suite = load(case=case("evidence_file: terms.md"))
    plan_write_back(suite, [replace(suite.cases[0], difficulty="hard")]).write()
    text = (folder / "suite.yaml").read_text("utf-8")
    assert [part in text for part in ("hard", "evidence_file: terms.md", "The document")] == [True, True, False]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("none.md", "does not exist"),
        ("../outside.md", "outside"),
        ("link.md", "outside"),
        ("a.pdf", "not a text document"),
        (".env", "not a text document"),
        ("big.md", f"{MOST_KB} KB"),
        ("empty.md", "empty"),
    ],
)
def test_a_document_that_cannot_be_used(load, save, folder, refusal, name, cause):
    for other, text in {"a.pdf": "%PDF", ".env": "K=1", "big.md": "x" * (MOST_KB * 1024 + 1), "empty.md": "\n"}.items():
        save(other, text)
    (folder / "link.md").symlink_to(save("../outside.md", "secret"))
    said = refusal(load, case=case(f"evidence_file: {name}"))
    assert all(part in said for part in ("line 3", name, cause))
