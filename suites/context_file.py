"""A context from a suite or from a file of its own."""

from pathlib import Path

from msgspec.structs import replace

from sqljury.core.domain.context import Context, Example
from sqljury.core.domain.suite import Suite
from sqljury.core.yaml_file import Location
from sqljury.core.yaml_values import parse_values
from sqljury.suites.file import ContextFile
from sqljury.suites.opened_file import OpenedFile, names_text_file
from sqljury.suites.semantic_model import semantic_model_from, synonyms_of


def load_context(path: Path, encoding: str | None = None) -> Context:
    return context_in(OpenedFile(path, encoding))


def with_context(suite: Suite, context: Context) -> Suite:
    """The suite with this context in place of its own. It keeps its synonyms and gains the context's."""
    synonyms = dict(suite.synonyms)
    for name, others in synonyms_of(context.semantic) if context.semantic else ():
        synonyms[name] = tuple(dict.fromkeys((*synonyms.get(name, ()), *others)))
    return replace(suite, context=context, synonyms=synonyms)


def context_in(file: OpenedFile) -> Context:
    """A semantic model alone is a context too."""
    values = parse_values(file.text, file.path)
    if isinstance(values, dict) and {"name", "tables"} <= values.keys():
        return Context(semantic=semantic_model_from(file))
    return context_from(file.parse(ContextFile), file, ())


def context_from(entry: ContextFile, file: OpenedFile, at: Location) -> Context:
    for name in entry.samples:
        if "." not in name:
            raise file.error((*at, "samples", name), f"{name!r} names no table.", f"Write `table.{name}`.")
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
    )
