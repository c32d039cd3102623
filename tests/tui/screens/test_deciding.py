"""Accepting and rejecting answers that need review, and making order not count."""

import asyncio
import re

import pytest

from made_runs import sqljury
from person import make_session, opened
from sqljury.core.domain.names import RULE_NAMES

SUITE = """\
id: library
version: 1
database: library.sqlite
cases:
  - id: count
    question: How many members are there?
    gold: SELECT count(*) AS members FROM members
  - id: doubt
    question: Who is under 30?
    gold: SELECT name FROM members WHERE age < 20
  - id: ages
    question: Each member's name and card
    gold: SELECT name, card FROM members ORDER BY name
"""
CARDS = "SELECT name, card FROM members ORDER BY card"
ANSWERS = {
    model: {"count": count, "doubt": "SELECT name FROM members WHERE age < 30", "ages": CARDS}
    for model, count in (("ant", "SELECT count(age) FROM members"), ("bee", "SELECT count(*) FROM members"))
}


@pytest.fixture
def path(tmp_path, library):
    return make_session(tmp_path / "run", library, SUITE, ANSWERS)


async def test_n_visits_them_first_and_one_key_decides_each(path):
    async with opened(path, (80, 24)) as person:
        row, stops = person.state.rows["ages"], []
        await person.press("A")
        assert not person.state.undo_stack  # a wrong result is not passed by a stray key
        for _ in range(4):
            await person.press("n")
            stops.append(person.cursor)
        assert stops == [("ages", "ant"), ("ages", "bee"), ("doubt", "ant"), ("count", "ant")]

        await person.press("end", "space")
        await person.sees("△ to review", "[△]", "A accepts it")
        await person.press("A")
        await person.until(lambda: person.cursor == ("ages", "bee"))
        await person.press("X")
        await person.until(lambda: not any(map(row.is_undecided, ANSWERS)))
        assert [row.reviewed_pass(model) for model in ANSWERS] == [True, False]
        await person.press("u")
        await person.until(lambda: row.is_undecided("bee"))
        assert [row.is_undecided(model) for model in ANSWERS] == [False, True]
        await person.press("u")
        await person.until(lambda: person.cursor == ("ages", "ant"))  # so that the next key decides the same answer
        await person.press("A")
        await person.until(lambda: not row.is_undecided("ant"))
    summary = (await asyncio.to_thread(sqljury, "resume", path, "--headless")).output
    assert summary.count("1 to review") == 1 and "bee 1" in summary
    sqljury("export", path, "-o", report := path.with_suffix(".html"))
    page = report.read_text(encoding="utf-8")
    assert '<b class="review">△</b><b class="review">△</b>' in page and page.count('faint">needs review') == 2
    assert not re.search(r'<details class="[^"]*rescued', page)


async def test_one_key_makes_order_not_count_and_it_is_written_back(path):
    async with opened(path) as person:
        row = person.state.rows["ages"]
        await person.press("n", "enter")
        await person.sees("△ Needs review", "A accept  X reject  O ignore order")
        await person.press("O")
        await person.until(lambda: row.passed("ant") and row.passed("bee"))
        await person.press("escape", "W")
        await person.sees("+    ordered: false")
        await person.press("enter")
        await person.sees("Wrote")
        assert "ordered: false" in (path.parent / "suite.yaml").read_text(encoding="utf-8")
        await person.press("u")
        await person.until(lambda: row.is_undecided("ant") and row.is_undecided("bee"))


async def test_a_pivot_says_that_its_rows_were_laid_out_anew(tmp_path, library):
    suite = SUITE.replace(
        "SELECT count(*) AS members FROM members", "SELECT state, count(*) AS n FROM loans GROUP BY 1"
    )
    counts = ", ".join(f"sum(state = '{state}') AS {state}" for state in ("Returned", "Late", "Lost", "Out"))
    answers = {"ant": ANSWERS["ant"] | {"count": f"SELECT {counts} FROM loans"}}
    async with opened(make_session(tmp_path / "run", library, suite, answers), (80, 24)) as person:
        await person.press("enter")
        await person.sees("1 row, laid out as 4")
        await person.press("R", "end")
        await person.sees(f"{RULE_NAMES[-1]}: ", "esc close")  # there are more rules than lines
