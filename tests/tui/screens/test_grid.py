from textual import events
from textual.command import CommandList

from person import ANSWERS, make_session, opened


async def test_two_keys_lead_from_the_grid_to_a_reason_and_doubted_golds_come_first(session):
    async with opened(session) as person:
        await person.sees("How many members", "会員ごとの貸出件数", "1 gold to check")
        await person.press("n", "enter")
        assert person.cursor == ("doubt", "ant")
        await person.sees("2 of 2 models agree with each other against the gold", "2 rows are extra")


async def test_failures_are_walked_in_order_and_reviewed_ones_are_skipped(session):
    async with opened(session) as person:
        visited = []
        for _ in range(6):
            await person.press("n")
            visited.append(person.cursor)
        failures = [("loans", "ant"), ("late", "bee"), ("doubt", "ant"), ("doubt", "bee"), ("names", "bee")]
        assert visited == [("doubt", "ant"), *failures]
        await person.press("N", "space")
        await person.until(lambda: person.cursor == ("names", "bee"))
        await person.press("N")
        assert person.cursor == ("doubt", "ant")


async def test_keys_that_arrive_in_one_burst_or_at_full_width_do_what_they_would_one_by_one(session):
    async with opened(session) as person:
        keys = [
            ("slash", "/"),
            *((letter, letter) for letter in "ｉｓ：ｓｐｌｉｔ\u3000貸出"),
            ("enter", "\r"),
            ("３", "３"),
        ]
        for key in keys:
            person.app.post_message(events.Key(*key))
        await person.sees("1 of 5", "loans is now hard")


async def test_a_move_is_kept_when_a_verdict_arrives_at_the_same_moment(session):
    async with opened(session) as person:
        person.app.screen.query_one("Grid").action_move(1)
        person.app.state_changed()
        await person.settled()
        assert person.cursor[0] == list(person.state.rows)[1]


async def test_an_export_from_the_screen_never_overwrites(session, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "session.md").write_text("mine")
    async with opened(session) as person:
        await person.press("E", "enter", "down", "down", "down", "enter")
        await person.sees("Wrote session-2.md")
    assert (tmp_path / "session.md").read_text() == "mine"
    assert "library v1" in (tmp_path / "session-2.md").read_text(encoding="utf-8")


