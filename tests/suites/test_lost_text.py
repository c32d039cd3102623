import pytest
import yaml

from sqljury.suites.format.context import load_context
from sqljury.suites.format.load import load_suite


def case(*lines):
    """Its first line is line 4 of the file."""
    return "\n    ".join(["id: a", *"\n".join(lines).split("\n")])


@pytest.mark.parametrize(
    "gold",
    [
        ">\n  SELECT a FROM t -- all\n  WHERE b",
        ">- # folded\n  -- the member's loans\n  SELECT 'a'",
        "&shared >\n  SELECT a FROM t -- all\n  WHERE b",
        "SELECT a FROM t -- all\n  WHERE b",
        "'SELECT ''a'' FROM t -- all\n  WHERE b'",
        '"SELECT \\"a\\" FROM t -- all\n  WHERE b"',
        '[SELECT 1, "SELECT a FROM t -- all\n  WHERE b"]',
    ],
)
def test_a_comment_that_swallows_folded_lines_is_refused(load, refusal, gold):
    said = refusal(load, case=case("question: 東京の😀", f"gold: {gold}"))
    assert "suite.yaml, line 5: YAML joins the lines of `gold`" in said and "`gold: |`" in said


@pytest.mark.parametrize(
    "gold",
    [
        "|\n  SELECT a FROM t -- all #1\n  WHERE b",
        ">\n  SELECT a FROM t\n  WHERE b -- the last line\n\n# a comment\ntype: t",
        "> # a -- b\n  SELECT '--', \"--\" /* -- */\n  FROM t",
        ">\n  SELECT a -- a deeper line keeps its break\n    FROM t",
        ">\n  SELECT a -- and so does a blank one\n\n  FROM t",
        ">\n  SELECT a -- one comment\n  -- and another",
        "&shared SELECT 'a\n  -- b' FROM t",
        "'SELECT ''--''\n  FROM t'",
        '"SELECT a -- all\\n\n  FROM t"',
        '"SELECT a -- one \\\n  comment\\nFROM t"',
        "SELECT 1 # it's checked",
        "SELECT 1 ## checked",
        "SELECT 'a#1' #",
        "\"SELECT 'a #1'\" #checked",
    ],
)
def test_a_gold_that_loses_nothing_loads(load, gold):
    assert load(case=case("question: q", f"gold: {gold}")).cases[0].golds == (
        yaml.safe_load(f"gold: {gold}")["gold"].strip(),
    )


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("question: Orders for store #3 in 2024\ngold: x", "line 4: YAML takes '#3 in 2024' for a comment"),
        ("question:\n  en: Orders\n  ja: 店舗 #3 の注文\ngold: x", "line 6: YAML takes '#3 の注文'"),
        ("question: What is the # of orders?\ngold: x", "line 4: YAML takes '# of orders"),
        ("question: Orders\n  for store #3\ngold: x", "line 5: YAML takes '#3'"),
        ("question: q\ngold: SELECT 1 WHERE tag = 'a #1'", "cuts it from `gold`"),
        ("question: q\ngold:\n  - SELECT 1 WHERE tag = 'a # 1'", "line 6: YAML takes"),
    ],
)
def test_text_that_is_cut_at_a_hash_is_refused(load, refusal, lines, message):
    said = refusal(load, case=case(lines))
    assert message in said and "in quotes" in said


def test_other_comments_and_dashes_stay_legal(load):
    lines = case("question: What's this -- or\n  that # note", "gold: x", "#type: t", "difficulty: easy #guess")
    suite = load("synonyms:\n  gold: metal #note\nprompt:\n  system: Be brief. #note", lines)
    assert (suite.cases[0].question, suite.cases[0].difficulty) == ("What's this -- or that", "easy")


@pytest.mark.parametrize(
    ("kind", "lines", "message"),
    [
        ("smoke", "prompt: Describe store #3", "cuts it from `prompt`"),
        ("agent", "then:\n  - question: And store #3?", "cuts it from `question`"),
        ("agent", "then:\n  - gold: >\n      SELECT a -- all\n      FROM t", "joins the lines of `gold`"),
    ],
)
def test_every_kind_of_suite(save, refusal, kind, lines, message):
    assert message in refusal(load_suite, save("suite.yaml", f"kind: {kind}\ncases:\n  - {case(lines)}"))


def test_verified_queries_which_become_golds(save, refusal):
    text = "name: m\ntables: []\nverified_queries:\n  - question: q\n    sql: SELECT a -- all\n      FROM t"
    assert "line 5: YAML joins the lines of `sql`" in refusal(load_context, save("model.yaml", text))
