import json

import pytest
from click.testing import CliRunner

from sqljury.core.engines.connect import describe
from sqljury.core.prompt.build import Prompter
from sqljury.suites.checks.context_names import unknown_by_database
from sqljury.suites.format.load import load_suite
from sqljury.suites.records.predictions import read_predictions
from sqljury.tui.cli.commands.import_ import command

HEADER = "original_column_name,column_name,column_description,data_format,value_description\r\n"
URL = "postgresql://me@localhost/bird"


@pytest.fixture
def bird(folder, save):
    """Imports a question on each of two databases, which both have a table t."""
    (folder / "dev_databases").mkdir()
    for name in ("one", "two"):
        save(f"dev_databases/{name}/{name}.sql", "CREATE TABLE t (a INT, b INT);")
        save(f"dev_databases/{name}/database_description/t.csv", f"{HEADER}a ,A,of {name},integer,\r\nb,b,,,\r\n")

    def bird(*options, question="q"):
        entries = [
            {"db_id": name, "question": question, "SQL": f"SELECT a FROM t, {name}_u"} for name in ("one", "two")
        ]
        words = ["bird", save("dev.json", json.dumps(entries)), "-o", folder / "s.yaml", "--force"]
        words += options or ["--databases", folder / "dev_databases"]
        bird.result = CliRunner().invoke(command, list(map(str, words)), catch_exceptions=False)
        return load_suite(folder / "s.yaml")

    return bird


def first_descriptions(suite):
    return suite.context.descriptions_by_database.get(suite.cases[0].database)


def test_each_database_has_its_own_descriptions(bird, folder):
    suite = bird()
    databases = {name: describe(source) for name, source in suite.sources.items()}
    for case, name in zip(suite.cases, ("one", "two"), strict=True):
        text = Prompter(suite, databases).request(case).messages[0]["content"]
        assert f"a INTEGER,  -- of {name}\n  b INTEGER\n" in text
    assert not list(unknown_by_database(suite.context, databases, 1))
    assert len(list(unknown_by_database(suite.context, {}, 1))) == 2
    assert not first_descriptions(bird("--databases", folder / "dev_databases", "--no-descriptions"))


@pytest.mark.parametrize(
    ("content", "question", "said"),
    [
        (f'{HEADER}a,,"x\r\ny",,"• it’s"'.encode("cp1252"), "q", "x y; • it’s"),
        (f"{HEADER}a,,it’s,,".encode("cp1252"), "q", "it’s"),
        (b"\xef\xbb\xbf" + f"{HEADER}a,,café,,".encode("cp1252"), "q", "café"),
        (f"{HEADER}a,,税抜の金額です,,".encode("cp932"), "いくら", "税抜の金額です"),
        (f"{HEADER}a,,金額,,".replace(",", "\t").encode("utf-16"), "q", "金額"),
        (f"{HEADER}a,,x,,1: yes, 0: no".encode(), "q", "x; 1: yes, 0: no"),
    ],
)
def test_description_files_as_they_are_saved(bird, folder, content, question, said):
    (folder / "dev_databases/one/database_description/t.csv").write_bytes(content)
    assert first_descriptions(bird(question=question)) == {"t.a": said}


def test_a_file_that_cannot_be_used_is_named(bird, save, folder):
    save("dev_databases/one/database_description/bad.csv", f'{HEADER}a,"never closed')
    save("dev_databases/one/database_description/._t.csv", "\0")
    (folder / "dev_databases/one/database_description/link.csv").symlink_to(save("other.csv", f"{HEADER}a,secret"))
    assert first_descriptions(bird()) == {"t.a": "of one"}
    assert [name in bird.result.stderr for name in ("bad.csv", "link.csv", "._t")] == [True, True, False]


def test_one_database_for_every_question(bird, save, refusal):
    suite = bird("--database", URL)
    assert list(suite.sources) == [URL]
    assert [case.tables for case in suite.cases] == [("t", "one_u"), ("t", "two_u")]
    assert "t.a" in suite.context.descriptions
    answers = {str(n): f"SELECT 1\t----- bird -----\t{name}" for n, name in enumerate(("one", "two"))}
    assert len(read_predictions(save("p.json", json.dumps(answers)), suite)[0]) == 2
    save(
        "dev_databases/dev_tables.json",
        json.dumps([{"db_id": "one", "table_names_original": ["x", "sqlite_sequence", "y"]}]),
    )
    assert bird("--database", URL).cases[0].tables == ("x", "y")
    assert "password" in refusal(bird, "--database", "mysql://me:secret@localhost/bird")


def test_questions_whose_tables_are_unknown_see_all(bird, folder):
    assert bird("--database", URL, "--databases", folder).cases[0].tables == ()
    assert "dev_tables.json" in bird.result.stderr
