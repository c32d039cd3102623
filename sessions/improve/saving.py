"""Writes a context with its lessons to a file, and makes a suite use that file."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from sqljury.core.domain.context import Context, DbtProject, SemanticModel
from sqljury.core.domain.events import Plan
from sqljury.core.domain.suite import Suite
from sqljury.core.errors import SqlJuryError
from sqljury.core.files.text import read_as_saved, read_text, write_text
from sqljury.core.files.yaml_file import parse_model
from sqljury.core.files.yaml_values import is_json, parse_values
from sqljury.core.messages import msg
from sqljury.sessions.catalog import unused_path
from sqljury.sessions.run.variants import spellings_of
from sqljury.suites.editing.suite_text import yaml_text
from sqljury.suites.editing.write_back import unified_diff
from sqljury.suites.editing.yaml_edits import YamlEdits
from sqljury.suites.format.context import context_from, context_values, is_semantic_model, load_context
from sqljury.suites.format.file import ContextFile, SuiteFile
from sqljury.suites.format.load import builtin_suites
from sqljury.suites.format.opened_file import OpenedFile, names_text_file
from sqljury.suites.importers.output import relative_location


class FileChange(NamedTuple):
    path: Path
    before: str | None  # None for a new file
    after: str
    encoding: str = "utf-8"
    source: Path | None = None  # the file that it is a copy of

    @property
    def diff(self) -> str:
        return unified_diff(self.before or "", self.after, self.path, self.path)


def write(changes: Sequence[FileChange]) -> None:
    """Writes nothing if a file has changed since the changes were planned."""
    for change in changes:
        if (read_as_saved(change.path, change.encoding)[0] if change.path.exists() else None) != change.before:
            cause = msg("{path} has changed since this diff was made.", path=change.path)
            raise SqlJuryError(cause, msg("Nothing was written. Ask for the diff again."))
    for change in changes:
        if change.after != change.before:
            write_text(change.path, change.after, change.encoding)


def save(plan: Plan, old: Context, new: Context, target: Path, *, overwrite: bool) -> None:
    """Writes the context with nobody to show a diff to, so a file that exists is changed only with `overwrite`."""
    check_target(target, overwrite=overwrite)
    write(context_changes(plan, old, new, target))


def check_target(target: Path, *, overwrite: bool) -> None:
    if os.path.lexists(target) and not overwrite:
        hint = msg("Choose another name, or replace it with --force (in Python, overwrite=True).")
        raise SqlJuryError(msg("{path} exists already.", path=target), hint)


def context_diff(old: Context, new: Context) -> str:
    """What the lessons add to the context, whatever file holds it."""
    before, after = (yaml_text(values) if (values := context_values(one, "…")) else "" for one in (old, new))
    return unified_diff(before, after, Path(), Path()).split("\n", 3)[-1].removeprefix("-\n")


def usual_target(plan: Plan, context: Context) -> Path:
    """The user's own file of this context, or else a new one beside the suite."""
    suite = Path(plan.suite.path)
    if not plan.suite.builtin or plan.context_files:
        own, now = _as_it_is_now(plan, context)
        for path in filter(None, (own, *_context_files(plan))):
            if _holds(path, now, plan) and not _is_semantic_model(path, plan):
                return path
    return unused_path(suite.parent if not plan.suite.builtin and suite.is_file() else Path.cwd(), "context", ".yaml")


def context_changes(plan: Plan, old: Context, new: Context, target: Path) -> list[FileChange]:
    """The files to write so that `target` holds the context as it is now, with the lessons that `new` adds to `old`.

    The context's own file comes last.
    """
    before, encoding = read_as_saved(target, plan.suite.encoding) if target.exists() else (None, "utf-8")
    if before is not None and before.strip():
        _require_context(before, target)
    own, now = _as_it_is_now(plan, old, target)
    is_changed, old, new = now != old, now, _with_lessons(now, old, new)
    # Its own text keeps its comments and the files that it names, which must stay within reach.
    for source in filter(None, (target, own, *_context_files(plan))):
        is_alike = source.resolve().parent == target.resolve().parent and is_json(source) == is_json(target)
        is_usable = is_alike and _holds(source, old, plan) and not _is_semantic_model(source, plan)
        if is_usable and (text := _edited(read_as_saved(source, plan.suite.encoding)[0], source, old, new)):
            return [FileChange(target, before, text if source == target else text.removeprefix("\ufeff"), encoding)]
    # Writing one of the run's own files anew would lose what the user has put in it.
    if before and target.resolve() in {path.resolve() for path in _context_files(plan)}:
        hint = msg("Nothing was written. Save under another name.")
        if is_changed or not _holds(target, old, plan):
            cause = msg(
                "{path} has changed since the run or holds another context, and cannot take the lessons.", path=target
            )
            raise SqlJuryError(cause, hint)
        if "#" in before:
            raise SqlJuryError(msg("{path} cannot take the lessons and keep its comments.", path=target), hint)
    if is_json(target):
        raise SqlJuryError(msg("A new context is written as YAML."), msg("Give it a name that ends in .yaml."))
    name, copies = _semantic_file(plan, old.semantic, target) if old.semantic else ("", [])
    values = context_values(new, name, _dbt_path(plan, old.dbt, target) if old.dbt else "")
    return [*copies, FileChange(target, before, yaml_text(values), encoding)]


