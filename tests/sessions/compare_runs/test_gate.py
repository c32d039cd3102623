import json
import re
import shlex
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml
from msgspec.structs import replace

import sqljury as api
from made_runs import folded, plan_of, sqljury, stored
from sqljury.core.domain.answer import Answer
from sqljury.core.domain.events import Answered
from sqljury.core.errors import SqlJuryError
from sqljury.sessions.compare_runs.sides import read_side
from sqljury.sessions.run.gate import Allowance, require_no_regression

ROOT = Path(__file__).parents[3]
POOR = "[b]poor one"


def baseline(session, *options):
    sqljury("export", session, *options, "-o", path := Path(session).with_suffix(".jsonl"))
    return path


@pytest.mark.parametrize("exported", [False, True])
@pytest.mark.parametrize(
    ("before", "after", "options", "code"),
    [
        ({"a": "+~-"}, {"a": "~++"}, [], 0),
        ({"a": "++--"}, {"a": "+-++"}, [], 1),
        ({"a": "++"}, {"a": "+△"}, [], 1),
        ({"a": "+++"}, {"a": "+-!"}, ["--allow-broken", 1], 1),
        ({"a": "+++"}, {"a": "+-!"}, ["--allow-broken", 1, "--flaky", "q2"], 0),
        ({"a": "++"}, {"a": "+-"}, ["--flaky", "q0"], 1),
        ({"a": "++"}, {"a": "++"}, ["--flaky", "q9"], 1),
        ({"a": "+-"}, {"a": "+?"}, ["--allow-broken", 5, "--flaky", "q1"], 1),
        ({"a": "+?"}, {"a": "+-"}, [], 1),
        ({"a": "++"}, {"a": "++", "b": "??"}, [], 1),
        ({"a": "++"}, {"a": "++", "b": "--"}, [], 0),
        ({"a": "++", "b": "++"}, {"a": "++"}, [], 1),
        ({"a": "++", "b": "++"}, {"c": "++"}, [], 1),
        ({"a": "++", "b": "++"}, {"c": "++"}, ["--pair", "a", "c"], 0),
        ({"a": "++"}, {"c": "+-"}, [], 1),
        ({"a": "+++"}, {"a": "++"}, [], 1),
        ({"a": "+++"}, {"a": "++"}, ["--allow-missing"], 0),
        ({"a": "++"}, {"a": "++-"}, [], 0),
    ],
)
def test_the_exit_code(tmp_path, before, after, options, code, exported):
    old, new = stored(tmp_path / "old", before), stored(tmp_path / "new", after)
    old = baseline(old, "--no-rows") if exported else old
    assert sqljury("compare", old, new, "--fail-on-regression", *options).exit_code == code


def test_a_replaced_question_or_an_unfinished_run_does_not_pass():
    plan = plan_of(["a"], 2)
    other = replace(plan.suite.cases[1], question="another", golds=("SELECT 2",))
    replaced = folded({"a": "+-"}, replace(plan, suite=replace(plan.suite, cases=(plan.suite.cases[0], other))))
    unfinished = folded({"a": "++"})
    unfinished.fold(4, Answered("a", {"q1": Answer("SELECT 3")}))
    for after in (replaced, unfinished):
        with pytest.raises(SqlJuryError, match="q1"):
            require_no_regression(folded({"a": "++"}), after, (), Allowance())


def test_the_gate_names_a_changed_gold(tmp_path):
    plan = plan_of(["a"], 1)
    mended = replace(plan, suite=replace(plan.suite, cases=(replace(plan.suite.cases[0], golds=("SELECT 2",)),)))
    before, after = baseline(stored(tmp_path / "old", {"a": "+"})), stored(tmp_path / "new", {"a": "+"}, mended)
    output = sqljury("compare", before, after, "--fail-on-regression").output
    assert "golds changed: q0" in output
    assert "1 gold changed" in output.splitlines()[-1]


@pytest.mark.parametrize(("own", "team", "code"), [("++", "+-", 1), ("--", "++", 0)])
def test_an_export_is_paired_by_its_context(tmp_path, own, team, code):
    plan = plan_of(["m"], 2)
    (column,), plan = plan.columns, replace(plan, contexts={"team": plan.suite.context})
    old = replace(plan, columns=(replace(column, context="team"),))
    new = replace(plan, columns=(replace(column, name="m + suite"), replace(column, name="m + team", context="team")))
    before = baseline(stored(tmp_path / "old", {"m": "++"}, old), "--no-rows")
    after = stored(tmp_path / "new", {"m + suite": own, "m + team": team}, new)
    assert sqljury("compare", before, after, "--fail-on-regression").exit_code == code

    lines = [json.loads(line) for line in before.read_text().splitlines()]
    before.write_text("\n".join(json.dumps(line | {"base_model": None, "context": None}) for line in lines))
    unclear = sqljury("compare", before, after, "--fail-on-regression")
    assert unclear.exit_code == 1 and "context and prompt" in unclear.output


def test_python_has_the_same_gate(tmp_path, caplog):
    good, bad = (api.open(stored(tmp_path / name, {"a": signs})) for name, signs in (("good", "++"), ("bad", "+-")))
    good.gate(baseline=bad)
    bad.gate(baseline=baseline(good.path), flaky=["q1"])
    assert "q1" in caplog.text
    for arguments in ({"baseline": good}, {}, {"fail_under": 0, "flaky": ["q1"]}, {"baseline": bad, "pairs": 3}):
        with pytest.raises(SqlJuryError):
            bad.gate(**arguments)


