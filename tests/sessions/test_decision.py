import os
import random
import re
import shutil
import subprocess
from itertools import combinations

import pytest
from msgspec.structs import replace

from made_runs import folded, plan_of, sqljury, stored
from sqljury.core.domain.answer import Answer
from sqljury.core.domain.events import Part
from sqljury.core.domain.model import Column, ModelKind, Profile, Usage
from sqljury.core.domain.verdict import Diagnosis, Mistake
from sqljury.core.messages import english
from sqljury.sessions.api.stored_run import Run
from sqljury.sessions.decision.page import decision_page
from sqljury.sessions.reports import html
from sqljury.sessions.reports.sections import evidence_sections
from sqljury.sessions.run import edits
from sqljury.sessions.scores.blocks import Bars, Plot
from sqljury.sessions.scores.differences import pairs
from sqljury.sessions.scores.recommendation import Sureness, recommendation
from sqljury.sessions.scores.tally import Scores
from sqljury.sessions.session import Session

ALL, HALF, NEARLY = "+" * 20, "+" * 10 + "-" * 10, "+" * 19 + "-"


def priced(state, costs):
    for row in state.rows.values():
        row.answers |= {model: Answer("SELECT 1", usage=Usage(cost=cost)) for model, cost in costs.items()}
    return state


def with_cases(plan, change):
    return replace(plan, suite=replace(plan.suite, cases=tuple(change(*one) for one in enumerate(plan.suite.cases))))


def said(sentences):
    return " ".join(map(english, sentences))


@pytest.fixture
def page_of(tmp_path):
    def made(signs, plan=None, then=bool):
        with Session.open(stored(tmp_path / "now.sqljury", signs, plan)) as session:
            then(session)
            return decision_page(session)

    return made


@pytest.mark.parametrize(
    ("signs", "costs", "sureness", "choice"),
    [
        ({"a": HALF, "b": ALL}, {"a": 0.001, "b": 1}, Sureness.CLEAR, "b"),
        ({"a": ALL, "b": NEARLY}, {"a": 1, "b": 0.1}, Sureness.CLOSE, "b"),
        ({"a": ALL, "b": NEARLY}, {"a": 1, "b": None}, Sureness.CLOSE, ""),  # unknown is not cheaper
        ({"a": ALL, "b": NEARLY}, {"a": 1, "b": 0.99}, Sureness.CLOSE, ""),
        ({"a": "++++", "b": "+---"}, {"a": 1, "b": 0.1}, Sureness.AHEAD, "a"),  # few questions are no tie
        ({"a": ALL, "b": HALF.replace("-", "△")}, {}, Sureness.PROVISIONAL, "a"),
        ({"a": ALL, "b": HALF, "c": "+" + "?" * 19}, {}, Sureness.PROVISIONAL, "a"),
        ({"a": HALF, "b": "+" + "?" * 19}, {}, Sureness.ALONE, ""),
        ({"a": ALL, "a #2": HALF}, {}, Sureness.ALONE, ""),
        ({"a": "+?", "b": "?+"}, {}, Sureness.NONE, ""),
        ({"a": "--", "b": "!!"}, {"a": 1, "b": 2}, Sureness.NONE, ""),
        ({"a": "??"}, {}, Sureness.NONE, ""),
    ],
)
def test_the_recommendation(signs, costs, sureness, choice):
    found = recommendation(Scores(priced(folded(signs), costs)))
    assert (found.sureness, found.choice) == (sureness, choice)


@pytest.mark.parametrize("seed", range(30))
def test_it_is_never_surer_than_the_paired_tests(seed):
    rivals = [random.Random(4 * seed + n).choices("+++--△?", k=14) for n in range(1 + seed % 3)]
    scores = Scores(folded({"best": "+" * 14} | {f"m{n}": signs for n, signs in enumerate(rivals)}))
    found, real = recommendation(scores), {(pair.ahead, pair.behind) for pair in pairs(scores) if pair.differs}
    assert {(found.leader, model) for model in found.behind} <= real
    assert found.sureness is not Sureness.CLEAR or len(found.behind) == len(rivals)


