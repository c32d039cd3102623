from datetime import UTC, datetime

import pytest
from msgspec.structs import replace

from sqljury.core.domain.context import Context, Example, LogicalTable, Prompt, Relationship, SemanticModel, Term
from sqljury.core.domain.database import ColumnInfo, Database, Schema, Source, TableInfo
from sqljury.core.domain.suite import Case, Suite
from sqljury.core.engines.connect import describe
from sqljury.core.prompt.build import Prompter
from sqljury.core.prompt.schema_text import schema_text, semantic_text
from sqljury.core.prompt.templates import DEFAULT_PROMPT

CASE = Case("a", "How many members?", ("SELECT count(*) FROM members",), "db", translations=("会員は何人？",))
MODEL = SemanticModel(
    "lending",
    (
        LogicalTable("people", "MEMBERS", terms=(Term("dimension", "town", "city", synonyms=("市",)),)),
        LogicalTable("loans", "loan_facts"),
    ),
    relationships=(Relationship("loans", "people", (("member_id", "id"),)),),
)


@pytest.fixture(scope="module")
def database(library, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SQLJURY_HOME", str(tmp_path_factory.mktemp("home")))
        return describe(Source(str(library)))


@pytest.fixture
def sent(database):
    def sent(context=None, case=CASE, prompt=DEFAULT_PROMPT, **source):
        suite = Suite("s", 1, "", "", (case,), {}, prompt, context or Context())
        pinned = Database(replace(database.source, **source), database.schema, "")
        request = Prompter(suite, {"db": pinned}).request(case)
        assert (request.case, request.question, request.database) == (case.id, case.question, "db")
        assert request.dialect == "duckdb"
        return "\n=====\n".join(message["content"] for message in request.messages)

    return sent


def test_by_default_the_schema_is_sent_and_no_rows_or_date(sent):
    text = sent()
    assert text.startswith("You write DuckDB SQL.")
    assert "FOREIGN KEY (member_id) REFERENCES members (id)" in text
    assert text.endswith(");\n=====\nHow many members?")
    assert "札幌" not in text


def test_evidence_follows_the_question(sent):
    assert sent(case=replace(CASE, evidence="Staff count.")).endswith("members?\n\nHint: Staff count.")


def test_the_date_is_stated_when_pinned_or_asked_for(sent):
    assert "Today is 2024-04-01." in sent(clock="2024-03-31T20:00:00+00:00", timezone="Asia/Tokyo")
    before = datetime.now(UTC).date()
    stated = sent(prompt=Prompt("", "{today}"))
    assert stated in (str(before), str(datetime.now(UTC).date()))


def test_templates_only_fill_in_text(sent):
    prompt = Prompt("", '{{ question }} as {"sql": "..."} $x {0}')
    assert sent(case=replace(CASE, question=r"{schema} \1"), prompt=prompt) == r'{schema} \1 as {"sql": "..."} $x {0}'


def test_each_part_of_the_context_is_sent(sent):
    context = Context(
        notes="Fees are in yen.",
        examples=(Example("Total fees", "SELECT sum(fee) FROM loans"),),
        keys=False,
        relationships=("loans.member_id = members.id",),
        descriptions={"Members.City": "Where they\nlive"},
        samples={"members.city": ("札幌",)},
    )
    text = sent(context)
    assert "city VARCHAR,  -- Where they live; e.g. '札幌'" in text
    assert all(part in text for part in ("in yen", "sum(fee)", "- loans.member_id = members.id"))
    assert "KEY" not in text
    assert "they live" not in sent(replace(context, comments=False))


@pytest.mark.parametrize(
    "example",
    [
        Example("how many  MEMBERS", "SELECT 'leak'"),
        Example("会員は何人?", "SELECT 'leak'"),
        Example("leak", 'select COUNT( * ) -- all\n  from "members";'),
        Example("leak", "SELECT count(*) AS total FROM members AS m"),
        Example("Reworded", "SELECT 'leak'", name="a"),
    ],
)
def test_a_cases_own_gold_is_never_an_example(sent, example):
    examples = (example, Example("leak again", example.sql), Example("kept", "SELECT 2"))
    for context in (Context(examples=examples), Context(semantic=replace(MODEL, verified=examples))):
        assert "leak" not in sent(context)
        assert "kept" in sent(context)
        assert "leak" in sent(context, Case("b", "Other", ("SELECT 3",), "db"))


def test_nor_is_it_quoted_in_notes_or_a_template(sent):
    quoted = "Use select count(*)\nfrom members here."
    text = sent(Context(notes=quoted), prompt=Prompt(quoted, "{context}{question}"))
    assert text.count("Use (left out) here.") == 2


def test_nor_in_a_description_or_the_evidence(sent):
    gold = "SELECT count(*) -- all\nFROM members"
    text = sent(Context(descriptions={"members": gold}), replace(CASE, golds=(gold,), evidence=CASE.golds[0]))
    assert text.count("(left out)") == 2
    assert "count(*)" not in text


def test_a_semantic_model_for_some_tables(database):
    assert "loans = table loans\n\nJoins:\n- loans.member_id = people.id" in semantic_text(MODEL, database.schema)
    text = semantic_text(replace(MODEL, tables=MODEL.tables[:1]), database.schema)
    assert text.endswith("people = table members\n- dimension town = city  -- also called 市")


def test_names_are_quoted_as_a_query_must_write_them():
    table = TableInfo("order", tuple(ColumnInfo(name, "") for name in ("売上", "Unit", 'a "b"')), namespace="s")
    expected = 'CREATE TABLE s."order" (\n  売上,\n  "Unit",\n  "a ""b"""\n);'
    assert schema_text(Schema("postgres", (table,)), Context()) == expected
