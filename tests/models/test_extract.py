import cProfile
import json
import pstats
import random
import re
from pathlib import Path

import pytest
import yaml

from sqljury.core.models.extract import extract_sql

REPLIES = yaml.safe_load((Path(__file__).parent / "replies.yaml").read_text(encoding="utf-8"))


def unmarked(reply):
    return re.sub("[«»]", "", reply)


@pytest.mark.parametrize("reply", REPLIES)
def test_replies(reply):
    expected = re.search("«(.*)»", reply, re.S)
    assert extract_sql(unmarked(reply)) == (expected and expected[1])


def test_json_escapes_are_undone():
    sql = "SELECT \"名前\"\nFROM t WHERE a LIKE '\\_%'"
    assert extract_sql(json.dumps({"sql": sql})) == sql


def test_spliced_replies_give_a_stretch_of_the_reply_or_nothing():
    chance = random.Random(0)
    texts = [unmarked(reply) for reply in REPLIES if not re.search(r"think|channel|\{", reply, re.I)]
    for _ in range(2000):
        text = "".join(piece[chance.randrange(len(piece) + 1) :] for piece in chance.sample(texts, 3))
        sql = extract_sql(text)
        assert sql is None or (sql and sql in text)


@pytest.mark.parametrize("unit", ["。SELECT 1;\n", "select the: SELECT 1;\nx\n", "FROM */\n"])
def test_work_grows_in_step_with_a_hostile_reply(unit):
    def calls(count):
        with cProfile.Profile() as profile:
            extract_sql(unit * count)
        return pstats.Stats(profile).total_calls

    assert calls(400) < 5 * calls(100)


def test_a_runaway_reply_is_searched_only_for_fences():
    assert extract_sql("So.\n" * 100_000 + "```sql\nSELECT 1\n```") == "SELECT 1"
    assert extract_sql("So.\n" * 100_000 + "SELECT 1") is None
    assert extract_sql(sql := "SELECT 1" + " + 1" * 100_000) == sql
