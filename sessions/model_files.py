"""Digests of the files behind a function or a script, so that two runs can tell whether they changed."""

import ast
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from sqljury.core.domain.model import ModelKind, Profile
from sqljury.core.domain.record import digest
from sqljury.core.errors import SqlJuryError
from sqljury.core.files.text import read_bytes

# Prompts and settings. Logs, databases and files of keys are left alone.
_TEXT_SUFFIXES = (".txt", ".md", ".sql", ".json", ".yaml", ".yml", ".toml", ".j2", ".jinja", ".prompt")


def model_files(profile: Profile) -> dict[str, str]:
    """Each file's digest by its relative path. No code is run, and a file that cannot be read is left out."""
    place = profile.model.rpartition(":")[0] if profile.kind is ModelKind.PYTHON else profile.model
    if profile.kind is ModelKind.SCRIPTED or (profile.kind is ModelKind.PYTHON and place.endswith(".py")):
        return _digests(Path(place).parent, [Path(place)])
    if profile.kind is ModelKind.PYTHON:
        for root in (*(Path(entry).absolute() for entry in sys.path), Path.cwd()):
            if files := _module_files(root, place):
                # Among installed packages, imports lead to whole libraries.
                is_installed = root.name in ("site-packages", "dist-packages")
                return _digests(root, files, place.partition(".")[0] if is_installed else None)
    return {}


def _digests(root: Path, waiting: list[Path], only_package: str | None = None) -> dict[str, str]:
    found: dict[str, str] = {}
    while waiting:
        file = waiting.pop()
        if not file.is_relative_to(root) or not os.path.isfile(file):  # noqa: PTH113 - Path's raises on a long name
            continue
        if (name := file.relative_to(root).as_posix()) not in found:
            # The call to the model reports a file that cannot be read or parsed.
            with suppress(SqlJuryError, SyntaxError, ValueError, RecursionError):
                found[name] = digest(content := read_bytes(file))
                if file.suffix == ".py":
                    named = _named_in(ast.parse(content), file, root, only_package)
                    waiting += [Path(os.path.normpath(path)) for path in named]
    return dict(sorted(found.items()))


def _named_in(code: ast.Module, file: Path, root: Path, only_package: str | None) -> Iterator[Path]:
    """The modules that the code imports, and the text files whose names it holds."""
    for node in ast.walk(code):
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix, level = (node.module or "", node.level) if isinstance(node, ast.ImportFrom) else ("", 0)
            for alias in node.names:
                module = f"{prefix}.{alias.name}".lstrip(".")
                if level:
                    yield from _module_files(file.joinpath(*[".."] * level), module)
                elif only_package in (None, module.partition(".")[0]):
                    yield from _module_files(root, module)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str) and node.value.endswith(_TEXT_SUFFIXES):
            yield from (folder / node.value for folder in (file.parent, root, Path.cwd()))


def _module_files(folder: Path, module: str) -> list[Path]:
    """The files that importing it would run: its own, and those of the packages above it."""
    folder, files = Path(os.path.normpath(folder)), []
    for part in module.split("."):
        files += [folder / f"{part}.py", folder / part / "__init__.py"]
        folder /= part
    return list(filter(os.path.isfile, files))
