import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import click
import pytest
from click.shell_completion import ShellComplete

from sqljury.tui.cli import main

ROOT = Path(__file__).parent.parent
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
REFERENCE = ROOT / "docs" / "reference"


def prose(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text(encoding="utf-8"))


def links(page):
    """The file and the anchor of each link within the repository."""
    found = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page))
    return [((page.parent / target).resolve() if target else page, anchor) for target, anchor in found]


def anchors(page):
    """The anchors that GitHub gives to a page's headings."""
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_the_generated_references_are_in_step_with_the_code(tmp_path):
    (tmp_path / "reference").mkdir()
    # A new process, since click caches a command's help option as the first test to call it left it.
    subprocess.run([sys.executable, shutil.copy(ROOT / "docs" / "generate.py", tmp_path)], check=True)
    for name in ("cli.md", "keys.md"):
        made, kept = ((folder / name).read_text(encoding="utf-8") for folder in (tmp_path / "reference", REFERENCE))
        assert kept == made, "run docs/generate.py"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere_and_commands_take_the_options_shown(page):
    text = page.read_text(encoding="utf-8")
    for target, anchor in links(page):
        assert target.exists(), target
        assert not anchor or anchor in anchors(target), f"{target.name}#{anchor}"
    blocks = "".join(re.findall(r"```sh\n(.*?)```", text, re.DOTALL)).replace("\\\n", " ")
    for line in re.findall(r"^(?:uv run )?sqljury (\w[^\n]*)", blocks, re.MULTILINE):
        words, command = shlex.split(line, comments=True), main
        while isinstance(command, click.Group):
            command = command.get_command(click.Context(command), words.pop(0))
        assert command, line
        known = {name for parameter in command.params for name in (*parameter.opts, *parameter.secondary_opts)}
        assert {word for word in words if re.fullmatch(r"--?[a-z-]+", word)} <= known, line


@pytest.mark.parametrize(
    ("index", "folder"), [(ROOT / "README.md", ROOT / "docs"), (REFERENCE / "README.md", REFERENCE)]
)
def test_the_readme_lists_the_manual_and_the_index_lists_the_reference(index, folder):
    listed = {index, *(target for target, _ in links(index))}
    assert [page.name for page in folder.glob("*.md") if page not in listed] == []


@pytest.mark.parametrize(
    ("typed", "start", "expected"),
    [
        ([], "res", ["rescore", "resume"]),
        (["run", "x", "--metric"], "b", ["bird_ex"]),
        (["open"], "sh", ["shop-1"]),
        (["run"], "thel", ["thelook"]),
        (["check"], "thel", ["thelook"]),
        # What was typed is handed back, for the shell to complete as a file.
        (["init"], "sh", ["sh"]),
        (["judge"], "go", ["go"]),
        (["judge", "gold.sql"], "an", ["an"]),
        (["import", "sheet", "--database"], "sh", ["sh"]),
        (["import", "sheet", "--databases"], "sh", ["sh"]),
        (["import", "bird", "--databases"], "sh", ["sh"]),
        (["import", "semantic-model", "--database"], "sh", ["sh"]),
    ],
)
def test_shell_completion(home, typed, start, expected):
    (home / "sessions").mkdir(parents=True)
    (home / "sessions" / "shop-1.sqljury").touch()
    assert [item.value for item in ShellComplete(main, {}, "sqljury", "").get_completions(typed, start)] == expected
