"""The hint for a name that is not among the known ones."""

from collections.abc import Iterable


def suggestion(word: str, known: Iterable[str]) -> str:
    from difflib import get_close_matches

    names = list(known)
    close = get_close_matches(word[:100].lower(), names, n=1)
    listed = ", ".join(names[:30]) + (", ..." if len(names) > 30 else "")
    return f"Did you mean {close[0]!r}?" if close else f"Choose from: {listed}."
