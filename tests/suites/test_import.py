import csv
import json
import random
from contextlib import suppress

import openpyxl
import pytest
from click.testing import CliRunner

from sqljury.core.domain.database import Source
from sqljury.core.domain.suite import Case
from sqljury.core.engines.connect import connect
from sqljury.core.errors import SqlJuryError
from sqljury.suites.format.load import load_suite
from sqljury.suites.importers.benchmarks import hardness
from sqljury.suites.importers.output import write_suite
from sqljury.suites.importers.sheet import sheet_cases
from sqljury.suites.records.predictions import read_predictions
from sqljury.tui.cli.commands.import_ import command


@pytest.fixture
def imported(folder):
    output = folder.parent / "out" / "suite.yaml"

    def imported(kind, file, *options, force=True):
        where = ["--database", folder / "library.sql"] if kind in ("sheet", "semantic-model") else []
        options = options or where or ["--databases", folder]
        words = [kind, file, "-o", output, *options, *["--force"] * force]
        imported.result = CliRunner().invoke(command, list(map(str, words)), catch_exceptions=False)
        return load_suite(output)

    return imported


def test_spider_never_overwrites_unasked(imported, save, refusal):
    file = save("dev.json", json.dumps([{"db_id": "library", "question": "q", "query": "SELECT a, b FROM t"}]))
    database = "../評価 データ/library.sql"
    assert imported("spider", file).cases == (Case("0", "q", ("SELECT a, b FROM t",), database, "", "medium"),)
    assert "--force" in refusal(imported, "spider", file, force=False)


@pytest.mark.parametrize(
    ("gold", "level"),
    [
        ("SELECT count(*) FROM t WHERE a = 1", "easy"),
        ("SELECT a FROM t ORDER BY b LIMIT 1", "medium"),
        ("SELECT a FROM t WHERE a IN (SELECT a FROM u WHERE b OR c)", "hard"),
        ("SELECT a, b FROM t UNION SELECT a, b FROM u", "extra"),
        ("SELECT (", None),
    ],
)
def test_hardness(gold, level):
    assert hardness(gold) == level


def test_bird_lines_with_repeated_ids(imported, save):
    entry = {"db_id": "library", "question": "q", "SQL": "SELECT 1", "evidence": "e", "difficulty": "simple"}
    file = save("dev.jsonl", "\n".join(json.dumps(entry | {"question_id": n}) for n in (7, 7, "7-2", 7)))
    cases = imported("bird", file).cases
    assert [case.id for case in cases] == ["7", "7-3", "7-2", "7-4"]
    assert (cases[0].evidence, cases[0].difficulty) == ("e", "simple")


def test_keys_that_differ_in_case_stay_apart(imported, save):
    entry = {"db_id": "library", "question": "q", "SQL": "SELECT 1", "sql": ["SELECT 2"]}
    for kind in ("bird", "sheet"):
        assert imported(kind, save("a.json", json.dumps([entry]))).cases[0].golds == ("SELECT 1",)


ENTRY = {"id": "a", "question": "q", "sql": "SELECT 1"}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.json", json.dumps([ENTRY | {"tags": ["x", "y"]}], indent=2)),
        ("a.json", json.dumps({"name": "n", "questions": [ENTRY]}, indent=2)),
        ("a.json", json.dumps({"questions": [ENTRY]})),
        ("a.jsonl", json.dumps(ENTRY)),
        ("a.txt", json.dumps({"id": "a", "query": "q", "sql": "SELECT 1"})),
        ("a.json", json.dumps([ENTRY | {"query": "SELECT 1", "sql": {"from": 1}}])),
        ("a.csv", "id,User Question,Ground Truth SQL\na,q,SELECT 1"),
        ("a.csv", "id,question,sql,ground_truth\na,q,SELECT 2,SELECT 1"),
        ("a.csv", "id,question,expected,sql\na,q,42,SELECT 1"),
        ("a.csv", "No.,質問内容,生成SQL,期待SQL\na,q,SELECT 2,SELECT 1"),
    ],
    ids=range(10),
)
def test_lists_of_questions(imported, save, name, text):
    (case,) = imported("sheet", save(name, text)).cases
    assert (case.id, case.question, case.golds) == ("a", "q", ("SELECT 1",))


def test_a_flag_names_any_other_column(imported, save, folder):
    file = save("a.csv", "ask,sql,mine\nq,SELECT 2,SELECT 1")
    flags = ["--database", folder / "library.sql", "--column", "question=ask", "--column", "gold=mine"]
    (case,) = imported("sheet", file, *flags).cases
    assert (case.question, case.golds) == ("q", ("SELECT 1",))


