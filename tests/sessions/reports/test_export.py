import csv
import io
import json
from html.parser import HTMLParser

import pytest
from markdown_it import MarkdownIt
from msgspec.structs import replace

from made_runs import folded, judged, plan_of, sqljury
from sqljury.core.domain.model import Column, ModelKind, Profile
from sqljury.sessions.reports import html as html_report
from sqljury.sessions.reports import jsonl
from sqljury.sessions.reports.lines import lines
from sqljury.sessions.run import edits
from sqljury.sessions.run.diagnosing import diagnose_all
from sqljury.sessions.session import Session

FORMATS = ["jsonl", "csv", "md", "html"]
NASTY = "=SUM(A1) a[/x]b <script>alert(1)</script> \x1b[31m | ``` *x* ![i](http://x.invalid) 売上"
SHOWN = NASTY.replace("\x1b", "␛")
MODEL = "=cmd <img src=x> *m*"
DATA = f"""
CREATE TABLE people (id INTEGER PRIMARY KEY, name TEXT, pay DOUBLE, remark TEXT);
INSERT INTO people VALUES (1, 'Hush1', 73519.246, '{NASTY}'), (2, 'Hush2', 86421.357, NULL), (3, 'Hush3', 91.5, '');
"""
SECRETS = ["Hush", "73519", "86421", "73,519", "86,421"]
# Each kind of sentence that quotes a cell: a reason, a rule's example, an engine's error and a witness.
PAIRS = [
    ("SELECT name, remark FROM people", f"SELECT name, remark FROM people WHERE id > 1 /*\n```\n{NASTY} */"),
    ("SELECT pay FROM people", "SELECT ROUND(pay, 1) AS pay FROM people"),
    ("SELECT id FROM people", "SELECT CAST(name AS INTEGER) FROM people"),
    ("SELECT name FROM people WHERE id < 3", "SELECT name FROM people WHERE pay > 100"),
    ("SELECT CAST(name AS DATE) FROM people", "SELECT 1"),
]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    async def review(runner):
        await diagnose_all(runner, runner.pool, lucky=True, progress=lambda *_: None)
        rows = runner.session.state.rows
        runner.session.record(edits.review(rows["q0"], MODEL, True, NASTY))
        runner.session.record(edits.review(rows["q1"], MODEL, None, "Hush1 earns that"))

    folder = tmp_path_factory.mktemp("reports")
    (folder / "people.sql").write_text(DATA, encoding="utf-8")
    cases = [{"id": f"q{n}", "question": NASTY, "gold": gold, "tags": [NASTY]} for n, (gold, _) in enumerate(PAIRS)]
    answers = {MODEL: [answer for _, answer in PAIRS], "other": [gold for gold, _ in PAIRS]}
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SQLJURY_HOME", str(folder / "home"))
        return judged(folder, folder / "people.sql", cases, answers, review)


@pytest.fixture
def export(run, tmp_path):
    def exported(form, *options, session=run):
        done = sqljury("export", session, "--format", form, "-o", tmp_path / "out", *options)
        assert done.exit_code == 0, done.output
        return (tmp_path / "out").read_bytes().decode()

    return exported


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.links, self.texts = set(), [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("href", "src")]

    def handle_data(self, data):
        self.texts.append(data.strip())


def test_the_run_quotes_cells_in_every_kind_of_sentence(export):
    found = [line for line in map(json.loads, export("jsonl").splitlines()) if line["model"] == MODEL]
    assert [line["outcome"] for line in found] == ["wrong_result", "pass", "sql_error", "pass", "gold_error"]
    assert all("Hush" in found[n]["reason"] for n in (0, 2, 4))
    assert found[3]["refuted"] and "INSERT" in found[3]["witness"]["sql"]
    assert found[0]["question"] == NASTY


@pytest.mark.parametrize("form", FORMATS)
def test_no_rows_leaks_no_cell(export, form):
    whole, bare = export(form), export(form, "--no-rows")
    assert "Hush" in whole and "\x1b" not in whole
    assert [secret for secret in [*SECRETS, "INSERT"] if secret in bare] == []
    assert "rounding" in bare
    if form in ("md", "html"):
        assert "holds result rows" in whole and "without result rows" in bare


def test_csv_is_safe_for_excel(export):
    text = export("csv")
    assert text.startswith("\ufeff") and text.endswith("\r\n")
    rows = list(csv.DictReader(io.StringIO(text[1:], newline="")))
    assert len(rows) == 10
    assert (rows[0]["question"], rows[0]["note"], rows[0]["model"]) == (f"'{SHOWN}", f"'{SHOWN}", f"'{MODEL}")
    assert not [cell for row in rows for cell in row.values() if cell.lstrip().startswith(tuple("=+-@"))]


def test_markdown_renders_text_as_text(export):
    page = Page(MarkdownIt("commonmark").enable("table").render(export("md")))
    assert not page.tags & {"script", "img", "a", "em"}
    assert {f"q0 · {SHOWN}", f"Note: {SHOWN}", MODEL, PAIRS[0][1].replace("\x1b", "␛")} <= set(page.texts)


def test_html_is_self_contained_and_keeps_text_as_text(export):
    html = export("html")
    page = Page(html)
    assert not page.tags & {"script", "img", "link", "iframe"} and "svg" in page.tags
    assert all(link.startswith("#") for link in page.links) and "default-src 'none'" in html
    assert {SHOWN, f"Note: {SHOWN}", MODEL, "Hush1", "73,519.25", "no such row", "NULL"} <= set(page.texts)


