"""The one exception that users are meant to see, and the hint for a mistyped name."""

from collections.abc import Iterable

from sqljury.core.messages import Words, tr


class SqlJuryError(Exception):
    """A fault that the user can mend. The message names the file, the place and the cause."""

    def __init__(self, message: Words, hint: Words = "") -> None:
        super().__init__(message, hint)
        self.words = message  # for a session, which words it when it is shown
        self.message = str(message)
        self.hint = str(hint)

    def __str__(self) -> str:
        return f"{self.message}\n{self.hint}" if self.hint else self.message


def suggestion(word: str, known: Iterable[str]) -> str:
    from difflib import get_close_matches

    names = list(known)
    close = get_close_matches(word[:100].lower(), names, n=1)
    listed = ", ".join(names[:30]) + (", ..." if len(names) > 30 else "")
    return tr("Did you mean {name}?", name=repr(close[0])) if close else tr("Choose from: {names}.", names=listed)
