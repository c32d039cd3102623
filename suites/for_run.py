"""A suite as `run` reads it: --database stands in for its data, and one --encoding serves files of mixed origin."""

from contextlib import suppress
from importlib import import_module
from pathlib import Path

from msgspec.structs import replace

from sqljury.core.domain.database import Source
from sqljury.core.domain.suite import Suite
from sqljury.core.text_file import MAX_BYTES, read_bytes
from sqljury.core.yaml_file import Location
from sqljury.suites.file import SuiteFile
from sqljury.suites.kinds.dispatch import kind_of
from sqljury.suites.load import choose_language, load_suite, suite_from
from sqljury.suites.opened_file import OpenedFile

_TEXT_DATA = (".sql", ".csv", ".tsv")


class _WithDataElsewhere(OpenedFile):
    def existing(self, name: str, at: Location) -> Path:
        return self.folder / name.replace("\\", "/") if at[-1] == "database" else super().existing(name, at)


def load_for_run(name: str, language: str | None, encoding: str | None, *, data_elsewhere: bool) -> Suite:
    path = Path(name, "suite.yaml") if Path(name).is_dir() else Path(name)
    encoding = encoding_for(path, encoding)
    if not (data_elsewhere and path.is_file() and path.suffix.lower() in (".yaml", ".yml", ".json")):
        return load_suite(name, language=language, encoding=encoding)
    file = _WithDataElsewhere(path, encoding)
    if (kind := kind_of(file)) != "sql":
        suite: Suite = import_module(f"sqljury.suites.kinds.{kind}").load(file, language)
        return suite
    entry = file.parse(SuiteFile)
    return suite_from(entry, file, choose_language(entry, language, file))


def encoding_for(path: Path, named: str | None) -> str | None:
    """--encoding is for the files that are not UTF-8. Another encoding would garble those that are."""
    if named and path.is_file() and path.stat().st_size <= MAX_BYTES:
        with suppress(UnicodeError):
            # UTF-16 and ISO-2022-JP can pass for UTF-8, but for these two characters.
            return named if {"\0", "\x1b"}.intersection(read_bytes(path).decode()) else None
    return named


def with_encoding(source: Source, named: str | None) -> Source:
    """An encoding that the suite itself states for its data stays."""
    if not named or source.is_url or source.encoding not in (None, named):
        return source
    path = Path(source.location)
    files = [file for file in (path.iterdir() if path.is_dir() else [path]) if file.suffix.lower() in _TEXT_DATA]
    return replace(source, encoding=named if any(encoding_for(file, named) for file in files) else None)
