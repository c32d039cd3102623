import json
import re
from pathlib import Path

import pytest

from sqljury.core.domain.database import Limits, Source
from sqljury.core.domain.suite import Case
from sqljury.core.prompt.templates import DEFAULT_PROMPT, PLACEHOLDERS
from sqljury.suites.format.context import load_context, load_prompt, with_context
from sqljury.suites.format.file import CaseEntry, ContextFile, LimitsEntry, PromptFile, SuiteFile
from sqljury.suites.format.json_schema import json_schema
from sqljury.suites.format.load import builtin_suites, load_suite

DOCS = Path(__file__).parents[2] / "docs"
REFERENCE = DOCS / "reference"


def test_a_suite_of_format_1_still_opens(library):
    suite = load_suite(Path(__file__).parent / "format_1.yaml", language="ja")
    assert (suite.id, suite.version, suite.language) == ("library", 3, "ja")
    assert suite.sources == {
        "../data/library.sql": Source(
            str(library.resolve()), "2024-04-01T00:00:00", "Asia/Tokyo", Limits(seconds=5, rows=100)
        )
    }
    assert [case.id for case in suite.cases] == ["no", "1.10", "007"]
    assert suite.cases[0] == Case(
        id="no",
        question="会員は何人ですか",
        golds=("SELECT count(*) FROM members", "SELECT count(id) FROM members"),
        database="../data/library.sql",
        evidence="Staff count too.",
        difficulty="1",
        type="aggregation",
        tags=("members", "2024"),
        ordered=False,
        rules_off=("percent",),
        rules_on=("duplicate_rows",),
        drafted_by="some-model",
        translations=("How many members are there?",),
    )
    assert (suite.synonyms, suite.rules_off) == ({"fee": ("charge", "料金")}, ("rounding",))
    assert (suite.prompt.system, suite.prompt.user) == (DEFAULT_PROMPT.system, "Q: {question}")
    assert suite.context.samples == {"members.card": ("0042", "1187")}


def test_built_in_suites_load_whatever_encoding_is_named():
    assert "thelook" in builtin_suites()
    assert load_suite("thelook", language="ja", encoding="cp932") == load_suite("thelook", language="ja")
    assert load_suite("thelook").builtin


def test_the_hash_is_of_content_alone(load, save):
    case = "{id: a, question: {en: q, ja: 問}, gold: SELECT 1}"
    plain = load(case=case).content_hash
    relaid = "gold: [SELECT 1]  # why\n    id: a\n    tags:\n    question: {en: q, ja: 問}"
    assert load("version: 9", relaid, language="ja").content_hash == plain
    assert load(case=case.replace("1", "2")).content_hash != plain
    save("notes.md", "one")
    first = load("context: {notes: notes.md}", case).content_hash
    save("notes.md", "two")
    assert load("context: {notes: notes.md}", case).content_hash not in (first, plain)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("  - {id: a, question: q, gold: x}", "line 4: the id 'a' is repeated"),
        ("  - {id: b, question: q, glod: x}", "line 4: 'glod' is not a known key.\nDid you mean 'gold'?"),
        ("  - {id: b, question: q}", "line 4: `gold` is missing"),
        ("  - {id: b, question: ' ', gold: x}", "line 4: `question` is empty"),
        ("  - {id: b, question: q, gold: x, ordered: maybe}", "`ordered` must be true or false"),
        ("  - {id: b, question: q, gold: x, database: gone.db}", "line 4: 'gone.db' does not exist"),
        ("  - just text", "line 4: each item of `cases` must"),
        ("rules_off:\n  - percent\n  - roundin", "line 6: there is no rule named 'roundin'.\nDid you mean"),
        ("\nformat: 2\nnovelty: 1", "line 5: this suite has format 2"),
        ("timezone: JST+9", "line 4: there is no time zone"),
        ("clock: 01/02/2024", "line 4: '01/02/2024' is not a date"),
        ("limits: {rows: 0}", "line 4: `rows` is not valid"),
        ("api_base: x", "line 4: 'api_base' is not a known key"),
        ("context:\n  note: x", "line 5: 'note' is not a known key.\nDid you mean 'notes'?"),
        ("context: {samples: {city: [a]}}", "'city' names no table"),
        ("prompt:\n  user: '{questoin}'", "line 5: 'questoin' is not a placeholder"),
        ("prompt: {user: '{question} {{ x.__class__ }}'}", "only fills in text"),
        ("prompt: {user: '{question} {% include x %}'}", "only fills in text"),
        ("prompt: {user: Hello}", "never states the question"),
    ],
)
def test_errors_name_the_line_and_the_fix(load, refusal, settings, message):
    assert message in refusal(load, settings)


