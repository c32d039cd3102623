"""Stepping through the turns of a question with follow-ups."""

from person import make_session, opened

YOUNG, OLD = (f"SELECT name FROM members WHERE age {sign} 30" for sign in ("<", ">="))
SUITE = f"""\
database: library.sqlite
cases:
  - id: talk
    question: Every member
    gold: SELECT id AS everyone FROM members
    then:
      - {{question: Only the young, gold: {YOUNG}}}
      - {{question: Their height, unanswerable: true}}
"""
ANSWERS = {"ant": {"talk": "SELECT id FROM members", "talk#2": OLD, "talk#3": "CANNOT_ANSWER no heights"}}


async def test_the_failed_turn_opens_first_and_keys_act_on_the_turn_in_view(tmp_path, library):
    async with opened(make_session(tmp_path, library, SUITE, ANSWERS)) as person:
        row = person.state.rows["talk"]
        await person.press("enter")
        await person.sees("▸2/3", "age >= 30")
        await person.press(")")
        await person.sees("▸3/3", "no heights")
        await person.press("g")
        await person.sees("has no gold")
        await person.press(")")
        await person.sees("▸1/3", "everyone")
        await person.press(")", "a")
        await person.sees("talk, turn 2")
        await person.press("escape", "g", "g")
        await person.until(lambda: row.passed("ant"))
        assert [turn.golds for turn in row.case.each_turn] == [row.original.golds, (OLD,), ()]
        await person.press("u")
        await person.until(lambda: row.passed("ant") is False)
        assert row.case == row.original