def is_used_by_suite(plan: Plan, target: Path) -> bool:
    folder, entry = _suite_entry(plan)
    return isinstance(entry, str) and (folder / entry.replace("\\", "/")).resolve() == target.resolve()


def suite_change(suite: Suite, target: Path) -> FileChange:
    """The edit that makes the suite use this context's file. It raises the version, since the context is a new one."""
    path = Path(suite.path)
    if suite.builtin:
        raise SqlJuryError(msg("A built-in suite cannot be changed."))
    if not target.resolve().is_relative_to(folder := path.resolve().parent):
        raise SqlJuryError(msg("A suite can use only a context within its own folder, {folder}.", folder=folder))
    before, encoding = read_as_saved(path, suite.encoding)
    text, name = before.removeprefix("\ufeff"), target.resolve().relative_to(folder).as_posix()
    old = parse_model(text, path, SuiteFile)
    edits = YamlEdits(text, path)
    if old.context != name:
        edits.set(edits.root, "context", name, after=0)
    edits.set(edits.root, "version", old.version + 1, after=0)
    with suppress(SqlJuryError):
        if parse_model(edits.result(), path, SuiteFile) == old.model_copy(
            update={"context": name, "version": old.version + 1}
        ):
            return FileChange(path, before, before.removesuffix(text) + edits.result(), encoding)
    hint = msg("Write `context: {name}` in it by hand.", name=name)
    raise SqlJuryError(msg("{path} cannot take this edit without changing something else.", path=path), hint)


def _as_it_is_now(plan: Plan, context: Context, target: Path | None = None) -> tuple[Path | None, Context]:
    """Returns the file that a context of the run came from, if it has one, and the context with any edits since."""
    names = {name for name, one in plan.contexts.items() if one == context}
    files = [path for path in map(Path, plan.context_files) if not plan.contexts or names & set(spellings_of(path))]
    folder, entry = (Path(), None) if names or files or plan.suite.builtin else _suite_entry(plan)
    if isinstance(entry, str):
        files = [folder / entry.replace("\\", "/")]
    found = [path for path in files if path.is_file()]
    own = min(found, key=lambda path: not target or path.resolve() != target.resolve(), default=None)
    try:
        if own:
            now = load_context(own, plan.suite.encoding)
        elif isinstance(entry, ContextFile):
            now = context_from(entry, OpenedFile(Path(plan.suite.path), plan.suite.encoding), ("context",))
        else:
            return None, context
    except SqlJuryError as error:
        cause = msg("{path} has changed since the run, and cannot be read.", path=own or plan.suite.path)
        raise SqlJuryError(cause, error.words) from None
    # A trial's context has lessons that may be in no file yet.
    return (own, now) if set(context.learnt_from) <= set(now.learnt_from) else (None, context)


def _with_lessons(context: Context, old: Context, new: Context) -> Context:
    """Returns the context with what `new` adds to `old`, leaving out what it has already."""
    known = context.notes.split("\n")
    lessons = [line for line in new.notes.removeprefix(old.notes).split("\n") if line not in known]
    notes = "\n".join(filter(None, [context.notes, *lessons]))
    return replace(context, notes=notes, learnt_from=tuple(dict.fromkeys((*context.learnt_from, *new.learnt_from))))


def _require_context(text: str, path: Path) -> None:
    try:
        parse_model(text.removeprefix("\ufeff"), path, ContextFile)
    except SqlJuryError:
        cause = msg("{path} exists, and is not a context file.", path=path)
        raise SqlJuryError(cause, msg("Choose another name.")) from None


