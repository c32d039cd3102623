"""The program that a pool's worker process runs."""

import gc
import importlib
import mmap
import pickle
import traceback
from contextlib import suppress

from sqljury.core.errors import SqlJuryError
from sqljury.core.workers import child, guard


def main() -> None:
    channel = child.parent()
    guard.slot = mmap.mmap(2, guard.SLOT.size)
    # Imports and result rows make many objects and no cycles, so looking for garbage often is wasted.
    gc.set_threshold(500_000)
    for module in channel.receive():
        importlib.import_module(module)
    gc.freeze()
    with suppress(EOFError, BrokenPipeError):
        while True:
            call, fatal_work = channel.receive()
            guard.fatal_work.update(fatal_work)
            channel.send(_answer(call))


def _answer(call: bytes) -> bytes:
    try:
        function, arguments = pickle.loads(call)
        return pickle.dumps((function(*arguments), None), pickle.HIGHEST_PROTOCOL)
    except Exception as error:  # noqa: BLE001 - the process boundary: the caller gets it through the future
        return pickle.dumps((None, _portable(error)))


def _portable(error: Exception) -> Exception:
    if isinstance(error, SqlJuryError):
        return error
    trace = "".join(traceback.format_exception(error))
    try:
        copy: Exception = pickle.loads(pickle.dumps(error))
    except Exception:  # noqa: BLE001 - pickling runs the exception's own code
        copy = RuntimeError(f"{type(error).__name__}: {error}")
    copy.add_note(f"In the worker:\n{trace}")
    return copy


if __name__ == "__main__":
    main()
