import json
import random
from pathlib import Path

import pytest
import yaml
from msgspec.structs import replace

from sqljury.core.domain.suite import Case
from sqljury.suites.editing.write_back import plan_write_back
from sqljury.suites.format.load import load_suite

SUITE = """\
# 図書館の質問
id: library
version:   4   # raised by hand
database: library.sql
cases:
  # The first.
  - id: a
    question: >
      Folded over
      two lines
    difficulty: easy   # a guess
    gold: SELECT 1  # checked

  - gold: |  # long
      SELECT 2
      FROM t
    id: 007
    question: "会員"
    tags:
    - x   # why x
    - y
    # about the next one

  - {id: c,   question: q, gold: [SELECT 3], type: t}
  - id: d
    question: q
    gold:
      - SELECT 4   # one way
synonyms: {fee:   [charge]}
"""


def edit(suite, **changes):
    return [replace(case, **changes.get(case.id, {})) for case in suite.cases]


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("cp932", "\r\n")])
def test_only_the_edited_lines_change(save, encoding, newline):
    path = save("suite.yaml", SUITE.replace("\n", newline), encoding)
    suite = load_suite(path)
    edited = edit(
        suite,
        a={"difficulty": "難", "golds": ("SELECT 1\nFROM t",)},
        c={"tags": ("no",)},
        d={"golds": ("SELECT 4", "SELECT 5")},
    )
    plan = plan_write_back(suite, [*edited, Case("e", "new", ("SELECT 6",), "library.sql", drafted_by="m")])
    assert "\n-    difficulty: easy   # a guess\n" in plan.diff
    assert load_suite(path) == suite
    plan.write()
    expected = (
        SUITE.replace("version:   4 ", "version: 5 ")
        .replace("easy", "難")
        .replace("SELECT 1  # checked", "|-  # checked\n      SELECT 1\n      FROM t")
        .replace("type: t}", "type: t, tags: ['no']}")
        .replace(
            "way\n", "way\n      - SELECT 5\n\n  - id: e\n    question: new\n    gold: SELECT 6\n    drafted_by: m\n"
        )
    )
    assert path.read_bytes() == expected.replace("\n", newline).encode(encoding)


VALUES = yaml.safe_load(SUITE.replace("007", "'007'"))
CHOICES = {
    "golds": [("SELECT 'a: b' # c",), ("SELECT\n  1", "x"), ("SELECT 3", "SELECT\n2"), ("SELECT 4", "[")],
    "difficulty": [None, "1.10", "hard"],
    "type": [None, "😀"],
    "tags": [(), ("a, b", "null")],
    "rules_off": [(), ("percent",)],
    "ordered": [None, False],
}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("suite.yaml", SUITE),
        ("suite.yaml", SUITE.replace("# checked\n", "# checked\n            # far in\n")),
        ("suite.yaml", yaml.dump({"database": "library.sql", "cases": VALUES["cases"]}, width=20).rstrip()),
        ("suite.yaml", yaml.dump(VALUES, default_flow_style=True)),
        ("suite.json", json.dumps(VALUES)),
        ("suite.json", json.dumps(VALUES, indent="\t", ensure_ascii=False)),
    ],
    ids=["commented", "indented comment", "dumped", "flow", "json", "indented json"],
)
def test_random_edits_load_back_and_keep_every_comment(save, name, text):
    chance = random.Random(0)
    for _ in range(10):
        path = save(name, text)
        for turn in range(3):
            suite = load_suite(path)
            edited = [
                replace(case, **{key: chance.choice(CHOICES[key]) for key in chance.sample(list(CHOICES), 3)})
                for case in suite.cases
            ] + [Case(f"new{turn}", "q", ("SELECT\n1",), "library.sql")]
            plan = plan_write_back(suite, edited)
            plan.write()
            plan.write()
            assert (load_suite(path).cases, load_suite(path).version) == (tuple(edited), suite.version + 1)
            again = plan_write_back(suite, edited)
            assert (again.diff, again.conflicts) == ("", ())
        after = path.read_text(encoding="utf-8")
        assert all(line[line.index("#") :] in after for line in text.split("\n") if "#" in line)


