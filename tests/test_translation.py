"""Every template can be translated, and a session made in English is exported in another language."""

import ast
import asyncio
import json
import os
import re
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from string import ascii_letters

import pytest
from babel.messages.mofile import read_mo, write_mo
from babel.messages.pofile import read_po
from click.testing import CliRunner
from jinja2 import Environment, nodes
from rich.cells import cell_len

from sqljury.core import messages
from sqljury.core.domain.events import Answered, Judged
from sqljury.core.domain.names import RULE_NAMES
from sqljury.core.errors import SqlJuryError
from sqljury.sessions.run.diagnosing import diagnose, undiagnosed
from sqljury.sessions.run.resume import reopen
from sqljury.sessions.store import Store
from sqljury.tui.cli import main

ROOT = Path(__file__).parent.parent
FOLDERS = ("core", "sessions", "suites", "tui")
PLACEHOLDER = re.compile(r"\{(\w+)\}")
WORD = r"[A-Za-z_][A-Za-z0-9_]*"
WIDE_LETTERS = {ord(letter): ord(letter) + 0xFEE0 for letter in ascii_letters}


def calls():
    """The place, the template nodes and the names of the arguments of each call that makes a sentence."""
    for path in (path for folder in FOLDERS for path in (ROOT / folder).rglob("*.py")):
        source = path.read_text(encoding="utf-8")
        for node in ast.walk(ast.parse(source)) if "messages" in source else ():
            if isinstance(node, ast.Call) and (name := getattr(node.func, "id", "")) in ("msg", "tr", "plural"):
                templates, given = (node.args[1:], {"count"}) if name == "plural" else (node.args, set())
                yield f"{path}:{node.lineno}", templates, given | {keyword.arg for keyword in node.keywords}
    for path in (path for folder in FOLDERS for path in (ROOT / folder).rglob("*.html")):
        for call in Environment().parse(path.read_text(encoding="utf-8")).find_all(nodes.Call):
            if (name := getattr(call.node, "name", "")) in ("tr", "plural"):
                templates, given = (call.args[1:], {"count"}) if name == "plural" else (call.args, set())
                literals = [ast.Constant(one.value) if isinstance(one, nodes.Const) else one for one in templates]
                yield f"{path}:{call.lineno}", literals, given | {keyword.key for keyword in call.kwargs}


@pytest.fixture(scope="module")
def catalogue(tmp_path_factory):
    path = tmp_path_factory.mktemp("catalogue") / "sqljury.pot"
    command = ["-m", "babel.messages.frontend", "extract", "-F", "pyproject.toml", "-o", path, *FOLDERS]
    subprocess.run([sys.executable, *command], cwd=ROOT, check=True, capture_output=True)
    with path.open("rb") as file:
        return read_po(file, locale="en")


def test_each_template_is_a_literal_that_babel_finds_and_has_its_arguments(catalogue):
    found = list(calls())
    assert len(found) > 100
    for place, literals, given in found:
        assert all(isinstance(node, ast.Constant) for node in literals), f"{place}: not a literal"
        templates = [node.value for node in literals]
        assert templates[0] in catalogue, f"{place}: Babel does not find it"
        wanted = {name.lower() for template in templates for name in PLACEHOLDER.findall(template)}
        assert wanted <= given or None in given, f"{place}: lacks an argument"


@pytest.fixture
def in_wide_letters(catalogue, tmp_path, monkeypatch):
    """Switches to a language that is English in full-width letters, so that English left over stands out."""

    def widened(template):
        return re.sub(r"(\{\w+\})|[^{]+", lambda part: part[1] or part[0].translate(WIDE_LETTERS), template)

    def switch():
        for entry in filter(lambda entry: entry.id, catalogue):
            entry.string = tuple(map(widened, entry.id)) if entry.pluralizable else widened(entry.id)
        path = tmp_path / "xx" / "LC_MESSAGES" / "sqljury.mo"
        path.parent.mkdir(parents=True)
        with path.open("wb") as file:
            write_mo(file, catalogue)
        monkeypatch.setattr(messages, "CATALOGUES", tmp_path)
        monkeypatch.setenv("SQLJURY_LANG", "xx")

    return switch


