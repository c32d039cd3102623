"""A live run on the screen, in a real terminal."""

import os
import shlex
import shutil
import subprocess
import threading
import time

import pytest

from faults.rig import COMMAND, asked, gold, jury, long, processes, right, until
from loopback import Loopback


@pytest.fixture
def tmux():
    if not shutil.which("tmux"):
        pytest.skip("tmux is not installed")
    command = ["tmux", "-u", "-f", os.devnull, "-L", f"sqljury-test-{os.getpid()}"]
    yield lambda *words: subprocess.run([*command, *map(str, words)], capture_output=True, text=True).stdout
    subprocess.run([*command, "kill-server"], capture_output=True)


@long
def test_a_resize_changes_nothing_and_a_closed_terminal_loses_nothing(rig, home, tmux):
    rig.write_suite(12)
    allowed = threading.Semaphore(3)
    with Loopback(lambda call: allowed.acquire(timeout=60) and right(call)) as server:
        words = [*COMMAND, "run", rig.suite, "--session", rig.session, "-m", f"{server.url}/m", "--concurrency", 1]
        tmux("new-session", "-d", "-x", 100, "-y", 30, shlex.join(map(str, words)))
        until(lambda: "3/12" in tmux("capture-pane", "-p"))
        for done, (width, height) in enumerate([(20, 5), (2, 2), (200, 50), (80, 24)], 4):
            tmux("resize-window", "-x", width, "-y", height)
            allowed.release()
            until(lambda done=done: rig.judged() == done)
        until(lambda: "7/12" in tmux("capture-pane", "-p") and len(server.calls) == 8)
        tmux("kill-server")
        until(lambda: not processes(home), 10)
        assert [path.name for path in rig.folder.glob("run.*")] == ["run.sqljury"]
        allowed.release(20)
        jury("resume", rig.session, "--fail-under", 100)
    assert list(map(asked, server.calls)) == [*range(8), *range(7, 12)]


def test_a_screen_that_can_no_longer_be_drawn_does_not_hang_the_app(rig):
    rig.write_suite(2)
    rig.run(*rig.predictions("m", map(gold, range(2))))
    # Textual reads standard input and draws on standard error. Closing only the second leaves it time to draw.
    (keyboard, keys), (monitor, screen) = os.openpty(), os.openpty()
    with subprocess.Popen([*COMMAND, "open", rig.session], stdin=keys, stdout=keys, stderr=screen) as process:
        try:
            shown = b""
            while b"q1" not in shown:
                shown += os.read(monitor, 1 << 16)
            os.close(monitor)
            for key in b"jk" * 30 + b"q":
                os.write(keyboard, bytes([key]))
                time.sleep(0.03)
            assert process.wait(20) == 0
        finally:
            process.kill()
            for descriptor in (keyboard, keys, screen):
                os.close(descriptor)
