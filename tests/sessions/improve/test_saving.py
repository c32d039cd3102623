import shutil
from pathlib import Path

import pytest
from msgspec.structs import replace

from sqljury.core.domain.context import Context
from sqljury.core.domain.events import Plan
from sqljury.core.domain.learnt import is_learnt_from, mark_of
from sqljury.core.domain.suite import Case
from sqljury.core.errors import SqlJuryError
from sqljury.sessions.improve import saving
from sqljury.suites.format.context import load_context
from sqljury.suites.format.load import load_suite

MODEL = "name: shop\ntables:\n  - name: orders\n"
OWN = """\
# Checked by accounting.
semantic_model: models/shop.yaml
notes: [notes.md]
samples: {orders.code: ['007', 完了]}
examples: [{question: One?, sql: SELECT 2}]
keys: false
"""


def plan_with(folder, context):
    (folder / "models").mkdir(parents=True)
    files = {
        "models/shop.yaml": MODEL,
        "notes.md": "税込。",
        "own.yaml": OWN,
        "shop.sql": "CREATE TABLE orders (id INT);",
    }
    files["suite.yaml"] = (
        f"database: shop.sql\ncontext: {context}\ncases:\n  - {{id: a, question: A?, gold: SELECT 1}}\n"
    )
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    plan = Plan(load_suite(folder / "suite.yaml"), (), {}, "")
    old = plan.suite.context
    return plan, old, replace(old, notes=f"{old.notes}\nKeep a: 'b' # c.".strip(), learnt_from=("a",))


@pytest.mark.parametrize("target", ["suite/new.yaml", "suite/models/new.yaml", "elsewhere/new.yaml", "new.yaml"])
@pytest.mark.parametrize("context", ["own.yaml", "models/shop.yaml", "{semantic_model: models/shop.yaml, notes: x}"])
def test_the_saved_context_keeps_all_that_it_had(tmp_path, context, target):
    plan, old, new = plan_with(tmp_path / "suite", context)
    saving.save(plan, old, new, tmp_path / target, overwrite=False)
    assert new.semantic
    assert load_context(tmp_path / target) == new


def test_the_saved_context_still_reaches_its_dbt_project(tmp_path):
    shutil.copytree(Path(__file__).parents[2] / "fixtures" / "dbt", tmp_path / "analytics")
    plan, old, new = plan_with(tmp_path / "suite", "{dbt: ../analytics, descriptions_by_database: {shop.sql: {t: x}}}")
    saving.save(plan, old, new, tmp_path / "new.yaml", overwrite=False)
    assert new.dbt
    assert load_context(tmp_path / "new.yaml") == new


def test_a_file_is_replaced_only_with_consent_and_keeps_its_comments(tmp_path):
    plan, old, new = plan_with(tmp_path, "own.yaml")
    own = saving.usual_target(plan, old)
    assert own == tmp_path / "own.yaml"
    with pytest.raises(SqlJuryError):
        saving.save(plan, old, new, own, overwrite=False)
    assert own.read_text(encoding="utf-8") == OWN
    saving.save(plan, old, new, own, overwrite=True)
    assert load_context(own) == new
    assert all(part in own.read_text(encoding="utf-8") for part in ("# Checked by accounting.", "notes.md"))
    assert saving.is_used_by_suite(plan, own)
    assert saving.suite_change(plan.suite, own).after.count("version: 2") == 1


def test_a_block_of_notes_only_gains_lines(tmp_path):
    plan, *_ = plan_with(tmp_path, "own.yaml")
    (own := tmp_path / "own.yaml").write_text("notes: |\n  One.\n  Two.\nkeys: true\n")
    old = load_context(own)
    saving.save(plan, old, replace(old, notes=f"{old.notes}\nThree.", learnt_from=("a",)), own, overwrite=True)
    assert own.read_text() == "notes: |\n  One.\n  Two.\n  Three.\nkeys: true\nlearnt_from: [a]\n"


