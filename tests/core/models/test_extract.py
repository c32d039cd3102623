import cProfile
import json
import pstats
import random
import re
from pathlib import Path

import pytest
import yaml

from sqljury.core.models.replies.extract import extract_sql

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
    texts = [unmarked(reply) for reply in REPLIES if not re.search(r"think|channel|analysis|\{|<[|｜e]", reply, re.I)]
    for _ in range(2000):
        text = "".join(piece[chance.randrange(len(piece) + 1) :] for piece in chance.sample(texts, 3))
        sql = extract_sql(text)
        assert sql is None or (sql and sql in text)


@pytest.mark.parametrize("unit", ["。SELECT 1;\n", "select the: SELECT 1;\nx\n", "FROM */\n", "select the one\n"])
def test_work_grows_in_step_with_a_hostile_reply(unit):
    def calls(count):
        with cProfile.Profile() as profile:
            extract_sql(unit * count)
        return pstats.Stats(profile).total_calls

    assert calls(800) < 5 * calls(200)


def test_a_runaway_reply_is_searched_only_for_fences():
    assert extract_sql("So.\n" * 100_000 + "```sql\nSELECT 1\n```") == "SELECT 1"
    assert extract_sql("So.\n" * 100_000 + "SELECT 1") is None
    assert extract_sql(sql := "SELECT 1" + " + 1" * 100_000) == sql


@pytest.mark.parametrize("wrapping", ["{}", "```\n{}\n```", "SQL: {}\nThat is all of it."])
def test_a_long_line_is_sql_wherever_its_dots_fall(wrapping):
    for padding in range(340, 400):
        sql = f"WITH c AS (SELECT t.{'a' * padding}, t.b, t.c::INT, '。' FROM t) SELECT c.b FROM c"
        assert extract_sql(wrapping.format(sql)) == sql


RIGHT = ["SELECT name FROM pets", "select name from pets where age > 3", "SELECT 名前\nFROM 顧客\nWHERE 区分 = '猫'"]
CLAUSES = [
    *("WHERE kind = 'cat'", "AND age < 9", "and kind is not null", "ORDER BY age DESC", "Order by age", "LIMIT 1"),
    *("GROUP BY name HAVING count(*) > 1", "EXCEPT SELECT name FROM strays", "JOIN owners o ON o.id = owner"),
    *("WHRE kind = 'cat'", "WHERE the kind of it is cat", "where it has the kind cat", "Where kind = 'cat'"),
    *("WHERE 種類 が 猫 です", ", owners", "Desc", "Whre kind is cat.", "t.age > 1;", "ORDR BY the age of it"),
]
WRAPPINGS = [
    *(
        "{}",
        "```sql\n{}\n```",
        "Here it is:\n{}\n\nThis returns the names.",
        "SQL: {}",
        "`{}`",
        '"{}"',
        "<sql>{}</sql>",
    ),
    *("So use {}. That should do it.", "答えは {} です。", "<think>Hm.</think>{}<|im_end|>", "Run `{}` to get them."),
    "<parameter=sql>\n{}\n</parameter>",
    *("\\boxed{{{}}}", "$$\n{}\n$$", "```sql\n{}\n</answer>\n```"),
]


def test_a_broken_or_cut_off_clause_is_never_dropped():
    chance = random.Random(0)
    for _ in range(4000):
        right, clause = chance.choice(RIGHT), chance.choice(CLAUSES)
        tail = clause[: chance.randint(1, len(clause) + 5)].rstrip()
        reply = chance.choice(WRAPPINGS).format(right + chance.choice([" ", "\n", "\n\n", "\n  "]) + tail)
        assert (extract_sql(reply) or "").rstrip(";") != right, reply


def test_a_correction_never_loses_to_the_query_before_it():
    chance = random.Random(0)
    leads = [
        "Wait, that is off.",
        "Sorry, if you want only cats:",
        "Final answer:",
        "訂正します。",
        "I forgot one thing.",
    ]
    for _ in range(3000):
        right = chance.choice(RIGHT)
        later = chance.choice([f"{right} {chance.choice(CLAUSES)}", "SELECT kind FROM pets", "SELEC kind FROM pets"])
        first, second = (chance.choice(WRAPPINGS).format(sql) for sql in (right, later))
        reply = f"{first}\n\n{chance.choice(leads)}\n{second}"
        assert extract_sql(reply) != right, reply
