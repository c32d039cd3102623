import csv
import io
import json

import pytest

from sqljury.suites.records.predictions import read_predictions

ANSWERS = {"1": "SELECT '東京', 1", "3": "SELECT 3"}
BIRD = "\t----- bird -----\t"


@pytest.fixture
def read(load, save):
    suite = load(
        "  - {id: 2, question: q, gold: x}\n  - {id: 3, question: q, gold: x}", "{id: 1, question: q, gold: x}"
    )
    return lambda name, text, encoding="utf-8", **columns: read_predictions(
        save(name, text, encoding), suite, None, columns
    )[0]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp932", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.jsonl", '{"case": 3, "sql": "SELECT 3"}\n\n{"Case": "1", "SQL": "SELECT \'東京\', 1"}\n'),
        ("a.json", json.dumps([{"case": n, "sql": ANSWERS.get(n)} for n in "123"], indent=1)),
        ("a.csv", "case,sql\n1,\"SELECT '東京', 1\"\n2,\n3,SELECT 3\n"),
        ("a.CSV", "Answers\n\n SQL ;Case\nSELECT '東京', 1;1\n;\nSELECT 3;3"),
        ("a.txt", "case,sql\n1,\"SELECT '東京', 1\"\n3,SELECT 3\n"),
        ("a.txt", "Answers\n番号\t回答\n1\tSELECT '東京', 1\n3\tSELECT 3\n"),
        ("a.sql", "SELECT '東京', 1\n\nSELECT 3\n\n"),
        ("a.txt", "SELECT '東京', 1\tlibrary\n\tlibrary\nSELECT 3\tlibrary"),
        ("a.json", json.dumps({"2": "SELECT 3", "0": f"SELECT '東京', 1{BIRD}library", "1": f" {BIRD}library"})),
    ],
    ids=range(9),
)
def test_every_form_gives_the_same_answers(read, name, text, newline, encoding):
    assert read(name, text.replace("\n", newline), encoding) == ANSWERS


def test_a_line_ends_only_at_a_line_feed(read):
    odd = "SELECT '\x0b\x0c\x1c\x85\u2028\r'"
    assert read("a.sql", f"{odd}\nSELECT\ta\nSELECT 3\n") == {"1": odd, "2": "SELECT\ta", "3": "SELECT 3"}


@pytest.mark.parametrize(
    "line", ["sql placeholder", "FROM u", "From the schema, this cannot be answered.", "SELECT (a,"]
)
def test_a_line_that_stands_alone_is_an_answer(read, line):
    assert read("a.sql", f"SELECT a FROM t\n{line}\nSELECT 3;")["2"] == line


def test_a_query_is_not_taken_for_a_header(read):
    query = "SELECT a, id, sql, b FROM t"
    assert read("a.txt", f"{query}\nSELECT 2\nSELECT 3")["1"] == query


def test_half_a_surrogate_pair_can_be_stored(read):
    assert read("a.jsonl", '{"case": 1, "sql": "SELECT \\ud83d"}') == {"1": "SELECT ?"}


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.sql", "a\nb\n", "has 2 answers, and suite suite has 3 questions"),
        ("a.sql", "SELECT 1;\nSELECT a\nFROM t;\n", "line 3: this continues the query above"),
        ("a.sql", "SELECT a FROM t\n  where b\nSELECT 1", "line 2: this continues"),
        ("a.sql", "SELECT 1;\nSELECT a,\nb FROM t;", "line 3: this continues"),
        ("a.sql", "WITH t AS (SELECT 1)\nSELECT * FROM t;\nSELECT 1;", "line 2: this continues"),
        ("a.sql", "a\nc\n\n", "has 2 answers"),
        ("a.sql", "a\nb\nc\nd\n", "has 4 answers"),
        ("a.sql", "a\tlibrary\nb\tshop\nc\tlibrary", "line 2: this answer is for database 'shop'"),
        ("a.json", json.dumps({"0": "a", "1": "b"}), "has 2 answers"),
        ("a.json", json.dumps({"1": "a", "2": "b", "3": "c"}), "the keys must count from 0"),
        ("a.json", json.dumps({"0": "a", "1": "b", "2": f"c{BIRD}shop"}), "database 'shop'"),
        ("a.json", '{"0": "a", "1": "b", "1": "b", "2": "c"}', "given twice"),
        ("a.jsonl", '{"case": 1, "sql": "a"}\n{"case": 1, "sql": "b"}', "line 2: question '1' is answered twice"),
        ("a.jsonl", '{"case": 4, "sql": "a"}', "line 1: suite suite has no question '4'"),
        ("a.jsonl", '{"case": 1, "sql": "a"}\n{"case": 2', "line 2: this is not valid JSON"),
        ("a.jsonl", '{"case": 1}', "`sql` is missing"),
        ("a.jsonl", '{"case": 1, "sql": ["a"]}', "must be text"),
        ("a.jsonl", "", "holds no answers"),
        ("a.csv", "case,sql\n1,SELECT a, b\n", "line 2: this row has more cells"),
        ("a.csv", 'case,sql\n1,"SELECT a\n2,SELECT b\n', "line 2: a quote is never closed"),
        ("a.txt", "1,SELECT 1\n2,SELECT 2\n3,SELECT 3\n", "no row has the headers case and sql"),
        ("a.csv", "case,sql,SQL\n1,a,b\n", "`sql` or `SQL`"),
    ],
)
def test_answers_are_never_misaligned(read, refusal, name, text, message):
    assert message in refusal(read, name, text)