def test_errors_in_json_have_lines_too(save, refusal):
    body = {"database": "library.sql", "cases": [{"question": "😀", "gold": "x", "id": "a", "tag": "x"}]}
    assert "line 8: 'tag'" in refusal(load_suite, save("suite.json", json.dumps(body, indent="\t")))


def test_a_language_that_a_case_lacks(load, refusal):
    assert "no text in 'ja'" in refusal(load, case="{id: a, question: {en: q}, gold: x}", language="ja")


@pytest.mark.parametrize("url", ["me:hunter2@db/x", "me:hun/ter2@db/x", "db/x?password=hunter2", "db/x?plugin=p"])
def test_a_url_holds_no_secret(load, refusal, url):
    message = refusal(load, case=f"{{id: a, question: q, gold: x, database: 'postgresql://{url}'}}")
    assert "holds a password" in message
    assert "ter2" not in message


def test_a_url_with_a_user_and_a_port(load):
    url = "postgresql://me@localhost:5432/shop?sslmode=require"
    assert load(case=f"{{id: a, question: q, gold: x, database: '{url}'}}").sources[url].location == url


@pytest.mark.parametrize("name", ["../private.txt", "link.txt", "{absolute}"])
@pytest.mark.parametrize(
    "settings", ["prompt: {system: @}", "context: {notes: @}", "context: @", "context: {semantic_model: @}"]
)
def test_prompt_files_lie_within_the_folder(load, folder, refusal, settings, name):
    private = folder.parent / "private.txt"
    private.write_text("private")
    (folder / "link.txt").symlink_to(private)
    assert "is outside" in refusal(load, settings.replace("@", name.format(absolute=private)))


def test_a_context_file_is_held_to_the_suites_folder(load, save, folder, refusal):
    save("notes.md", "Fees are in yen.")
    save("more/context.yaml", "notes: ../notes.md")
    assert load("context: more/context.yaml").context.notes == "Fees are in yen."
    assert "is outside" in refusal(load_context, folder / "more/context.yaml")


def test_prompt_files(save, refusal):
    assert load_prompt(save("p.txt", "{schema}\n{question}\n")).user == "{schema}\n{question}"
    assert load_prompt(save("p.yaml", "system: Be brief.")).user == DEFAULT_PROMPT.user
    assert "p.txt, line 2: 'scheme'" in refusal(load_prompt, save("p.txt", "{question}\n{scheme}"))


def test_a_semantic_model_feeds_the_synonyms(load, save):
    model = "name: m\ntables: [{name: t, facts: [{name: fee, expr: t.amount, synonyms: [charge, 料金]}]}]"
    suite = with_context(load("synonyms: {fee: charge}"), load_context(save("model.yaml", model)))
    assert suite.synonyms == {"fee": ("charge", "料金", "amount")}


def test_real_semantic_models(public):
    models = [load_context(path).semantic for path in public.glob("semantic-models/**/*.yaml")]
    assert sorted((len(model.tables), len(model.verified)) for model in models) == [(2, 15), (4, 2)]


def test_the_json_schema_is_in_step():
    stored = json.loads((DOCS / "suite.schema.json").read_text(encoding="utf-8"))
    assert stored == json.loads(json_schema()), "python -m sqljury.suites.format.json_schema > docs/suite.schema.json"


@pytest.mark.parametrize(
    ("page", "heading", "names"),
    [
        ("suite-file.md", "Suite keys", SuiteFile.model_fields),
        ("suite-file.md", "Case keys", CaseEntry.model_fields),
        ("limits.md", "Each query", LimitsEntry.model_fields),
        ("context.md", "Context keys", ContextFile.model_fields),
        ("context.md", "Prompt", PromptFile.model_fields),
        ("context.md", "Placeholders", [f"{{{name}}}" for name in PLACEHOLDERS]),
    ],
)
def test_the_docs_list_every_key(page, heading, names):
    section = (REFERENCE / page).read_text(encoding="utf-8").split(f"# {heading}\n")[1].split("\n#")[0]
    assert set(re.findall(r"^\| `(\S+)`", section, re.MULTILINE)) == set(names)


def test_the_docs_examples_load(save):
    def example(page):
        return re.search(r"```yaml\n(.*?)```", (REFERENCE / page).read_text(encoding="utf-8"), re.DOTALL)[1]

    save("shop.duckdb", "")
    assert len(load_suite(save("suite.yaml", example("suite-file.md"))).cases) == 2
    assert load_context(save("context.yaml", example("context.md"))).examples
