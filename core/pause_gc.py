"""Keeps Python's cycle collector out of the way of large results and sessions."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def gc_paused() -> Iterator[None]:
    """They make millions of objects, and Python would search them all for cycles again and again."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


@contextmanager
def kept_for_good() -> Iterator[None]:
    """Exempts all that exists after the block from collection, for a command's modules and its one session."""
    with gc_paused():
        yield
        gc.freeze()