def test_a_lead_that_rests_on_own_golds_or_on_overrides_is_not_clear():
    plan = with_cases(plan_of("ab", 20), lambda _, case: replace(case, drafted_by="a"))
    assert recommendation(Scores(folded({"a": ALL, "b": HALF}, plan))).sureness is Sureness.PROVISIONAL
    state = folded({"a": ALL, "b": ALL})
    for position, row in enumerate(list(state.rows.values())[:10], 4):
        state.fold(position, edits.review(row, "b", False))
    assert recommendation(Scores(state))[::3] == (Sureness.PROVISIONAL, "a", ("b",))


def test_the_page_names_the_real_models_and_says_what_weakens_the_figures(page_of):
    profiles = (
        Profile("a", "vendor/big-1"),
        Profile("b", "https://me:hush@bi.example/hush?key=hush", ModelKind.HTTP),
        Profile("c", "/hush/replies.yaml", ModelKind.SCRIPTED),
    )
    plan = replace(plan_of("abc", 4), columns=tuple(Column(one.name, one) for one in profiles), part=Part(("q9",)))
    page = page_of({"a": "+++△", "b": "++-?", "c": "+---"}, plan, lambda one: priced(one.state, {"a": 0.002}))
    assert [str(one.cost) for one in page.options] == ["$2.00", "unknown", "unknown"]
    assert [dot.label for dot in page.plot.dots] == ["a"]
    models = said(one.model for one in page.options)
    assert "vendor/big-1" in models and "bi.example" in models and "hush" not in models
    assert "UTC" in [value for _, value in page.setting]
    for words in ("of c are scripted", "4 of the suite's 5", "1 answer has not been judged", "1 answer waits"):
        assert words in said(page.cautions)


def test_failures_are_counted_by_kind_and_by_plain_cause(page_of):
    def diagnose(session):
        zone = Diagnosis("secret", ("calculation",), faults=(Mistake("time zone", wrong="secret"),))
        session.state.rows["q0"].diagnoses["a"] = zone

    plan = with_cases(plan_of("a", 8), lambda n, case: replace(case, type="returns" if n < 4 else f"alone {n}"))
    found = page_of({"a": "--+!+-△+"}, plan, diagnose).failures
    assert found.kinds == [("returns", (3, 4))]
    assert {english(cause): number for cause, number in found.causes} == {
        "Wrong, and not yet diagnosed": 2,
        "Gets the period or the time zone wrong": 1,
        "Stops with an error": 1,
    }


def test_the_page_says_whose_golds_these_are(page_of):
    def edit(session):
        rows = session.state.rows
        session.record(edits.adopt(rows["q1"], "a", "SELECT 2"))
        session.record(edits.confirm_gold(rows["q2"]))

    plan = with_cases(plan_of("ab", 4), lambda n, case: replace(case, drafted_by=None if n else "writer"))
    assert list(map(english, page_of({"a": "++++", "b": "+-+-"}, plan, edit).golds)) == [
        "Written in the suite: 2",
        "Drafted by writer: 1",
        "Adopted from an answer of a: 1",
        "Marked as confirmed by a person: 1",
    ]


def test_the_last_run_is_the_latest_earlier_one_of_the_suite(page_of, tmp_path):
    plan = plan_of("a", 20)
    stored(tmp_path / "oldest.sqljury", {"a": ALL}, replace(plan, started="2023-01-01T00:00:00+00:00"))
    stored(tmp_path / "last.sqljury", {"a": HALF}, replace(plan, started="2023-02-01T00:00:00+00:00"))
    stored(tmp_path / "down.sqljury", {"a": "?" * 20}, replace(plan, started="2023-03-01T00:00:00+00:00"))
    other = replace(plan, started="2023-04-01T00:00:00+00:00", suite=replace(plan.suite, id="other"))
    stored(tmp_path / "other.sqljury", {"a": ALL}, other)
    stored(tmp_path / "later.sqljury", {"a": ALL}, replace(plan, started="2025-01-01T00:00:00+00:00"))
    (tmp_path / "broken.sqljury").write_text("not a session")
    plan = replace(plan, suite=replace(plan.suite, context=replace(plan.suite.context, notes="secret")))
    changes = said(page_of({"a": ALL}, plan).changes)
    assert "50.0% on 2023-02-01, and 100.0% now" in changes and "clearly better" in changes
    assert "the context" in changes and "secret" not in changes