@pytest.mark.parametrize(("kind", "ids"), [("sheet", ["q01", "q04"]), ("spider", ["0", "3"]), ("bird", ["0", "3"])])
def test_an_entry_with_an_empty_cell_is_named_and_the_others_keep_their_ids(imported, save, kind, ids):
    entry = {"db_id": "library", "question": "q", "query": "SELECT 1", "SQL": "SELECT 1"}
    file = save("a.json", json.dumps([entry, entry | {"query": "", "SQL": None}, {"other": 1}, entry]))
    assert [case.id for case in imported(kind, file).cases] == ids
    assert "item 2" in imported.result.stderr
    assert "item 3" in imported.result.stderr


ROWS = [["番号", "質問", "正解SQL", "難易度", "タグ"], [7, "札幌の会員", "SELECT a,\n  b", "易", "会員、地域"]]


def workbook(path, rows):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("questions")
    for row in rows:
        sheet.append(row)
    book.save(path)


@pytest.mark.parametrize("title", [[], [["評価用の質問"], []]])
@pytest.mark.parametrize("form", ["utf-8-sig ,", "cp932 ,", "cp932 ;", "utf-16 \t", "xlsx "])
def test_sheets_as_people_save_them(imported, folder, form, title):
    encoding, separator = form.split(" ")
    path, rows = folder / ("質問.csv" if separator else "質問.xlsx"), [*title, ROWS[0], [""] * 5, ROWS[1]]
    if separator:
        with path.open("w", encoding=encoding, newline="") as file:
            csv.writer(file, delimiter=separator).writerows(rows)
    else:
        workbook(path, rows)
    (case,) = imported("sheet", path).cases
    assert (case.id, case.question, case.golds) == ("7", "札幌の会員", ("SELECT a,\n  b",))
    assert (case.difficulty, case.tags) == ("易", ("会員", "地域"))


@pytest.mark.parametrize(
    ("kind", "name", "text", "message"),
    [
        ("sheet", "a.csv", "question,answer\na,b", "The columns are: question, answer"),
        ("sheet", "a.csv", "question,mine\na,b", "The closest row is: question, mine"),
        ("sheet", "a.json", '[{"question": "q", "SQL": "SELECT 1", "sql": "SELECT 2"}]', "'SQL' and 'sql'"),
        ("sheet", "a.csv", "question,sql\n", "holds no question"),
        ("sheet", "a.csv", "id,question,sql\n1,a,b\n1,c,d", "line 3: the id '1' is repeated"),
        ("sheet", "a.csv", "db,question,sql\nx,a,b\ny,c,d", "several databases"),
        ("sheet", "a.xlsx", "not a workbook", "cannot be read as a workbook"),
        ("spider", "a.json", '[{"db_id": "gone", "question": "q", "query": "x"}]', "no database 'gone'"),
        ("bird", "a.json", "[1]", "item 1: this is not an object"),
        ("defog", "a.csv", "question,query,db_name\nq,SELECT {a,library", "braces do not pair up"),
        ("defog", "a.csv", f'question,query,db_name\nq,"SELECT {{{"a," * 40}}}",library', "over 8 columns"),
    ],
)
def test_refusals(imported, save, refusal, kind, name, text, message):
    assert message in refusal(imported, kind, save(name, text))


def test_a_stray_cell_far_away(imported, folder, refusal):
    workbook(folder / "a.xlsx", [*ROWS, *[[]] * 400, {"XFD": "x"}])
    assert "spans more than" in refusal(imported, "sheet", folder / "a.xlsx")


def test_defog_spells_out_its_golds(imported, save, refusal):
    query = "SELECT {a, f(b, 1)}, '{;}' FROM t GROUP BY {};SELECT 2;"
    file = save("a.csv", f'question,query,db_name,query_category,instructions\nq,"{query}",shop,ratio,hint')
    (case,) = imported("defog", file, "--databases", "postgresql://me@localhost/{name}").cases
    subsets = ["a", "f(b, 1)", "a, f(b, 1)"]
    assert case.golds == (*(f"SELECT {some}, '{{;}}' FROM t GROUP BY {some}" for some in subsets), "SELECT 2")
    assert (case.database, case.type, case.evidence) == ("postgresql://me@localhost/shop", "ratio", "hint")
    assert "password" in refusal(imported, "defog", file, "--databases", "postgresql://me:x@localhost/{name}")


