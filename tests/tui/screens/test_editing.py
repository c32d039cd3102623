import asyncio

from textual import events

from faults.rig import jury
from person import SUITE, make_session, opened, using
from sqljury.core.domain.names import RULE_NAMES
from sqljury.core.workers.pool import Pool
from sqljury.sessions.run.start import prepare_demo
from sqljury.sessions.session import Session
from sqljury.tui.app import JuryApp


def passes(person, case):
    return {model: verdict.custom_ex for model, verdict in person.state.rows[case].verdicts.items()}


async def test_adopting_adding_and_editing_a_gold_rescore_at_once_and_undo(session):
    async with opened(session) as person:
        await person.press("n", "g", "g")
        await person.until(lambda: passes(person, "doubt") == {"ant": True, "bee": True})
        await person.sees_no("gold to check")
        assert person.state.rows["doubt"].case.drafted_by == "ant"
        await person.press("u")
        await person.until(lambda: passes(person, "doubt") == {"ant": False, "bee": False})
        assert person.state.rows["doubt"].case.drafted_by is None
        await person.press("g", "a")
        await person.until(lambda: passes(person, "doubt") == {"ant": True, "bee": True})
        assert len(person.state.rows["doubt"].case.golds) == 2
        await person.press("home", "g", "e")
        person.app.focused.text = "SELECT nope FROM members"
        await person.press("ctrl+s")
        await person.sees("It does not run", "no such column: nope")
        person.app.focused.text = "SELECT count(age) FROM members"
        await person.press("ctrl+s")
        await person.until(lambda: passes(person, "count") == {"ant": False, "bee": False})


async def test_rules_switch_for_the_session_or_one_question(session):
    async with opened(session) as person:
        await person.press("down", "down", "R", *["down"] * RULE_NAMES.index("percent"), "space")
        await person.until(lambda: passes(person, "late") == {"ant": False, "bee": False})
        await person.press("right", "space")
        await person.until(lambda: passes(person, "late") == {"ant": True, "bee": False})
        assert "percent" not in person.state.rules
        assert person.state.rows["late"].case.rules_on == ("percent",)


async def test_without_its_database_a_session_is_browsed_and_labelled_but_keeps_its_verdicts(tmp_path, library):
    path = make_session(tmp_path / "run", library)
    (tmp_path / "run" / "library.sqlite").unlink()
    async with opened(path) as person:
        await person.press("down", "enter")
        await person.sees("Sora", "- LEFT JOIN")
        await person.press("3", "g", "g")
        await person.sees("library.sqlite")
        assert person.state.rows["loans"].case.difficulty == "hard"
        assert passes(person, "loans") == {"ant": False, "bee": True}


async def test_relabelling_puts_the_largest_mismatch_first_and_writes_back_twice(tmp_path, library):
    path = make_session(tmp_path / "run", library)
    suite = tmp_path / "run" / "suite.yaml"
    async with opened(path) as person:
        await person.press("L")
        await person.sees("To change: 1", "cannot tell: 3", "Left out: 1 question", "circular", "▌count", "→ easy")
        await person.press("space", "W")
        await person.sees("-    difficulty: hard", "+    difficulty: easy", "+version: 2")
        assert suite.read_text(encoding="utf-8") == SUITE
        await person.press("enter")
        await person.sees("Wrote")
        expected = SUITE.replace("difficulty: hard", "difficulty: easy").replace("version: 1", "version: 2")
        assert suite.read_text(encoding="utf-8") == expected

        await person.press("home", "2", "W")
        await person.sees("+version: 3")
        await person.press("enter")
        await person.until(lambda: suite.read_text(encoding="utf-8").count("difficulty: medium") == 2)
        await person.press("A")
        await person.sees("To change: 0")
        labels = [person.state.rows[case].case.difficulty for case in ("count", "late", "loans")]
        assert labels == ["easy", "easy", "medium"]


async def test_an_edit_is_not_lost_to_one_escape_or_to_a_quick_save(session):
    async with opened(session) as person:
        await person.press("g", "e", "end", "x", "escape")
        await person.sees("esc again discards your edit")
        await person.press("backspace")
        person.app.post_message(events.Paste(" WHERE staff"))
        person.app.post_message(events.Key("ctrl+s", None))
        await person.until(lambda: person.state.rows["count"].case.golds[0].endswith("members WHERE staff"))


async def test_a_switched_rule_gives_the_verdicts_of_a_run_that_began_with_it(session, tmp_path, library):
    fresh = make_session(tmp_path / "fresh", library, SUITE + "rules_off: [percent]\n")
    async with opened(session) as person:
        await person.press("R", *["down"] * RULE_NAMES.index("percent"), "space")
        await person.until(lambda: "percent" not in person.state.rules and not person.state.unjudged)
        with Session.open(fresh) as other:
            assert [row.verdicts for row in person.state.rows.values()] == [
                r.verdicts for r in other.state.rows.values()
            ]


async def test_an_edit_that_failed_to_save_is_not_lost_to_one_escape(session):
    async with opened(session) as person:
        await person.press("g", "e", "end", "x", "ctrl+s")
        await person.sees("It does not run")
        await person.press("escape")
        await person.sees("esc again discards your edit", "membersx")
        await person.press("escape")
        await person.sees_no("membersx")


async def test_writing_to_a_suite_that_has_moved_gives_the_way_out(tmp_path, library):
    path = make_session(tmp_path / "run", library)
    moved = (tmp_path / "run" / "suite.yaml").rename(tmp_path / "moved.yaml")
    async with opened(path, (240, 36)) as person:
        await person.press("1", "W")
        await person.sees("The suite is no longer at", "--suite", "--database")
        await asyncio.to_thread(jury, "rescore", path, "--suite", moved)
        await person.until(lambda: person.state.suite_on_disk.path == str(moved))
        await person.press("W")
        await person.sees("+    difficulty: easy")
        await person.press("enter")
        await person.until(lambda: "difficulty: hard" not in moved.read_text(encoding="utf-8"))


async def test_the_demos_copy_is_written_to_twice(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    async with using(JuryApp(prepare_demo(Pool(1), "sql", None, 0).start())) as person:
        for label, version in (("3", "version: 2"), ("2", "version: 3")):
            await person.press(label, "W")
            await person.sees(f"+{version}")
            await person.press("enter")
            assert version in (tmp_path / "thelook" / "suite.yaml").read_text(encoding="utf-8")
