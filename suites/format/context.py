"""A context and prompt templates, from a suite or from files of their own."""

from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import asdict, replace

from sqljury.core.domain.context import Context, DbtProject, Example, Prompt
from sqljury.core.domain.suite import Suite
from sqljury.core.errors import SqlJuryError, suggestion
from sqljury.core.files.yaml_file import Location
from sqljury.core.files.yaml_values import parse_values
from sqljury.core.messages import Words, msg
from sqljury.core.prompt.templates import DEFAULT_PROMPT, PLACEHOLDERS, placeholders_in
from sqljury.suites.format.file import ContextFile, PromptFile
from sqljury.suites.format.opened_file import OpenedFile, names_text_file
from sqljury.suites.format.semantic_model import semantic_model_from, synonyms_of


def load_context(path: Path, encoding: str | None = None) -> Context:
    return context_in(OpenedFile(path, encoding))


def with_context(suite: Suite, context: Context) -> Suite:
    """The suite with this context in place of its own. It keeps its synonyms and gains the context's."""
    synonyms = dict(suite.synonyms)
    for name, others in synonyms_of(context.semantic) if context.semantic else ():
        synonyms[name] = tuple(dict.fromkeys((*synonyms.get(name, ()), *others)))
    return replace(suite, context=context, synonyms=synonyms)


def context_in(file: OpenedFile) -> Context:
    """Reads a context, or a semantic model alone."""
    if "dbt_schema_version" in file.text[:200] and file.path.suffix == ".json":
        hint = msg("Write a context file that holds `dbt: {path}`, and name that.", path=file.path.name)
        raise SqlJuryError(msg("{path} is a dbt manifest, not a context.", path=file.path), hint)
    if is_semantic_model(parse_values(file.text, file.path)):
        return Context(semantic=semantic_model_from(file))
    return context_from(file.parse(ContextFile), file, ())


def is_semantic_model(values: object) -> bool:
    return isinstance(values, dict) and "name" in values and "tables" in values


def context_values(context: Context, semantic_model: str, dbt: str = "…") -> dict[str, object]:
    """The keys of a file that holds this context. `semantic_model` and `dbt` are the names of their files."""
    plain = Context()
    values = {name: value for name, value in asdict(context).items() if value != getattr(plain, name)}
    forms: dict[str, object] = {
        # The line end keeps a note from being taken for the name of a file.
        "notes": f"{context.notes}\n" if names_text_file(context.notes) else context.notes,
        "examples": [{"question": one.question, "sql": one.sql} for one in context.examples],
        "relationships": list(context.relationships),
        "semantic": semantic_model,
        "dbt": dbt,
    }
    return {"semantic_model" if name == "semantic" else name: forms.get(name, value) for name, value in values.items()}


def context_from(entry: ContextFile, file: OpenedFile, at: Location) -> Context:
    for name in entry.samples:
        if "." not in name:
            raise file.error(
                (*at, "samples", name),
                msg("{name} names no table.", name=repr(name)),
                msg("Write `table.{name}`.", name=name),
            )
    semantic = file.open(entry.semantic_model, (*at, "semantic_model")) if entry.semantic_model else None
    notes = [
        file.open(note, (*at, "notes", position)).text.strip() if names_text_file(note) else note
        for position, note in enumerate(entry.notes)
    ]
    return Context(
        notes="\n".join(notes),
        examples=tuple(Example(example.question, example.sql) for example in entry.examples),
        keys=entry.keys,
        comments=entry.comments,
        relationships=tuple(entry.relationships),
        descriptions={name: text for name, text in entry.descriptions.items() if text},
        samples={name: tuple(values) for name, values in entry.samples.items()},
        semantic=semantic_model_from(semantic) if semantic else None,
        dbt=_dbt_project(entry.dbt, file, (*at, "dbt")) if entry.dbt else None,
        descriptions_by_database=entry.descriptions_by_database,
        learnt_from=tuple(entry.learnt_from),
        tables=tuple(entry.tables),
        exclude_tables=tuple(entry.exclude_tables),
    )


def _dbt_project(name: str, file: OpenedFile, at: Location) -> DbtProject:
    """It may lie anywhere, as a database may, since only what it says of the database's own tables is sent."""
    from sqljury.suites.format.dbt import load_dbt

    try:
        return load_dbt(file.folder / name.replace("\\", "/"))
    except SqlJuryError as error:
        raise file.error(at, error.words, error.hint_words) from None


_NO_QUESTION = msg("the prompt never states the question.")
_NO_QUESTION_HINT = msg("Add {question} to it.", question="{question}")


def load_prompt(path: Path, encoding: str | None = None) -> Prompt:
    """YAML or JSON with `system` and `user`. Any other file is the whole prompt, as one user message."""
    file = OpenedFile(path, encoding)
    if path.suffix.lower() in (".yaml", ".yml", ".json"):
        return prompt_from(file.parse(PromptFile), file, ())
    template = _template_in(file)
    if "question" not in placeholders_in(template):
        raise SqlJuryError(msg("{path}: {no_question}", path=path, no_question=_NO_QUESTION), _NO_QUESTION_HINT)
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
        raise SqlJuryError(msg("{path}, line {line}: {cause}", path=file.path, line=line, cause=cause), hint)
    return file.text.strip()


def _faults(template: str) -> Iterator[tuple[int, Words, Words]]:
    for number, line in enumerate(template.split("\n"), 1):
        for name in placeholders_in(line):
            if name not in PLACEHOLDERS:
                cause = msg("{name} is not a placeholder, and a template only fills in text.", name=repr(name))
                yield number, cause, suggestion(name, PLACEHOLDERS)
