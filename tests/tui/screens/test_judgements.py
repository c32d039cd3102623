import asyncio

from person import ANSWERS, make_session, opened
from sqljury.core.domain.events import Review
from sqljury.sessions.doubts import gold_doubt
from sqljury.suites.format.load import load_suite


async def test_judgements_are_written_and_hold_in_the_next_run_for_the_same_sql(tmp_path, library):
    path, file = make_session(tmp_path / "first", library), tmp_path / "first" / "suite.yaml"
    before = load_suite(file)
    async with opened(path, (80, 24)) as person:
        await person.press("down", "o")
        await person.type("会員だけで十分")
        await person.press("down", "C")
        await person.type("A percentage")
        await person.sees("Note: A percentage")
        await person.press("down", "g", "r")
        await person.sees_no("gold to check")
        await person.press("W")
        await person.sees("Write to")
        await person.press("enter")
        await person.until(lambda: "judgements" in file.read_text(encoding="utf-8"))
    assert (load_suite(file).version, load_suite(file).content_hash) == (before.version, before.content_hash)

    sql = ANSWERS["ant"]["loans"]
    answers = {
        "cat": ANSWERS["ant"] | {"loans": sql.replace(" FROM", "\n  from") + ";"},
        "dog": ANSWERS["ant"] | {"loans": sql + " LIMIT 1"},
    }
    later = await asyncio.to_thread(make_session, tmp_path / "next", library, file.read_text(encoding="utf-8"), answers)
    async with opened(later) as person:
        rows = person.state.rows
        assert rows["loans"].reviews == {"cat": Review(True, "会員だけで十分")}
        assert rows["loans"].passed("cat") is False
        assert rows["late"].reviews["dog"] == Review(None, "A percentage")
        assert not gold_doubt(person.state, rows["doubt"])
        await person.press("down")
        await person.sees("Overridden to pass (kept in the suite)")
        await person.press("space")
        await person.until(lambda: not rows["loans"].reviews)
        await person.press("u")
        await person.until(lambda: rows["loans"].reviewed_pass("cat"))
        await person.press("right", "g", "a", "left")
        await person.sees("has lapsed")
        assert not rows["loans"].reviews
        assert rows["loans"].case.authors == ("", "dog")
        await person.press("e")
        person.app.focused.value = "貸出のある会員の件数"
        await person.press("enter")
        await person.sees("It answered the old wording: 会員ごとの貸出件数")
