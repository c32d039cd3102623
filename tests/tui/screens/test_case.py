import json

import pytest

from person import HOSTILE, make_session, opened


async def test_a_wrong_answer_shows_its_repair_diff_and_the_missing_rows(session):
    async with opened(session) as person:
        await person.press("down", "enter")
        await person.sees(
            "2 rows are missing", "✓ LEFT JOIN loans", "✗ JOIN loans", "gold · 7 rows", "ant · 5 rows", "Sora"
        )
        await person.sees("Fails, but", "INNER JOIN")
        await person.press("d")
        await person.sees_no("Sora")
        assert "Omar" in person.screen()
        await person.press("full_stop", "enter")
        await person.sees("gold, row 7", "name: Kai")
        await person.press("escape", "w")
        await person.sees("FROM members m")
        await person.press("U")
        await person.sees("- gold  + ant")
        await person.press("z")
        await person.sees_no("SELECT")
        await person.press("escape", "y")
        await person.sees("SELECT")
        assert person.app.clipboard.startswith("SELECT name, count(*) AS n")


@pytest.mark.parametrize("size", [(80, 24), (200, 50)])
async def test_no_pane_moves_when_the_diagnosis_arrives(session, size):
    async with opened(session, size) as person:
        await person.press("down", "enter")
        await person.sees("Fails, but", "Omar")
        await person.settled()
        screen, diagnoses = person.app.screen, person.app.screen.row.diagnoses
        places = [pane.region for pane in (screen.why, screen.sql, screen.results)]
        assert person.screen().index("Wrong result") < person.screen().index("Fails, but")
        screen.opened.diagnose = lambda *_: None
        diagnoses.clear()
        screen.selection_moved()
        await person.sees_no("Fails, but")
        await person.settled()
        assert [pane.region for pane in (screen.why, screen.sql, screen.results)] == places


async def test_a_lenient_pass_lists_its_steps_and_flips_to_normalised(session):
    async with opened(session, (80, 24)) as person:
        await person.press("down", "down", "enter")
        await person.sees("EX fails, custom EX passes", "× 100", "Percent or fraction: 0.333333 → 33.333333", "0.3333 ")
        await person.press("enter")
        await person.sees("0.3333333333333333")
        await person.press("escape", "v")
        await person.sees_no("0.3333 ")
        assert person.screen().split("as compared")[1].count("33.3") == 2
        await person.press("right")
        await person.sees("! SQL error", "no such column: nope", "! SELECT nope")


async def test_two_models_are_compared_and_all_are_grouped_by_result(session):
    async with opened(session) as person:
        await person.press("end", "enter", "m", "down", "enter")
        await person.sees("bee · 7 rows", "ant · 7 rows", "REN")
        await person.press("shift+up", "a")
        await person.sees("▸ gold", "2 models", "age <= 29", "age < 30")


async def test_a_lucky_pass_is_flagged_and_one_key_makes_that_an_override(session):
    async with opened(session) as person:
        await person.press("end", "enter")
        await person.sees("Right by luck")
        await person.press("!")
        await person.sees("INSERT INTO")
        await person.press("escape", "F")
        await person.sees("Overridden to fail")
        row = person.state.rows["names"]
        assert (row.verdicts["ant"].custom_ex, row.reviewed_pass("ant")) == (True, False)


async def test_the_schema_and_a_scratch_query(session):
    async with opened(session) as person:
        await person.press("b")
        await person.press(*"member_id", "end")
        await person.sees("9 rows", "→ members.id")
        await person.sees_no("lent_at")
        await person.press("escape", ":")
        person.app.focused.text = "SELECT city FROM members WHERE id = 4"
        await person.press("ctrl+r")
        await person.sees("神戸")
        person.app.focused.text = "DELETE FROM members"
        await person.press("ctrl+r")
        await person.sees("It does not run")
        person.app.focused.text = "SELECT 7"
        await person.press("ctrl+r")
        await person.sees("EX and custom EX pass")


async def test_a_differing_digit_is_never_cut_off_and_null_is_not_empty_text(tmp_path, library):
    wide = ", ".join(f"'{'x' * 30}' AS c{n}" for n in range(8))
    cases = [{"id": "q", "question": "?", "gold": f"SELECT {wide}, 123456789012345678 AS n, NULL AS z"}]
    suite = json.dumps({"database": "library.sqlite", "cases": cases})
    answers = {"ant": {"q": f"SELECT {wide}, 123456789012345679 AS n, '' AS z"}}
    async with opened(make_session(tmp_path, library, suite, answers), (80, 24)) as person:
        await person.press("enter", "z")
        await person.sees("≠123,456,789,012,345,678", "≠123,456,789,012,345,679 +1", "≠NULL", "≠''")


async def test_a_hundred_thousand_rows_scroll_and_the_one_difference_is_found(tmp_path, library):
    rows = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 100000) SELECT i, {} AS v FROM n"
    suite = json.dumps(
        {"database": "library.sqlite", "cases": [{"id": "q", "question": "?", "gold": rows.format("i")}]}
    )
    answers = {"ant": {"q": rows.format("iif(i = 76543, -1, i)")}}
    async with opened(make_session(tmp_path, library, suite, answers)) as person:
        await person.press("enter")
        await person.sees("100,000 rows", "≠76,543", "≠    -1 -76,544")
        await person.press("end")
        await person.sees("99999")


async def test_hostile_text_stays_text_on_every_screen(tmp_path, library):
    literal = HOSTILE.replace("'", "''")
    case = {"id": "[/i]", "question": HOSTILE, "gold": f"SELECT '{literal}' AS \"[/c]\"", "difficulty": "[/d]"}
    case |= {"tags": ["[/t]"], "type": "[/y]", "evidence": HOSTILE}
    suite = json.dumps({"id": "[/s]", "database": "library.sqlite", "cases": [case]})
    answers = {"[b]\x1b[31m": {"[/i]": f"SELECT 'x{literal}' -- {literal}"}, "[red]": {"[/i]": f'SELECT t."{HOSTILE}"'}}
    async with opened(make_session(tmp_path, library, suite, answers), (200, 50)) as person:

        async def check(*keys, text="a[/x]b"):
            await person.press(*keys)
            await person.sees(text)
            await person.settled()
            assert not {"\x1b", "\x07"} & set(person.screen())

        await check()
        await person.press("o")
        await person.type(HOSTILE)
        await check(text="Overridden to pass: a[/x]b [red]c ␛[31m")
        await check("enter", text="'xa[/x]b")
        await check("w", "enter", text="[/c]: a[/x]b")
        await check("escape", "right", text="no such column")
        await check("a", text="▸ gold")
        await check("escape", "g", "e", text="ctrl+s")
        await check("escape", ":", "ctrl+r", text="no such column")
        await check("escape", "escape", "L", text="Relabel")
        await check("escape", "f", text="tag:[/t]")
        await check("escape", "R", text="[/i]")
        await check("escape", "s", text="[red]")


async def test_a_scratch_query_that_cannot_be_run_says_why_until_one_can(tmp_path, library):
    path = make_session(tmp_path / "run", library)
    database = tmp_path / "run" / "library.sqlite"
    async with opened(path, (80, 24)) as person:
        moved = database.rename(tmp_path / "moved.sqlite")
        await person.press(":", "f5")
        await person.sees("--database")
        assert "Running…" not in person.screen()
        moved.rename(database)
        await person.press("f5")
        await person.sees("EX and custom EX pass", "your query")