async def test_the_conclusion_outlasts_escape_and_goes_on_the_page(session, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    async with opened(session) as person:
        await person.press("E", *"Buy", "escape")
        await person.sees("the conclusion is saved")
        await person.press("E", "enter", "enter")
        await person.sees("Wrote session-decision.html")
    page = (tmp_path / "session-decision.html").read_text(encoding="utf-8")
    assert "<p>Buy</p>" in page and "SELECT" not in page


async def test_a_wide_terminal_previews_the_sql_and_results_of_the_answer_under_the_cursor(session):
    async with opened(session, (200, 50)) as person:
        await person.press("down", "down", "right")
        await person.sees("SELECT nope", "late_rate")
        await person.press("up")
        assert "nope" not in person.screen()


async def test_nine_models_fit_in_80_columns_with_a_readable_question_and_a_legend(tmp_path, library):
    nine = make_session(tmp_path, library, answers={f"model-number-{n}": ANSWERS["ant"] for n in range(9)})
    async with opened(nine, (80, 24)) as person:
        await person.sees("I model", "What share of loans are", "✗ wrong")
        assert next(line for line in person.screen().splitlines() if "How many" in line).count("✓") == 9


async def test_one_key_flips_the_ranking_between_custom_ex_and_ex(session):
    async with opened(session) as person:
        await person.sees("▸ custom EX", "#1 60%", "#2 40%", "≈")
        await person.press("x")
        await person.sees("▸ EX")
        assert person.screen().count("#1 40%") == 2


async def test_a_filter_is_typed_or_picked_and_escape_clears_it(session):
    async with opened(session) as person:
        await person.press("/")
        await person.type("model:bee outcome:sql_error")
        await person.sees("1 of 5", "no such column: nope")
        assert person.cursor == ("late", "bee")
        await person.press("escape", "f", "down", "down", "enter")
        await person.sees("1 of 5 · is:lenient")
        await person.press("escape", "/")
        await person.type("is:nonsense")
        await person.sees("is: takes one of")
        await person.press("ctrl+u")
        await person.type("nothing-says-this")
        await person.sees("No question matches")
        await person.press("enter", "n", "1", "escape")
        await person.sees("How many members")


async def test_sorting(session):
    async with opened(session) as person:
        await person.press("S", "down", "enter")
        await person.sees("sorted by golds in doubt first")
        assert person.cursor[0] == "doubt"


async def test_a_label_is_kept_and_can_be_undone_after_reopening(session):
    async with opened(session) as person:
        await person.press("1")
        await person.sees("count is now easy", "easy*")
    async with opened(session) as person:
        row = person.state.rows["count"]
        assert (row.case.difficulty, row.original.difficulty) == ("easy", "hard")
        await person.press("u")
        await person.until(lambda: row.case.difficulty == "hard")


async def test_an_override_stands_beside_the_machines_verdict(session):
    async with opened(session) as person:
        await person.press("down", "o")
        await person.type("members without loans do not matter")
        await person.sees("Overridden to pass: members without loans do not matter", "after review", "80%", "#1 60%")
        assert not person.state.rows["loans"].verdicts["ant"].custom_ex


async def test_tags_and_types_for_one_question_or_all_that_are_shown(session):
    async with opened(session) as person:
        await person.press("T", "ctrl+u")
        await person.type("counting")
        await person.press("/")
        await person.type("difficulty:easy")
        await person.press("t", "a")
        await person.type("checked")
        await person.sees("3 questions tagged checked")
        rows = person.state.rows
        assert [row.case.tags for row in rows.values()] == [(), ("desk",), *[("checked",)] * 3]
        assert rows["count"].case.type == "counting"


async def test_the_mouse_moves_the_cursor_and_opens_a_case(session):
    async with opened(session) as person:
        x, y = person.screen().split("\n")[7].index("!"), 7
        await person.pilot.click(offset=(x, y))
        await person.until(lambda: person.cursor == ("late", "bee"))
        await person.pilot.click(offset=(x, y))
        await person.sees("SELECT nope")


async def test_every_key_is_in_the_help_and_in_the_palette(session):
    async with opened(session, (120, 70)) as person:
        grid = person.app.screen
        lines = [binding.tooltip for _, binding in grid.actions()]
        assert len(lines) > 30
        assert {command.title for command in person.app.get_system_commands(grid)} == set(lines) - {
            "Search these actions"
        }
        await person.press("?")
        await person.sees(*lines)
        await person.press("escape", "ctrl+p")
        await person.type("flip the grid", then="end")
        await person.sees("Flip the grid between")
        await person.until(lambda: person.app.screen.query_one(CommandList).highlighted is not None)
        await person.press("enter")
        await person.sees("▸ EX")


async def test_actions_are_reached_while_an_input_method_is_on(session):
    async with opened(session) as person:
        position = [binding.action for _, binding in person.app.screen.actions()].index("flip")
        await person.press("？", *["down"] * position, "enter")
        await person.sees("▸ EX")


async def test_a_figure_on_the_scores_screen_opens_its_cases(session):
    async with opened(session) as person:
        await person.press("s", "enter")
        await person.sees("esc clears")


async def test_an_override_is_in_sight_on_a_small_screen(session):
    async with opened(session, (80, 24)) as person:
        await person.press("down", "enter")
        await person.sees("Fails, but")
        await person.press("escape", "o")
        person.app.focused.value = "the desk counts it so"
        await person.press("enter")
        await person.sees("* Overridden to pass: the desk counts it so")