def test_the_conclusion_is_an_edit_that_the_page_shows_as_text(tmp_path):
    path, out = stored(tmp_path / "run.sqljury", {"a": "+-"}), tmp_path / "page.html"
    for _ in range(2):  # the same words again are no second edit
        assert sqljury("export", path, "--page-only", "--conclusion", "<b>採用</b>\nnow", "-o", out).exit_code == 0
    assert "&lt;b&gt;採用&lt;/b&gt; now" in out.read_text(encoding="utf-8")
    assert sqljury("export", path, "--conclusion", "長" * 301, "-o", out).exit_code == 1
    run = Run(path, {}).conclude("Second thoughts")
    for has in ("Second thoughts", "採用"):
        run.export(out, page_only=True)
        assert has in out.read_text(encoding="utf-8")
        run.undo()
    run.export(out)
    assert 'class="conclusion"' not in out.read_text(encoding="utf-8")
    assert sqljury("export", path, "--page-only", "--format", "csv").exit_code == 1


def test_no_chart_is_drawn_of_a_single_question():
    def charts(state):
        return [one for _, _, blocks in evidence_sections(state) for one in blocks if isinstance(one, Bars | Plot)]

    assert not charts(folded({"a": "+", "b": "-"}))
    groups = [bars for chart in charts(folded({"a": "+-+"})) if isinstance(chart, Bars) for _, bars in chart.groups]
    assert {bar.share.of for bars in groups for bar in bars} == {2, 3}


def crowded(tmp_path, models):
    names = [f"candidate {n} + 営業部の文脈" for n in range(models)]
    plan = with_cases(plan_of(names, 40), lambda n, case: replace(case, type=f"kind {n % 5}", drafted_by=names[0]))
    signs = {name: ("+++-+!+△+?" * 5)[n % 7 :][:40] for n, name in enumerate(names)}
    stored(tmp_path / "before.sqljury", signs, replace(plan, started="2023-01-01T00:00:00+00:00"))
    session = Session.open(stored(tmp_path / "run.sqljury", signs, replace(plan, part=Part(("q99",)))))
    session.record(edits.conclude("結論です。" * 60))
    priced(session.state, {name: 0.001 * (1 + n % 4) for n, name in enumerate(names)})
    return session


def test_labels_of_dots_on_one_spot_stand_apart(tmp_path):
    with crowded(tmp_path, 20) as session:
        page = decision_page(session)
    for one, other in combinations(html.spots(page.plot, 250, 230, page.numbers), 2):
        assert abs(one.label_x - other.label_x) >= 6 or abs(one.label_y - other.label_y) >= 10


@pytest.mark.skipif(not (os.environ.get("SQLJURY_TEST_LONG") and shutil.which("chromium")), reason="long; chromium")
@pytest.mark.parametrize(("language", "paper"), [("en", "letter"), ("en", "A4"), ("ja", "letter"), ("ja", "A4")])
@pytest.mark.parametrize("models", [1, 2, 9, 20])
def test_a_crowded_page_prints_on_one_sheet(tmp_path, monkeypatch, models, language, paper):
    monkeypatch.setenv("SQLJURY_LANG", language)
    page, printed = tmp_path / "page.html", tmp_path / "page.pdf"
    with crowded(tmp_path, models) as session, page.open("w", encoding="utf-8") as out:
        html.write_page(session, out)
        out.write(f"<style>@page {{ size: {paper} }}</style>")
    quiet = ["--no-sandbox", "--disable-gpu", "--disable-background-networking", "--disable-component-update"]
    files = [f"--user-data-dir={tmp_path / 'browser'}", f"--print-to-pdf={printed}", page]
    subprocess.run(["chromium", "--headless", "--no-first-run", *quiet, *files], check=True, timeout=60)
    assert len(re.findall(rb"/Type\s*/Page\b", printed.read_bytes())) == 1
