"""Lets the app end in good order after its terminal has gone."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


class _Output(io.FileIO):
    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError:
            return len(data)


@contextmanager
def drawing_never_fails() -> Iterator[None]:
    """Textual's writer thread dies of a failed write, and the app then waits for ever on that thread's queue."""
    original = sys.__stderr__  # what Textual draws on
    if original:
        output = io.BufferedWriter(_Output(original.fileno(), "w", closefd=False))
        sys.__stderr__ = io.TextIOWrapper(output, original.encoding, original.errors)  # type: ignore[misc]
    try:
        yield
    finally:
        sys.__stderr__ = original  # type: ignore[misc]
