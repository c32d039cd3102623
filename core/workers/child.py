"""A Python child process that trades pickles with its parent and dies with it.

multiprocessing would import the user's main script again, which notebooks and unguarded scripts do not survive.
"""

import os
import pickle
import subprocess
import sys
import threading
import time
from contextlib import suppress
from typing import IO, Any


class Channel:
    def __init__(self, incoming: IO[bytes], outgoing: IO[bytes]) -> None:
        self._incoming = incoming
        self._outgoing = outgoing

    def send(self, message: object) -> None:
        self._outgoing.write(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))
        self._outgoing.flush()

    def receive(self) -> Any:
        """Wait for the next message. Raises EOFError once the other end is gone."""
        try:
            return pickle.load(self._incoming)
        except (pickle.UnpicklingError, ValueError) as error:
            raise EOFError from error


class Child(Channel):
    def __init__(self, module: str, stderr: IO[bytes] | int = subprocess.DEVNULL) -> None:
        # -P keeps the current folder, which may be someone else's suite, off the import path.
        # A session of its own keeps Ctrl-C for the parent, which decides what stops.
        command, pipe = [sys.executable, "-P", "-m", module, str(os.getpid())], subprocess.PIPE
        self.process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=stderr, start_new_session=True)
        assert self.process.stdin and self.process.stdout
        super().__init__(self.process.stdout, self.process.stdin)

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()
        with suppress(OSError):
            self._outgoing.close()


def parent() -> Channel:
    """The child's end. Whatever a library prints afterwards goes nowhere, not into the channel."""
    channel = Channel(os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"))
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)
    threading.Thread(target=_exit_when_orphaned, args=(int(sys.argv[1]),), daemon=True).start()
    return channel


def _exit_when_orphaned(parent_id: int) -> None:
    # A child busy with a query would not notice its input closing.
    starter = os.getppid()
    # A launcher may stand between the two, and Windows goes on reporting a parent that has ended.
    sees_parent = starter == parent_id and sys.platform != "win32"
    while os.getppid() == starter and (sees_parent or _exists(parent_id)):
        time.sleep(0.2)
    os._exit(1)


def _exists(process_id: int) -> bool:
    import psutil

    return psutil.pid_exists(process_id)
