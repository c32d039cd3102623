from person import make_session, opened
from sqljury.suites.format.load import load_suite

SUITE = """\
database: library.sqlite
cases:
  - id: count
    question: How many members are there?
    gold: report.csv
"""
ANSWERS = {"ant": {"count": "SELECT count(age) FROM members"}, "bee": {"count": "SELECT count(*) FROM members"}}


async def test_a_gold_table_is_shown_with_its_file_and_an_answer_is_written_back_beside_it(tmp_path, library):
    (tmp_path / "report.csv").write_text("headcount\n7\n")
    async with opened(make_session(tmp_path, library, SUITE, ANSWERS)) as person:
        await person.press("enter")
        await person.sees("the table in report.csv")
        await person.sees("headcount")
        await person.press("escape", "a")
        await person.sees("gold: the table in report.csv")
        await person.press("escape", "g", "a")
        await person.until(lambda: person.state.rows["count"].passed("ant"))
        await person.press("W")
        await person.sees("report.csv")
        await person.press("enter")
        await person.until(lambda: len(load_suite(tmp_path / "suite.yaml").cases[0].golds) == 2)
        assert load_suite(tmp_path / "suite.yaml").cases[0].golds == person.state.rows["count"].case.golds
