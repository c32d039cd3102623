import msgspec
import pytest
from msgspec.structs import replace

from made_runs import folded, plan_of, sqljury
from sqljury.core.domain.context import Context, Prompt
from sqljury.core.domain.events import Plan
from sqljury.core.domain.model import ModelKind
from sqljury.core.domain.verdict import Diagnosis, Repair, Witness
from sqljury.sessions.compare_runs.runs import compare_runs, findings, paired_models
from sqljury.sessions.run import edits
from sqljury.tui.render.compare_runs import reason_lines

PLAN = plan_of(["a"], 4)


def suite(plan=PLAN, **fields):
    return replace(plan, suite=replace(plan.suite, **fields))


def profile(plan=PLAN, **fields):
    changed = replace(plan.profiles[0], **fields)
    return column(plan, name=changed.name, profile=changed)


def column(plan=PLAN, **fields):
    return replace(plan, columns=(replace(plan.columns[0], **fields),))


def database(**fields):
    return replace(PLAN, databases={"db": replace(PLAN.databases["db"], **fields)})


def first_case(**fields):
    return suite(cases=(replace(PLAN.suite.cases[0], **fields), *PLAN.suite.cases[1:]))


def compared(after, before=PLAN, signs="++--"):
    states = folded({"a": "++--"}, before), folded({after.columns[0].name: signs}, after)
    return compare_runs(*states, paired_models(*states))[0]


def details(found):
    return {topic: list(map(str, said)) for topic, said in found.changes.items()}


def said(found):
    return "\n".join(str(note.text) for note in findings(found))


@pytest.mark.parametrize(
    ("after", "topic", "detail"),
    [
        (profile(name="b", model="gpt"), "model", "model: 'm' → 'gpt'"),
        (profile(sampling={"temperature": 0.7}), "sampling", "temperature: the default → 0.7"),
        (suite(prompt=Prompt("be\nbrief", "user")), "prompt", "system: 'system' → 'be\nbrief'"),
        (
            suite(instruction="Answer from the tools. " * 9),
            "instruction",
            "instruction: '' → 'Answer from the tools. Answer from the …'",
        ),
        (suite(context=Context(keys=False)), "context", "keys: true → false"),
        (suite(version=2), "suite", "version: 1 → 2"),
        (first_case(golds=("SELECT 2",)), "suite", "golds changed: q0"),
        (suite(cases=PLAN.suite.cases[:3]), "suite", "removed: q3"),
        (suite(rules_off=("percent",)), "rules", "percent is now off"),
        (first_case(rules_off=("percent",)), "rules", "percent is now off for q0"),
        (replace(column(context="bare"), contexts={"bare": Context(keys=False)}), "context", "keys: true → false"),
        (column(split=True), "semantic models", "split: false → true"),
        (database(fingerprint="other"), "data", "the database's content differs"),
    ],
)
def test_one_change_is_named_without_a_warning(after, topic, detail):
    found = compared(after)
    assert details(found) == {topic: [detail]}
    assert "Warning" not in said(found)


def test_time_paths_and_labels_are_no_change():
    moved = database(source=replace(PLAN.databases["db"].source, location="/elsewhere.duckdb"))
    after = suite(replace(moved, started="2025"), path="/other.yaml", cases=first_case(difficulty="x").suite.cases)
    assert compared(profile(after, name="b", concurrency=9)).changes == {}
    files = [profile(kind=ModelKind.PREDICTIONS, model=path) for path in ("/one/a.sql", "/two/a.sql")]
    assert compared(*files).changes == {}


def test_a_setting_added_later_shows_by_itself():
    class Later(Plan, frozen=True):
        best_of: int = 1

    before = Later(**msgspec.structs.asdict(PLAN))
    assert details(compared(replace(before, best_of=5), before)) == {"best of": ["best_of: 1 → 5"]}


def test_rules_switched_after_the_run_are_a_change():
    before, after = folded({"a": "++"}), folded({"a": "++"})
    after.fold(4, edits.session_rules(after.rules | {"duplicate_rows"}))
    assert details(compare_runs(before, after, [("a", "a")])[0]) == {"rules": ["duplicate_rows is now on"]}


def test_two_changes_are_warned_of():
    assert "Warning: 2 things changed (suite and model)" in said(compared(profile(suite(version=2), model="gpt")))


def test_only_questions_judged_in_both_runs_count():
    found = compared(PLAN, signs="?-+-")
    assert [(flip.after.case.id, flip.fixed) for flip in found.flips] == [("q1", False), ("q2", True)]
    assert "33.3% → 33.3% on 3 questions: 1 fixed, 1 broken. That could be chance" in said(found)
    assert compared(first_case(question="another", golds=("SELECT 2",)), signs="-+--").flips == []


def test_models_pair_by_name_or_as_the_only_ones():
    def paired(old, new):
        return paired_models(folded(dict.fromkeys(old, "+")), folded(dict.fromkeys(new, "+")))

    assert paired(["a", "b"], ["b", "c"]) == [("b", "b")]
    assert paired(["a", "a #2"], ["c"]) == [("a", "c")]
    assert paired(["a", "b"], ["c"]) == []


def test_the_command_prints_what_was_fixed_and_broken(run):
    printed = sqljury("compare", run, run, "--headless", "--pair", "[b]poor one", "good").output
    assert "50.0% → 75.0% on 4 questions: 2 fixed, 1 broken." in printed
    assert "broken q1 札幌の会員 a[/x]b" in printed and "fixed  q3 Late loans ␛[31m" in printed
    assert "The second run has no model best" in sqljury("compare", run, run, "--pair", "good", "best").output


def test_a_repair_does_not_read_as_a_pass_nor_a_witness_as_a_failure():
    found = compared(PLAN, signs="+++-")
    (flip,) = found.flips
    flip.before.diagnoses["a"] = Diagnosis("Passes with x instead of y.", repair=Repair(("x instead of y",), ""))
    flip.after.diagnoses["a"] = Diagnosis("With two rows, they differ.", witness=Witness("", ""))
    assert [line.plain for line in reason_lines(found, flip, True)] == [
        "before ✗ Fails as written. Passes with x instead of y. · wrong",
        "after  ✓ Right by luck: With two rows, they differ. · equal",
    ]