MODEL = """
    name: lending
    tables:
      - name: loans
        base_table: {database: prod, schema: core, table: loans}
        time_dimensions: [{name: day, expr: lent_at, data_type: date}]
        facts:
          - {name: fee, expr: loans.fee * 100}
          - {name: cents, expr: fee * 100}
          - {name: doubled, expr: cents + cents}
          - {name: lost, expr: no_such_column}
      - name: people
        base_table: {database: prod, schema: core, table: members}
        dimensions: [{name: town, expr: city}]
    verified_queries:
      - {name: shadowed, question: a, sql: "SELECT loans.fee FROM loans WHERE id = 14"}
      - {name: nested, question: b, sql: "SELECT __loans.doubled FROM __loans WHERE day = '2024-02-03'"}
      - name: joined
        question: c
        sql: |
          WITH late AS (SELECT member_id FROM loans WHERE state = 'Late')
          SELECT IFF(town = '神戸', 1, 0) FROM late JOIN people p ON p.id = member_id ORDER BY 1 DESC LIMIT 1
      - name: spelt_out
        question: d
        sql: WITH __people AS (SELECT age FROM prod.core.members) SELECT max(age) FROM __people
      - {name: broken, question: e, sql: SELECT lost FROM loans}
"""


def test_verified_queries_run_on_the_physical_tables(imported, save):
    suite = imported("semantic-model", save("model.yaml", MODEL))
    engine = connect(*suite.sources.values())
    results = {case.id: engine.run(case.golds[0]).rows[0][0] for case in suite.cases}
    engine.close()
    assert results == {"shadowed": 2100, "nested": 4200, "joined": 1, "spelt_out": 58}
    assert "Left out broken: lost needs no_such_column" in imported.result.output
    assert suite.context.semantic.name == "lending"


def test_any_text_survives_being_written(folder):
    pieces = [*"'\"#:-|>&*!%@[]{},\n\t\r a", ": ", "\x85", "\u2028", "\x1b", "\ufeff", "null", "1e3", "...", "売"]
    chance = random.Random(0)
    texts = ["".join(chance.choices(pieces, k=chance.randint(1, 6))).strip() or "x" for _ in range(1000)]
    cases = [Case(f"{n}", t, (t, t), str(folder / "library.sql"), tags=(t,)) for n, t in enumerate(texts)]
    write_suite(folder / "suite.yaml", "odd", cases)
    found = [(case.question, *case.golds, *case.tags) for case in load_suite(folder / "suite.yaml").cases]
    assert found == [(text,) * 4 for text in texts]


@pytest.mark.parametrize(
    ("kind", "name", "text"),
    [
        ("sheet", "a.csv", 'id,question,sql\n1,q,"SELECT a, b"\n2,r,SELECT 2\n'),
        ("defog", "a.csv", 'question,query,db_name\nq,"SELECT {a, b} GROUP BY {};SELECT 2",library\n'),
        ("bird", "a.json", '[{"question_id": 1, "db_id": "library", "question": "q", "SQL": "SELECT 1"}]'),
    ],
    ids=["sheet", "defog", "bird"],
)
def test_a_damaged_file_is_imported_or_refused(imported, save, kind, name, text):
    chance, accepted = random.Random(0), 0
    for _ in range(60):
        at = chance.randrange(len(text))
        damage = chance.choice([*'"{}[],;\n\r\0\\', "", "\\ud800", "9" * 5000])
        with suppress(SqlJuryError):
            accepted += bool(imported(kind, save(name, text[:at] + damage + text[at + 1 :])).cases)
    assert 0 < accepted < 60


def test_spider_has_the_published_hardness(imported, public):
    suite = imported("spider", public / "spider/dev.json", "--databases", public / "spider/database")
    with (public / "spider/hardness.csv").open() as file:
        assert [[case.id, case.difficulty] for case in suite.cases] == list(csv.reader(file))[1:]
    assert {len(read_predictions(path, suite)[0]) for path in public.glob("spider/predictions/*")} == {972}


def test_the_revenue_model_covers_all_of_december(imported, public):
    revenue = public / "semantic-models/revenue"
    suite = imported("semantic-model", revenue / "revenue_timeseries.yaml", "--database", revenue)
    engine = connect(Source(str(revenue)))
    assert [len(engine.run(case.golds[0]).rows) for case in suite.cases] == [31, 25]
    engine.close()


def test_a_sheet_with_two_columns_of_sql_needs_a_sure_gold(save, refusal):
    def imported(header, **choices):
        return sheet_cases(save("a.csv", f"{header}\nq,SELECT 1,SELECT 2\n"), "postgresql://h/d", None, None, choices)

    assert "`SQL` or `修正後SQL`" in refusal(imported, "質問,SQL,修正後SQL")
    assert imported("質問,SQL,修正後SQL", gold="修正後SQL").cases[0].golds == ("SELECT 2",)
    assert imported("質問,SQL,正解SQL").columns == {"question": "質問", "gold": "正解SQL"}
    assert imported("質問,SQL,生成SQL").columns["gold"] == "SQL"
