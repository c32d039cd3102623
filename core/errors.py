"""The exception that users are meant to see, with the words for a mistyped name and for the system's faults."""

import errno
from collections.abc import Iterable

from sqljury.core.messages import Message, Words, msg


class SqlJuryError(Exception):
    """A fault that the user can mend. The message names the file, the place and the cause."""

    def __init__(self, message: Words, hint: Words = "") -> None:
        super().__init__(message, hint)
        self.words, self.hint_words = message, hint  # for a session, which words them when they are shown
        self.message = str(message)
        self.hint = str(hint)

    def __str__(self) -> str:
        return f"{self.message}\n{self.hint}" if self.hint else self.message


class BadValueError(SqlJuryError, ValueError):
    """A value that a validator refuses. Pydantic catches it, and the reader of the file adds its line."""


def line_of(path: object, line: int) -> Message:
    """Returns the words for a place in a file."""
    return msg("{path}, line {line}", path=path, line=line)


def error_on_line(path: object, line: int, cause: Words, hint: Words) -> SqlJuryError:
    """Returns the error for a line of a file. `cause` is a clause, with no full stop."""
    return SqlJuryError(msg("{path}, line {line}: {cause}.", path=path, line=line, cause=cause), hint)


_OS_CAUSES = {
    errno.ENOENT: msg("No such file or directory"),
    errno.EACCES: msg("Permission denied"),
    errno.EPERM: msg("Operation not permitted"),
    errno.EISDIR: msg("Is a directory"),
    errno.ENOTDIR: msg("Not a directory"),
    errno.EEXIST: msg("File exists"),
    errno.ENOSPC: msg("No space left on device"),
    errno.EROFS: msg("Read-only file system"),
    errno.ENAMETOOLONG: msg("File name too long"),
}


def os_cause(error: OSError) -> Words:
    """Why the system refused, in words that can be translated if the cause is a common one."""
    return _OS_CAUSES.get(error.errno or 0) or error.strerror or str(error)


def suggestion(word: str, known: Iterable[str]) -> Message:
    from difflib import get_close_matches

    names = list(known)
    close = get_close_matches(word[:100].lower(), names, n=1)
    listed = ", ".join(names[:30]) + (", ..." if len(names) > 30 else "")
    return msg("Did you mean {name}?", name=repr(close[0])) if close else msg("Choose from: {names}.", names=listed)