@pytest.mark.parametrize("name", ["suite.yaml", "models/shop.yaml", "notes.md", "shop.sql"])
def test_a_file_that_is_no_context_is_never_replaced(tmp_path, name):
    plan, old, new = plan_with(tmp_path, "own.yaml")
    before = (tmp_path / name).read_bytes()
    with pytest.raises(SqlJuryError):
        saving.save(plan, old, new, tmp_path / name, overwrite=True)
    assert (tmp_path / name).read_bytes() == before


def test_a_copy_of_the_semantic_model_replaces_no_file(tmp_path):
    plan, old, new = plan_with(tmp_path / "suite", "own.yaml")
    (tmp_path / "out").mkdir()
    (tmp_path / "out/shop.yaml").write_text("mine")
    saving.save(plan, old, new, tmp_path / "out/new.yaml", overwrite=False)
    assert (tmp_path / "out/shop.yaml").read_text() == "mine"
    assert load_context(tmp_path / "out/new.yaml") == new


def test_a_suite_with_an_inline_context_comes_to_use_the_file(tmp_path):
    plan, old, new = plan_with(tmp_path, "\n  notes: |\n    Item #1 is free.\n  keys: false")
    target = saving.usual_target(plan, old)
    saving.write([*saving.context_changes(plan, old, new, target), saving.suite_change(plan.suite, target)])
    suite = load_suite(tmp_path / "suite.yaml")
    assert (suite.context, suite.version, suite.cases) == (new, 2, plan.suite.cases)


def test_nothing_is_written_over_a_change_made_since_the_diff(tmp_path):
    plan, old, new = plan_with(tmp_path, "own.yaml")
    changes = saving.context_changes(plan, old, new, tmp_path / "own.yaml")
    (tmp_path / "own.yaml").write_text("notes: newer")
    with pytest.raises(SqlJuryError):
        saving.write(changes)
    assert (tmp_path / "own.yaml").read_text() == "notes: newer"


def test_a_question_is_known_by_its_words_or_its_gold_and_not_by_its_id():
    context = Context(learnt_from=(mark_of(Case("q1", "How many?", ("SELECT 1",))), "typed"))
    assert is_learnt_from(context, Case("x", "いくつ?", ("SELECT 2",), translations=("How many?",)))
    assert is_learnt_from(context, Case("x", "Reworded", ("SELECT\n1",)))
    assert is_learnt_from(context, Case("typed", "Any", ("SELECT 3",)))
    assert not is_learnt_from(context, Case("q1", "Another", ("SELECT 3",)))


@pytest.mark.parametrize("name", ["own.yaml", "copy.yaml"])
@pytest.mark.parametrize("is_variant", [False, True])
def test_edits_made_since_the_run_are_kept(tmp_path, name, is_variant):
    plan, old, new = plan_with(tmp_path, "own.yaml")
    own = tmp_path / "own.yaml"
    if is_variant:
        own = own.rename(tmp_path / "team.yaml")
        plan = replace(plan, contexts={"team": old}, context_files=(str(own),))
    own.write_text("# Later.\nnotes:\n  - Newer. # why\ndescriptions: {orders: Sales}\n")
    assert saving.usual_target(plan, old) == own
    target = own if name == "own.yaml" else tmp_path / name
    for _ in range(2):
        saving.save(plan, old, new, target, overwrite=True)
    wanted = Context("Newer.\nKeep a: 'b' # c.", descriptions={"orders": "Sales"}, learnt_from=("a",))
    assert load_context(target) == wanted
    assert all(comment in target.read_text() for comment in ("# Later.", "# why"))


def test_an_inline_context_is_taken_as_it_is_now_and_a_broken_file_is_refused(tmp_path):
    plan, old, new = plan_with(tmp_path, "{notes: Older.}")
    (suite := tmp_path / "suite.yaml").write_text(suite.read_text().replace("Older", "Newer"))
    saving.save(plan, old, new, tmp_path / "new.yaml", overwrite=False)
    assert load_context(tmp_path / "new.yaml").notes.startswith("Newer.\nKeep")

    plan, old, new = plan_with(tmp_path / "other", "own.yaml")
    (tmp_path / "other/own.yaml").write_text("notes: [half")
    with pytest.raises(SqlJuryError, match="changed since the run"):
        saving.save(plan, old, new, tmp_path / "other/new.yaml", overwrite=False)