def test_edits_made_meanwhile_are_merged_or_left_alone(save):
    suite = load_suite(save("suite.yaml", SUITE))
    meanwhile = (
        SUITE.replace("easy", "medium").replace("id: c", "id: z").replace("d\n    question: q", "d\n    question: r")
    )
    path = save("suite.yaml", meanwhile)
    changes = {"a": {"difficulty": "hard", "type": "count"}, "c": {"type": "u"}, "d": {"golds": ("x",)}}
    plan = plan_write_back(suite, [*edit(suite, **changes), Case("z", "other", ("y",))])
    assert [str(conflict).split(":")[0] for conflict in plan.conflicts] == ["a", "c", "d", "z"]
    plan.write()
    assert path.read_text() == meanwhile.replace("  4 ", "5 ").replace("checked\n", "checked\n    type: count\n")


def test_a_change_after_the_diff_is_refused(save, refusal):
    suite = load_suite(save("suite.yaml", SUITE))
    plan = plan_write_back(suite, edit(suite, a={"difficulty": "hard"}))
    path = save("suite.yaml", SUITE + "# later\n")
    assert "has changed since" in refusal(plan.write)
    assert path.read_text() == SUITE + "# later\n"


def test_shared_values_change_for_one_case_or_not_at_all(load, refusal):
    suite = load("  - {id: b, question: q, gold: x, tags: *shared}", "{id: a, question: q, gold: x, tags: &shared [t]}")
    assert "Nothing was written" in refusal(plan_write_back, suite, edit(suite, a={"tags": ("u",)}))
    plan_write_back(suite, edit(suite, b={"tags": ("u",)})).write()
    assert [case.tags for case in load_suite(suite.path).cases] == [("t",), ("u",)]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("suite.yaml", "version: 1\ndatabase: library.sql\ncases:\n  - {id: a, question: q, gold: x}\n"),
        ("suite.yaml", "version: 1\ndatabase: library.sql\ncases:\n  - id: a\n    question: q\n    gold: x\n"),
        (
            "suite.json",
            json.dumps(
                {"version": 1, "database": "library.sql", "cases": [{"id": "a", "question": "q", "gold": "x"}]},
                indent=2,
            ),
        ),
    ],
    ids=["flow", "block", "json"],
)
def test_labels_that_are_taken_back_leave_no_key(save, name, text):
    path = save(name, text)
    for label in ("hard", None):
        suite = load_suite(path)
        plan_write_back(suite, edit(suite, a={"difficulty": label, "type": label})).write()
    assert path.read_text() == text.replace(": 1", ": 3")


def test_a_comment_beside_a_new_gold_stays_a_comment(load):
    suite = load(case="id: a\n    question: q\n    gold: 'SELECT 1' #checked")
    plan_write_back(suite, edit(suite, a={"golds": ("SELECT 2",)})).write()
    assert load_suite(suite.path).cases[0].golds == ("SELECT 2",)
    assert "checked" in Path(suite.path).read_text()


def test_the_first_case_of_an_empty_suite(save):
    suite = load_suite(save("suite.yaml", "database: library.sql\ncases: []  # none yet\n"))
    plan_write_back(suite, [Case("a", "q", ("x",))]).write()
    assert load_suite(suite.path).cases == (Case("a", "q", ("x",), "library.sql"),)


def test_a_built_in_suite_is_copied_and_the_copy_takes_later_edits(folder, monkeypatch):
    monkeypatch.chdir(folder)
    suite = load_suite("thelook", language="ja")
    original = Path(suite.path).read_bytes()
    for case in ("q01", "q02"):
        plan = plan_write_back(suite, edit(suite, **{case: {"difficulty": "odd"}}))
        plan.write()
    copy = load_suite(folder / "thelook/suite.yaml")
    assert [case.id for case in copy.cases if case.difficulty == "odd"] == ["q01", "q02"]
    assert (copy.builtin, copy.version, copy.context) == (False, suite.version + 2, suite.context)
    assert Path(suite.path).read_bytes() == original