def test_a_baseline_is_read_as_the_first_release_wrote_it_and_as_windows_saves_it(tmp_path):
    path = baseline(stored(tmp_path / "old", {"a": "+-"}))
    lines = [json.loads(line) for line in path.read_text().splitlines()]
    kept = [{key: value for key, value in line.items() if key not in ("judge_version", "undecided")} for line in lines]
    for encoding in ("utf-8-sig", "utf-16"):
        path.write_bytes("\r\n".join(map(json.dumps, kept)).encode(encoding))
        state = read_side(str(path)).state
        assert ([row.passed("a") for row in state.rows.values()], state.judges()) == ([True, False], [1])


@pytest.mark.parametrize("fault", ["<<<<<<< HEAD", '{"case": "q2", "sql": "SELECT 1"}', "again", "edited"])
def test_a_bad_line_of_a_baseline_is_named(tmp_path, fault):
    path = baseline(stored(tmp_path / "old", {"a": "+-"}))
    first = path.read_text().splitlines()[0]
    made = {"again": first, "edited": first.replace('"pass"', '"timeout"').replace("q0", "q2")}
    path.write_text(path.read_text() + made.get(fault, fault))
    with pytest.raises(SqlJuryError, match=r"old\.jsonl, line 3"):
        read_side(str(path))


def reasons(run):
    return [row["reason"] for row in api.open(run).rows() if not row["custom_ex"]]


@pytest.mark.parametrize("suffix", ["md", "html", "jsonl"])
def test_an_exported_comparison_has_reasons_only_with_rows(run, tmp_path, suffix):
    output, before = tmp_path / f"compared.{suffix}", baseline(run)
    for options, has_reasons in (([], True), (["--no-rows"], False)):
        assert sqljury("compare", before, run, "--pair", POOR, "good", "-o", output, *options).exit_code == 0
        text = output.read_text(encoding="utf-8")
        assert "札幌の会員" in text and "SELECT nam FROM" in text and "\x1b" not in text
        assert ("no row matches" in text or "Binder Error" in text) is has_reasons
    if suffix == "jsonl":
        assert [json.loads(line)["change"] for line in text.splitlines()] == ["broken", "fixed", "fixed", "same"]


def test_an_agent_s_sql_in_a_baseline_counts_as_rows(tmp_path):
    after = stored(tmp_path / "run", {"a": "-"})
    line = json.loads((before := baseline(after)).read_text())
    before.write_text(json.dumps(line | {"outcome": "pass", "custom_ex": True, "reply": "", "sql": "SELECT 'Aoi'"}))
    for options, is_quoted in (([], True), (["--no-rows"], False)):
        sqljury("compare", before, after, "-o", output := tmp_path / "compared.md", *options)
        assert ("Aoi" in output.read_text(encoding="utf-8")) is is_quoted


def test_the_gate_prints_no_reason_and_never_replaces_its_baseline(run):
    before = baseline(run)
    kept, pair = before.read_bytes(), ["--pair", POOR, "good"]
    starts = [reason[:30] for reason in reasons(run)]
    assert all(start in sqljury("compare", before, run, *pair).output for start in starts)
    done = sqljury("compare", before, run, *pair, "--fail-on-regression")
    assert done.exit_code == 1 and not any(start in done.output for start in starts)
    assert sqljury("compare", before, run, "-o", before).exit_code == 1
    assert before.read_bytes() == kept


def test_junit_is_valid_whatever_the_text_and_quotes_nothing(run, tmp_path):
    plan = plan_of(["a\x00<"], 4)
    cases = tuple(replace(case, question="]]> & \x0b\ufffe\uffff 売上") for case in plan.suite.cases)
    odd = stored(tmp_path / "odd", {"a\x00<": "+-△?"}, replace(plan, suite=replace(plan.suite, cases=cases)))
    api.open(odd).export(output := tmp_path / "junit.xml")
    root = ElementTree.parse(output).getroot()
    assert [[child.tag for child in case] for case in root.iter("testcase")] == [
        [],
        ["failure"],
        ["failure"],
        ["error"],
    ]
    assert (root.get("tests"), root.get("failures"), root.get("errors")) == ("4", "2", "1")

    api.open(run).export(output)
    text = "".join([*ElementTree.parse(output).getroot().itertext(), output.read_text(encoding="utf-8")])
    assert not any(quoted in text for quoted in ["Lost", *(reason[:30] for reason in reasons(run))])


def test_the_workflow_in_the_manual_fails_on_a_regression(tmp_path, library, monkeypatch):
    page = (ROOT / "docs/reference/ci.md").read_text(encoding="utf-8")
    (making, allowing), (workflow,), (program,) = (
        re.findall(rf"(?s)```{language}\n(.*?)```", page) for language in ("sh", "yaml", "python")
    )
    steps = [
        step["run"] for step in yaml.safe_load(workflow)["jobs"]["suite"]["steps"] if "sqljury" in step.get("run", "")
    ]
    cases = [{"id": f"q{n}", "question": str(n), "gold": f"SELECT {n}"} for n in (1, 2)]
    monkeypatch.chdir(tmp_path)
    Path("suite.yaml").write_text(json.dumps({"id": "desk", "database": str(library), "cases": cases}))

    def codes(script):
        found = []
        for line in script.strip().splitlines():
            command, _, summary = line.partition(" >> ")
            found.append(sqljury(*shlex.split(command)[1:], *(["-o", "summary.md"] if summary else [])).exit_code)
        return found

    Path("pipeline.py").write_text("def answer(question, messages): return f'SELECT {question}'")
    assert codes(making) == [0, 0]
    Path("pipeline.py").write_text("def answer(question, messages): return 'SELECT 1'")
    assert [codes(step) for step in steps] == [[0], [0, 0], [1]]
    assert "q2" in Path("summary.md").read_text(encoding="utf-8")
    assert ElementTree.parse("junit.xml").getroot().get("failures") == "1"
    assert codes(allowing) == [0, 0]
    exec(program, {})