GOLD, ANSWER = "SELECT name FROM books", "SELECT id FROM books"


@pytest.fixture(params=["a.json", "a.jsonl", "a.csv"])
def read_record(request, load, save):
    suite = load("", f"{{id: 1, question: q, gold: {GOLD}}}")

    def read(record, **columns):
        sheet = io.StringIO()
        csv.writer(sheet).writerows([record, record.values()])
        text = {"a.json": json.dumps([record]), "a.jsonl": json.dumps(record), "a.csv": sheet.getvalue()}
        return read_predictions(save(request.param, text[request.param]), suite, None, columns)[0]

    return read


@pytest.mark.parametrize(
    "record",
    [
        {"question_id": 1, "SQL": GOLD, "predicted_sql": ANSWER},
        {"question_id": 1, "SQL": "SELECT 'an older gold'", "Pred SQL": ANSWER},
        {"db_id": "library", "question": "q", "query": GOLD, "sql": {"from": 1}, "prediction": ANSWER},
        {"question": "q", "query": GOLD, "db_name": "library", "generated_query": ANSWER},
        {"番号": 1, "SQL": GOLD, "生成SQL": ANSWER},
        {"番号": 1, "正解SQL": GOLD, "回答": ANSWER},
        {"case": 1, "question": "q", "gold": GOLD, "sql": ANSWER},
        {"case": 1, "query": GOLD, "sql": ANSWER},
        {"case": 1, "sql": ANSWER, "raw": f"{ANSWER};\nDone.", "answer": "42"},
    ],
)
def test_the_answer_is_found_beside_the_gold(read_record, record):
    assert read_record(record) == {"1": ANSWER}


@pytest.mark.parametrize(
    "record",
    [
        {"id": 1, "SQL": GOLD, "mine": ANSWER},
        {"id": 1, "SQL": "SELECT 'an older gold'", "mine": ANSWER},
        {"id": 1, "SQL": GOLD, "mine": f"Here:\n```sql\n{ANSWER}\n```"},
        {"id": 1, "question": "q", "SQL": "SELECT 'an older gold'", "mine": f"```sql\n{ANSWER}\n```"},
        {"id": 1, "SQL": GOLD, "sql": ANSWER},
        {"id": 1, "SQL": GOLD, "回答": ANSWER},
        {"id": 1, "SQL": GOLD, "predicted_sql": ""},
        {"id": 1, "prediction": GOLD, "generated_sql": ANSWER},
        {"id": 1, "question": "q", "SQL": GOLD, "mine": "I cannot say."},
    ],
)
def test_a_column_that_may_be_the_gold_is_not_guessed_at(read_record, refusal, record):
    *_, doubtful, meant = record
    assert f"`{doubtful}`" in refusal(read_record, record)
    assert read_record(record, sql=meant).get("1", "") == (ANSWER if "```" in record[meant] else record[meant])


def test_the_golds_can_be_scored_on_purpose(read_record):
    assert read_record({"case": 1, "sql": GOLD}) == {"1": GOLD}
    assert read_record({"key": 1, "question": "q", "SQL": GOLD}, case="key", sql="SQL") == {"1": GOLD}


def test_records_without_ids_must_repeat_the_questions(read_record, refusal):
    assert "question 1" in refusal(read_record, {"question": "another", "prediction": ANSWER})


def test_an_answer_is_taken_out_of_its_fence(read):
    answers = {"1": "Here:\n```sql\nSELECT 1\n```", "2": "```sql\n\n```", "3": "SELECT '```a```' ; x"}
    text = json.dumps([{"id": case, "prediction": sql} for case, sql in answers.items()])
    assert read("a.json", text) == {"1": "SELECT 1", "3": answers["3"]}


def test_an_id_with_the_question_of_another_case_is_refused(load, save, refusal):
    suite = load("  - {id: 2, question: Who, gold: x}", "{id: 1, question: When, gold: x}")
    sheet = "id,question,prediction\n1,{},SELECT 1\n2,Who,SELECT 2\n"
    assert "line 2" in refusal(read_predictions, save("a.csv", sheet.format("Who")), suite)
    assert len(read_predictions(save("a.csv", sheet.format("At what time")), suite)[0]) == 2