def test_html_says_what_it_had_no_room_for(export, monkeypatch):
    for name, most in (("MOST_ANSWERS", 8), ("MOST_DIFFS", 1), ("MOST_CELLS", 0)):
        monkeypatch.setattr(html_report, name, most)
    html = export("html")
    assert html.count("<details") == 4 and html.count('<table class="diff">') == 1
    assert "4 of 5 questions" in html and "too large for this report" in html


@pytest.mark.parametrize("kind", ["sql", "agent"])
def test_scripted_and_transpiled_runs_say_so(export, tmp_path, kind):
    plan = plan_of(["a"], 2, kind)
    database = plan.databases["db"]
    databases = {"db": replace(database, source=replace(database.source, transpile_from="bigquery"))}
    plan = replace(plan, columns=(Column("a", Profile("a", "m", ModelKind.SCRIPTED)),), databases=databases)
    with Session.create(tmp_path / "waiting.sqljury", plan) as session:
        for form in ("md", "html"):
            assert "scripted answers · transpiled from bigquery" in export(form, session=session.path)
        assert 'True,"bigquery"' in export("csv", session=session.path)
        session.state, out = folded({"a": "+-"}, plan), io.StringIO()
        jsonl.write(session, out, True)
    assert out.getvalue().count('"scripted":true,"transpiled_from":"bigquery"') == 2


def test_no_rows_leaves_out_what_an_agent_wrote_after_seeing_rows():
    state = folded({"a": "+"}, plan_of(["a"], 1, "agent"))
    assert [line["sql"] for rows in (True, False) for line in lines(state, rows)] == ["SELECT 1", None]


def test_a_failed_export_leaves_the_old_file(run, tmp_path, monkeypatch):
    def interrupted(session, out, rows):
        out.write("half")
        raise KeyboardInterrupt

    sqljury("export", run, "-o", old := tmp_path / "report.jsonl")
    before = old.read_bytes()
    monkeypatch.setattr(jsonl, "write", interrupted)
    assert sqljury("export", run, "-o", old).exit_code == 1
    assert old.read_bytes() == before and not list(tmp_path.glob(".*"))
    assert "is the session itself" in sqljury("export", run, "--format", "jsonl", "-o", run).output


def test_an_export_never_replaces_a_session(run, tmp_path):
    (other := tmp_path / "other").write_bytes(run.read_bytes())
    assert "is not an earlier export" in sqljury("export", run, "--format", "csv", "-o", other).output
    assert other.read_bytes() == run.read_bytes()
    for _ in range(2):
        assert sqljury("export", run, "-o", tmp_path / "report.html").exit_code == 0
    assert (tmp_path / "report.html").read_text(encoding="utf-8").lower().startswith("<!doctype html")


@pytest.mark.parametrize(
    ("name", "form"),
    [("a", "jsonl"), ("a.json", "jsonl"), ("a.ndjson", "jsonl"), ("a.HTM", "html"), ("a.markdown", "md")],
)
def test_the_name_decides_the_format(run, export, tmp_path, name, form):
    assert sqljury("export", run, "-o", tmp_path / name).exit_code == 0
    assert (tmp_path / name).read_bytes().decode() == export(form)


@pytest.mark.parametrize(("name", "hint"), [("a.xlsx", ".csv, which Excel opens"), ("a.yaml", "--format")])
def test_a_name_of_no_format_is_refused(run, tmp_path, name, hint):
    done = sqljury("export", run, "-o", tmp_path / name)
    assert done.exit_code == 1 and hint in done.output and not (tmp_path / name).exists()
    assert sqljury("export", run, "--format", "md", "-o", tmp_path / name).exit_code == 0


@pytest.mark.parametrize(
    "text",
    [
        "id: other\ncases: []\n",
        '\ufeff"case","sql"\r\n"q0","SELECT 1"\r\n',
        '{"case":"q0","model":"m","sql":"SELECT 1"}\n',
        "# Notes\n\n> Mine\n",
        "<!doctype html>\n<p>Mine</p>\n",
    ],
)
def test_a_file_that_is_no_export_is_left(run, tmp_path, text):
    (mine := tmp_path / "予測.csv").write_bytes(text.encode())
    done = sqljury("export", run, "-o", mine)
    assert done.exit_code == 1 and "is not an earlier export" in done.output
    assert mine.read_bytes() == text.encode()


def test_an_empty_file_and_an_export_of_any_format_are_replaced(export, tmp_path):
    (tmp_path / "out").touch()
    for form in FORMATS:
        assert export(form, "--no-rows") != export(form)


def test_an_export_never_becomes_a_table(tmp_path, monkeypatch):
    (data := tmp_path / "data").mkdir()
    (data / "t.csv").write_text("n\n1\n")
    session = judged(tmp_path, data, [{"id": "a", "question": "q", "gold": "FROM t"}], {"m": ["FROM t"]})
    monkeypatch.chdir(data)
    for name in ("new.csv", "../data/new.TSV"):
        assert "would be read as a table" in sqljury("export", session, "--format", "csv", "-o", name).output
    assert [file.name for file in data.iterdir()] == ["t.csv"]
    for _ in range(2):
        assert sqljury("export", session, "-o", "report.md").exit_code == 0


@pytest.mark.parametrize("form", ["md", "html"])
def test_the_decision_page_holds_no_cell_no_question_and_no_sql(export, form):
    page, whole = export(form, "--page-only"), export(form)
    assert [secret for secret in [*SECRETS, "SELECT", "INSERT", "people", "alert"] if secret in page] == []
    assert "other" in page and "Hush" in whole
    body = page[page.index("## ") :] if form == "md" else page[page.index("<article") : page.index("</article>")]
    assert whole.index("holds result rows") < whole.index(body) < whole.index("Hush")