def sqljury(*arguments):
    done = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == 0, done.output


def exported(session):
    sqljury("export", session, "--format", "jsonl", "-o", path := session.with_suffix(".jsonl"))
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def sentences(line):
    found = [line["reason"], *line["refusals"], *line["flags"], *line["metric_notes"], line["diagnosis"]]
    found += line["repair"]["edits"] if line["repair"] else []
    return list(filter(None, [*found, line["witness"] and line["witness"]["sentence"]]))


def outside_text(session):
    """What a sentence may quote as it is: the errors of engines and endpoints, and the names of tables and tools."""
    with closing(Store.open(session)) as store:
        started, *events = (entry.event for entry in store.entries())
    rulings = [ruling for event in events if isinstance(event, Judged) for ruling in event.rulings]
    answers = [answer for event in events if isinstance(event, Answered) for answer in event.answers.values()]
    turns = [turn for case in started.plan.suite.cases for turn in case.conversation]
    errors = [verdict.failure.first_line for one in rulings for verdict in one.verdicts.values() if verdict.failure]
    faults = [answer.attempt.reply.fault if answer.attempt else answer.fault for answer in answers]
    errors += [fault.message for fault in faults if fault]
    names = [table.name for database in started.plan.databases.values() for table in database.schema.tables]
    names += [name for turn in turns for name in (*turn.documents, *(need.tool(False) for need in turn.tools or ()))]
    return sorted({text for text in errors + names if isinstance(text, str)}, key=len, reverse=True)


def english_in(sentence, line, outside):
    """Its words in plain letters, other than outside text, quoted values, SQL and names."""
    known = json.dumps([line["gold"], line["sql"], line.get("turns"), line["metrics"], RULE_NAMES]).lower()
    quoted = "|".join([*map(re.escape, outside), "'[^']*'"])
    words = re.findall(WORD, re.sub(rf"(?<!\w)({quoted})(?!\w)", " ", sentence))
    return {word for word in words if not word.isupper() and "_" not in word} - set(re.findall(WORD, known))


async def diagnose_some(session):
    """Diagnoses the failures of every tenth question or, in the long tests, every answer."""
    is_long = bool(os.environ.get("SQLJURY_TEST_LONG"))
    with closing(reopen(str(session))) as runner:
        state = runner.session.state
        for row in list(state.rows.values())[:: 1 if is_long else 10]:
            for model in state.models:
                if undiagnosed(state, row, model, lucky=is_long):
                    await diagnose(runner, row, model, runner.pool)


@pytest.mark.parametrize("kind", ["sql", "smoke", "agent"])
def test_a_session_made_in_english_is_exported_in_another_language(kind, in_wide_letters, tmp_path):
    session = tmp_path / "demo.sqljury"
    sqljury("demo", kind, "--headless", "--language", "en", "--session", session)
    if kind == "sql":
        asyncio.run(diagnose_some(session))
    in_wide_letters()

    lines, outside = exported(session), outside_text(session)

    found = {sentence: line for line in lines for sentence in sentences(line) if sentence not in outside}
    assert len(found) > 5
    assert kind != "sql" or any(line["repair"] for line in lines)
    assert [sentence for sentence in found if sentence.isascii()] == []
    assert [(words, text) for text, line in found.items() if (words := english_in(text, line, outside))] == []


TRANSLATED_ERRORS = ("core", "suites", "sessions", "tui")
ENGLISH = re.compile(r"[A-Za-z]{2,} [a-z]{2,}|^[A-Z][a-z]{2,}[ .:]")


