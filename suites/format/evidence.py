"""Reads the documents that a suite's cases name as their evidence."""

from pathlib import Path

from sqljury.core.files.text import read_text
from sqljury.core.files.yaml_file import Location
from sqljury.core.messages import msg
from sqljury.suites.format.file import CaseEntry, FollowUpEntry, SuiteFile
from sqljury.suites.format.opened_file import OpenedFile

MOST_KB = 200  # it is sent whole with its question, and is already some 50,000 tokens
_SUFFIXES = (".md", ".txt", ".rst", ".csv", ".tsv", ".json", ".yaml", ".yml", ".sql", ".html", ".xml")


def documents_in(suite: SuiteFile, file: OpenedFile) -> list[str]:
    """The text of every document that the suite names, in any language, for its hash."""
    places = {
        name: ("cases", position, "evidence_file")
        for position, case in enumerate(suite.cases)
        for turn in (case, *case.then)
        if isinstance(turn, CaseEntry | FollowUpEntry)  # an agent's later turns have none
        for name in (turn.evidence_file or {}).values()
    }
    return [document(name, file, at) for name, at in places.items()]


def document(name: str, file: OpenedFile, at: Location) -> str:
    """The text of a file in the suite's folder."""
    path = file.within(name, at, msg("A file that goes into a prompt"))
    if not {Path(name).suffix.lower(), path.suffix.lower()}.issubset(_SUFFIXES):
        hint = msg("Save it as text, with one of these endings: {endings}.", endings=", ".join(_SUFFIXES))
        raise file.error(at, msg("{name} is not a text document.", name=name), hint)
    if path.stat().st_size > MOST_KB * 1024:
        cause = msg("{name} is larger than the limit of {size} KB for evidence.", name=name, size=MOST_KB)
        raise file.error(at, cause, msg("Keep only the part that the question needs."))
    if not (text := read_text(path, file.encoding).strip()):
        raise file.error(at, msg("{name} is empty.", name=name), msg("Fill it in, or remove this key."))
    return text
