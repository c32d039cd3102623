"""What a run says of its options, its golds and another run."""

import pytest
from msgspec.structs import replace

from faults.rig import gold, jury
from sqljury.core.domain.model import ModelKind, Profile
from sqljury.sessions.compare_runs.runs import compare_runs
from sqljury.sessions.doubts import gold_doubt
from sqljury.sessions.model_files import model_files
from sqljury.sessions.session import Session


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ("run s.yaml --language en --language ja", "--language"),
        ("run s.yaml --session=a -m x --session b", "--session"),
        ("export -o a.csv --output b.csv", "--output"),
        ("import bird x -o a.yaml -o b.yaml", "--output"),
    ],
)
def test_an_option_that_takes_one_value_is_refused_twice(arguments, named):
    assert f"{named} takes one value" in jury(*arguments.split(), code=2)


def test_lists_and_flags_may_be_repeated(rig):
    rig.write_suite(1)
    rig.run(*rig.predictions("a", [gold(0)]), *rig.predictions("b", [gold(0)]), "--headless", "--headless")
    assert rig.outcomes() == ["pass", "pass"]


def test_models_that_agree_on_finding_nothing_put_no_gold_in_doubt(rig):
    columns = ["count(*)", "sum(n)", "count(*), avg(n)", "total(n)", "n", "count(*) + 1", "count(*), 5"]
    rig.write_suite(len(columns))
    answers = ([f"SELECT {column} FROM t WHERE n > {least}" for column in columns] for least in (8, 9))
    rig.run(*(word for name, sql in zip("ab", answers, strict=True) for word in rig.predictions(name, sql)))
    state = rig.state()
    assert [bool(gold_doubt(state, row)) for row in state.rows.values()] == [False] * 5 + [True] * 2


FILES = {
    "mine.py": "import json, helper\nfrom parts import sql\ndef answer(question):\n    return 'SELECT 6'\n",
    "helper.py": "import mine\nPROMPT = 'prompts/指示.txt'\n",
    "parts/__init__.py": "",
    "parts/sql.py": "from . import deep\n",
    "parts/deep.py": "",
    "prompts/指示.txt": "",
}


@pytest.mark.parametrize("place", ["mine.py", "mine"])
def test_compare_names_the_changed_files_of_a_function(rig, monkeypatch, place):
    monkeypatch.chdir(rig.folder)
    rig.write_suite(1)

    def run(name, ending):
        for file, text in (FILES | {"unrelated.py": ""}).items():
            (rig.folder / file).parent.mkdir(exist_ok=True)
            (rig.folder / file).write_text(text + ending, encoding="utf-8")
        jury("run", rig.suite, "-m", f"python:{place}:answer", "--no-smoke", "--session", name)
        with Session.open(rig.folder / name) as session:
            return session.state

    before, after = run("before", ""), run("after", "# changed")
    pair = [("answer", "answer")]
    assert compare_runs(before, before, pair)[0].changes == {}
    ((topic, details),) = compare_runs(before, after, pair)[0].changes.items()
    assert (topic, list(map(str, details))) == ("model", [f"{file} differs" for file in sorted(FILES)])
    assert not compare_runs(before, after, pair)[0].lacks_files
    before.plan = replace(before.plan, model_files={})  # as an earlier release stored it
    assert compare_runs(before, after, pair)[0].lacks_files


def test_a_script_is_known_by_its_content(tmp_path):
    script, found = tmp_path / "replies.yaml", []
    for text in ("q0: SELECT 1", "q0: SELECT 2", "q0: SELECT 1"):
        script.write_text(text)
        found.append(model_files(Profile("m", str(script), ModelKind.SCRIPTED)))
    assert found[0] == found[2] != found[1]
