"""Notices a suite whose content changed while its version did not, which makes two runs look comparable."""

from contextlib import suppress
from pathlib import Path

from sqljury.core.domain.record import digest_of
from sqljury.core.domain.suite import Suite
from sqljury.core.files.home import home, home_folder
from sqljury.core.messages import Words, msg


def remember_version(suite: Suite) -> None:
    """Note the content that this version is first run with."""
    if not suite.builtin and not _mark(suite).exists():
        with suppress(OSError):  # a warning is not worth a run
            home_folder("versions")
            _mark(suite).write_text(suite.content_hash)


def unversioned_change(suite: Suite) -> Words:
    mark = _mark(suite)
    if not mark.exists() or mark.read_text() in (suite.content_hash, ""):
        return ""
    return msg(
        "{path} has changed since version {version} was first run. Raise its version.",
        path=suite.path,
        version=suite.version,
    )


def _mark(suite: Suite) -> Path:
    return home() / "versions" / digest_of([suite.path, suite.id, suite.version])
