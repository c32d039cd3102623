"""Prompt templates from a suite or from a file of their own."""

from collections.abc import Iterator
from pathlib import Path

from sqljury.core.domain.context import Prompt
from sqljury.core.errors import SqlJuryError
from sqljury.core.prompt.templates import DEFAULT_PROMPT, PLACEHOLDERS, placeholders_in
from sqljury.core.suggestion import suggestion
from sqljury.core.yaml_file import Location
from sqljury.suites.file import PromptFile
from sqljury.suites.opened_file import OpenedFile, names_text_file

_NO_QUESTION = "the prompt never states the question."
_NO_QUESTION_HINT = "Add {question} to it."


def load_prompt(path: Path, encoding: str | None = None) -> Prompt:
    """YAML or JSON with `system` and `user`. Any other file is the whole prompt, as one user message."""
    file = OpenedFile(path, encoding)
    if path.suffix.lower() in (".yaml", ".yml", ".json"):
        return prompt_from(file.parse(PromptFile), file, ())
    template = _template_in(file)
    if "question" not in placeholders_in(template):
        raise SqlJuryError(f"{path}: {_NO_QUESTION}", _NO_QUESTION_HINT)
    return Prompt(system="", user=template)


def prompt_from(entry: PromptFile, file: OpenedFile, at: Location) -> Prompt:
    system = DEFAULT_PROMPT.system if entry.system is None else _template(entry.system, file, (*at, "system"))
    user = DEFAULT_PROMPT.user if entry.user is None else _template(entry.user, file, (*at, "user"))
    if "question" not in placeholders_in(f"{system}\n{user}"):
        raise file.error((*at, "user"), _NO_QUESTION, _NO_QUESTION_HINT)
    return Prompt(system, user)


def _template(value: str, file: OpenedFile, at: Location) -> str:
    if names_text_file(value):
        return _template_in(file.open(value, at))
    for _, cause, hint in _faults(value):
        raise file.error(at, cause, hint)
    return value


def _template_in(file: OpenedFile) -> str:
    for line, cause, hint in _faults(file.text):
        raise SqlJuryError(f"{file.path}, line {line}: {cause}", hint)
    return file.text.strip()


def _faults(template: str) -> Iterator[tuple[int, str, str]]:
    for number, line in enumerate(template.split("\n"), 1):
        for name in placeholders_in(line):
            if name not in PLACEHOLDERS:
                cause = f"{name!r} is not a placeholder, and a template only fills in text."
                yield number, cause, suggestion(name, PLACEHOLDERS)
