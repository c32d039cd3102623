"""Forks sqljury's worker processes from one that has done their imports, which are most of what a test costs.

Each worker is still a new process that runs the real program, with the test's environment and folder. Workers start
as they do for a user in a `sqljury` that a test launches, with the `fresh_workers` fixture, and in the long tests.
"""

import gc
import os
import pickle
import signal
import socket
import subprocess
import sys
import threading
import time
import traceback
from contextlib import ExitStack, suppress
from contextvars import ContextVar
from importlib import import_module
from types import SimpleNamespace

from sqljury.core.domain.model import ModelKind
from sqljury.core.models.caller import WorkerProcess
from sqljury.core.workers import child

_SQL = [f"sqljury.core.tasks.sql.{name}" for name in ("judging", "diagnosing", "inspecting")]
# Apart, since litellm is slow to import, and comes after a change to httpx that a user's function must not see.
_IMPORTS = {
    "litellm": ["sqljury.core.models.providers.litellm", "openai.resources"],
    "other": ["duckdb", "httpx", "psutil", "sqlglot.dialects.duckdb", "sqlglot.dialects.sqlite", *_SQL],
}
_KIND = ContextVar("kind", default=None)
_ENV = dict(os.environ)  # before any test has changed it


class Forked:
    """The part of Popen that a worker's parent uses."""

    def __init__(self, stdin, stdout, reports):
        self.stdin, self.stdout, self._reports = stdin, stdout, reports
        self.pid, self.returncode = int(reports.readline()), None
        self._waiting = threading.Lock()

    def kill(self):
        if self.returncode is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, signal.SIGKILL)

    def wait(self):
        with self._waiting:
            if self.returncode is None:
                with self._reports:
                    self.returncode = int(self._reports.read())
        return self.returncode


class Forker(ExitStack):
    """Stands in for `subprocess` where workers are started."""

    def __init__(self):
        super().__init__()
        self._settings, self._servers, self._lock = _start_up_settings(), {}, threading.Lock()

    def install(self, patch):
        def noting_kind(worker, kind, init=WorkerProcess.__init__):
            token = _KIND.set(kind)
            try:
                init(worker, kind)
            finally:
                _KIND.reset(token)

        patch.setattr(WorkerProcess, "__init__", noting_kind)
        patch.setattr(child, "subprocess", SimpleNamespace(Popen=self.start, PIPE=subprocess.PIPE))

    def start(self, command, stderr, **options):
        if _start_up_settings() != self._settings:
            return subprocess.Popen(command, stderr=stderr, **options)
        (theirs_in, stdin), (stdout, theirs_out), (reports, theirs_reports) = os.pipe(), os.pipe(), os.pipe()
        log = os.open(os.devnull, os.O_WRONLY) if stderr == subprocess.DEVNULL else os.dup(stderr.fileno())
        theirs = [theirs_in, theirs_out, log, theirs_reports]
        request = pickle.dumps((command[command.index("-m") + 1 :], dict(os.environ), os.path.realpath(".")))
        with self._lock:
            server = self._server("litellm" if _KIND.get() is ModelKind.LITELLM else "other")
            socket.send_fds(server, [request], theirs)
        for descriptor in theirs:
            os.close(descriptor)
        return Forked(os.fdopen(stdin, "wb"), os.fdopen(stdout, "rb"), os.fdopen(reports, "rb"))

    def _server(self, name):
        if name not in self._servers:
            ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
            with theirs:
                self.enter_context(subprocess.Popen([sys.executable, "-P", __file__, name], stdin=theirs, env=_ENV))
            self._servers[name] = self.enter_context(ours)
        return self._servers[name]


def _start_up_settings():
    """What Python reads only as it starts."""
    names = [name for name in os.environ if name.startswith(("PYTHON", "LC_")) or name == "LANG"]
    return sys.executable, {name: os.environ[name] for name in names}


def _serve(name):
    gc.disable()
    if name == "litellm":
        import_module("sqljury.core.models.transport.http_guard").install()
    for module in ["sqljury.core.models.worker", *_IMPORTS[name]]:
        import_module(module)
    gc.freeze()
    gc.enable()
    set_by_imports = dict(os.environ.items() - _ENV.items())
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # it ends when the tests do
    requests = socket.socket(fileno=0)
    while (request := socket.recv_fds(requests, 1 << 20, 4))[0]:
        if not os.fork():
            requests.detach()
            arguments, environment, folder = pickle.loads(request[0])
            _supervise(arguments, environment | set_by_imports, folder, *request[1])
        for descriptor in request[1]:
            os.close(descriptor)
        with suppress(ChildProcessError):
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass
    os._exit(0)


def _supervise(arguments, environment, folder, stdin, stdout, stderr, reports):
    """Forks the worker, and reports its process id and then its exit code."""
    if worker := os.fork():
        try:
            for descriptor in (0, 1, 2, stdin, stdout, stderr):
                os.close(descriptor)
            os.write(reports, b"%d\n" % worker)
            os.write(reports, b"%d" % os.waitstatus_to_exitcode(os.waitpid(worker, 0)[1]))
        finally:
            os._exit(0)
    try:
        os.setsid()
        signal.signal(signal.SIGINT, signal.default_int_handler)
        os.close(reports)
        for number, descriptor in enumerate((stdin, stdout, stderr)):
            os.dup2(descriptor, number)
            os.close(descriptor)
        os.chdir(folder)
        os.environ.clear()
        os.environ.update(environment)
        time.tzset()
        sys.argv = arguments
        import_module(arguments[0]).main()
        os._exit(0)
    except BaseException:  # noqa: BLE001 - the process boundary
        traceback.print_exc()
        os._exit(1)


if __name__ == "__main__":
    _serve(sys.argv[1])