def _edited(saved: str, path: Path, old: Context, new: Context) -> str | None:
    """The file's text with the lessons added in place, or None if its layout does not allow that."""
    if old == new:
        return saved
    text, lessons = saved.removeprefix("\ufeff"), new.notes.removeprefix(old.notes).strip("\n").split("\n")
    if any(map(names_text_file, lessons)):  # as an item of its own, it would be read as a file's name
        return None
    with suppress(SqlJuryError, IndexError):  # the latter for a file with no key
        file, edits = parse_model(text, path, ContextFile), YamlEdits(text, path)
        notes = [*file.notes, *lessons]
        if new.notes == old.notes:
            notes = list(file.notes)
        elif len(file.notes) == 1 and "\n" in file.notes[0]:  # a block of text stays one
            notes = ["\n".join(notes)]
            edits.set(edits.root, "notes", f"{notes[0]}\n")
        else:
            edits.append(edits.root, "notes", list(lessons), notes)
        edits.set(edits.root, "learnt_from", new.learnt_from)
        wanted = file.model_copy(update={"notes": notes, "learnt_from": list(new.learnt_from)})
        if parse_model(edits.result(), path, ContextFile).model_dump() == wanted.model_dump():
            return saved.removesuffix(text) + edits.result()
    return None


def _semantic_file(plan: Plan, model: SemanticModel, target: Path) -> tuple[str, list[FileChange]]:
    """The name by which `target` can reach the model's file, and the copy to make if that lies outside its folder."""
    found: dict[Path, SemanticModel] = {}
    for path in _semantic_files(plan):
        with suppress(SqlJuryError):
            if (held := load_context(path, plan.suite.encoding).semantic) and held.name == model.name:
                found[path.resolve()] = held
    if not found:
        cause = msg("The file of the semantic model {name} is no longer where the run found it.", name=model.name)
        raise SqlJuryError(cause, msg("Put it back, or run the suite again."))
    source, folder = min(found, key=lambda path: found[path] != model), target.resolve().parent
    if source.is_relative_to(folder):
        return source.relative_to(folder).as_posix(), []
    text, copy = read_text(source, plan.suite.encoding), folder / source.name
    with suppress(SqlJuryError):
        if read_text(copy, plan.suite.encoding) == text:
            return copy.name, []
    if os.path.lexists(copy) or copy == target.resolve():
        copy = unused_path(folder, f"{target.stem}-{source.stem}", source.suffix)
    return copy.name, [FileChange(copy, None, text, source=source)]


def _dbt_path(plan: Plan, project: DbtProject, target: Path) -> str:
    """The name by which `target` can reach the dbt project."""
    from sqljury.suites.format.dbt import load_dbt

    for folder, entry in _context_entries(plan):
        with suppress(SqlJuryError):
            if entry.dbt and load_dbt(path := folder / entry.dbt.replace("\\", "/")) == project:
                return relative_location(target, str(path))
    cause = msg("The dbt manifest has changed, or is no longer where the run found it.")
    raise SqlJuryError(cause, msg("Put it back, or run the suite again."))


def _suite_entry(plan: Plan) -> tuple[Path, ContextFile | str | None]:
    """The suite's folder, and its `context` as its file has it now."""
    suite = plan.suite
    path = builtin_suites().get(suite.id, Path(suite.path)) if suite.builtin else Path(suite.path)
    try:
        return path.parent, parse_model(read_text(path, suite.encoding), path, SuiteFile).context
    except SqlJuryError:
        return path.parent, None


def _context_files(plan: Plan) -> Iterator[Path]:
    yield from map(Path, plan.context_files)
    folder, entry = _suite_entry(plan)
    if isinstance(entry, str):
        yield folder / entry.replace("\\", "/")


def _semantic_files(plan: Plan) -> Iterator[Path]:
    yield from (path for path in _context_files(plan) if _is_semantic_model(path, plan))
    for folder, entry in _context_entries(plan):
        if entry.semantic_model:
            yield folder / entry.semantic_model.replace("\\", "/")


def _context_entries(plan: Plan) -> list[tuple[Path, ContextFile]]:
    """Each context of the run as its file has it now, with that file's folder."""
    entries = [_suite_entry(plan)]
    for path in _context_files(plan):
        with suppress(SqlJuryError):
            entries.append((path.parent, parse_model(read_text(path, plan.suite.encoding), path, ContextFile)))
    return [(folder, entry) for folder, entry in entries if isinstance(entry, ContextFile)]


def _holds(path: Path, context: Context, plan: Plan) -> bool:
    with suppress(SqlJuryError):
        return load_context(path, plan.suite.encoding) == context
    return False


def _is_semantic_model(path: Path, plan: Plan) -> bool:
    with suppress(SqlJuryError):
        return is_semantic_model(parse_values(read_text(path, plan.suite.encoding), path))
    return False