def literals_in(node, scope, seen=()):
    """The text of a string or an f-string, also where a variable, `+` or a condition leads to it."""
    match node:
        case ast.Constant(str(text)):
            yield text
        case ast.JoinedStr(parts):
            yield "".join(part.value if isinstance(part, ast.Constant) else "0" for part in parts)
        case ast.BinOp(one, _, other) | ast.IfExp(_, one, other) | ast.BoolOp(_, [one, other]):
            yield from (*literals_in(one, scope, seen), *literals_in(other, scope, seen))
        case ast.Name(name) if name not in seen:
            for other in ast.walk(scope):
                if isinstance(other, ast.Assign) and getattr(other.targets[0], "id", "") == name:
                    yield from literals_in(other.value, scope, (*seen, name))


def untranslated_errors(source):
    """The English literals that are given to SqlJuryError, to a subclass, or to a file's `error` method."""
    tree, family = ast.parse(source), [SqlJuryError]
    for kind in family:
        family += kind.__subclasses__()
    makers = {"error", "error_at", *(kind.__name__ for kind in family)}
    for call in (node for node in ast.walk(tree) if isinstance(node, ast.Call)):
        if getattr(call.func, "id", getattr(call.func, "attr", "")) in makers:
            for argument in (*call.args, *(keyword.value for keyword in call.keywords)):
                yield from filter(ENGLISH.search, literals_in(argument, tree))


def test_no_error_is_given_english_that_is_not_a_template():
    bad = 'hint = "Mend it."\nraise BadValueError(f"{path} is empty.", hint) from SqlJuryError(msg("All is well."))'
    assert list(untranslated_errors(bad)) == ["0 is empty.", "Mend it."]
    sources = {path: path.read_text("utf-8") for folder in TRANSLATED_ERRORS for path in (ROOT / folder).rglob("*.py")}
    raising = {path: source for path, source in sources.items() if "errors import" in source or ".error(" in source}
    assert [(path.name, text) for path, source in raising.items() for text in untranslated_errors(source)] == []


def japanese(domain, suffix):
    with (ROOT / "core" / "locale" / "ja" / "LC_MESSAGES" / f"{domain}.{suffix}").open("rb") as file:
        entries = read_po(file) if suffix == "po" else read_mo(file)
    return {forms(entry.id)[0]: forms(entry.string)[0] for entry in entries if entry.id and not entry.fuzzy}


def forms(text):
    return [text] if isinstance(text, str) else text


def placeholders(*templates):
    return {name.lower() for template in templates for name in PLACEHOLDER.findall(template)} - {"count"}


def test_every_template_has_japanese_with_the_same_placeholders(catalogue):
    written, templates = japanese("sqljury", "po"), [forms(entry.id) for entry in catalogue if entry.id]
    assert [one for one, *_ in templates if not written.get(one)] == [], "see docs/translating.md"
    assert [each for each in templates if placeholders(*each) != placeholders(written[each[0]])] == []
    assert len(written) == len(templates), "the catalogue has entries that nothing uses"


@pytest.mark.parametrize("domain", ["sqljury", "click"])
def test_the_compiled_catalogue_is_the_written_one(domain):
    assert japanese(domain, "mo") == japanese(domain, "po"), "run pybabel compile"


def test_help_and_usage_errors_follow_the_locale_and_fit_the_terminal():
    environment = {name: value for name, value in os.environ.items() if "LANG" not in name and "LC_" not in name}
    program = "from sqljury.tui.cli import main; main(['run', '--help'], standalone_mode=False); main(['run', '--no'])"
    environment |= {"LANG": "ja_JP.UTF-8", "COLUMNS": "80"}
    done = subprocess.run([sys.executable, "-c", program], env=environment, capture_output=True, encoding="utf-8")
    assert done.stdout.startswith("使い方") and "評価セット" in done.stdout and "エラー" in done.stderr
    assert max(map(cell_len, done.stdout.splitlines())) <= 80
