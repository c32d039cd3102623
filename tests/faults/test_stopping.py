import random
import signal
import threading
import time
from collections import Counter

import pytest

from faults.rig import LONG, asked, jury, processes, right, start, until
from loopback import Loopback, chat


@pytest.mark.parametrize("through_litellm", [False, True] if LONG else [False])
def test_kill_9_at_random_moments_loses_nothing(rig, home, through_litellm):
    kills = (6 if through_litellm else 50) if LONG else 3
    chance, count = random.Random(8), 16 * kills
    rig.write_suite(count)
    allowed = threading.Semaphore(0)

    def reply(call):
        allowed.acquire(timeout=60)
        return chat(right(call).body["sql"], delay=0.01) if through_litellm else right(call, delay=0.01)

    with Loopback(reply, models=["m"]) as server:
        model = f"hosted_vllm/m@{server.url}" if through_litellm else f"{server.url}/m"
        for _ in range(kills):
            before, seen = rig.stored(), len(server.calls)
            process = start("resume", rig.session) if rig.session.exists() else rig.start("-m", model)
            allowed.release(12)
            if chance.random() < 0.25:
                time.sleep(chance.uniform(0, 0.8))  # while it starts
            else:
                wanted = seen + chance.randint(1, 12)
                until(lambda wanted=wanted, process=process: len(server.calls) >= wanted or process.poll() is not None)
                time.sleep(chance.uniform(0, 0.05))
            process.kill()
            assert "Traceback" not in process.communicate()[0]
            until(lambda: not processes(home), 10)
            new = set(map(asked, server.calls[seen:]))
            assert before <= rig.stored() and not before & new
            # Only calls in flight can be lost: 4 at the server, and as many on their way to the file.
            assert len(new - rig.stored()) <= 8
        before, seen = rig.stored(), len(server.calls)
        allowed.release(10 * count)
        # On a slow machine, every kill may have come before there was a session.
        process = start("resume", rig.session) if rig.session.exists() else rig.start("-m", model)
        process.communicate()
        assert process.returncode == 0

    assert sorted(map(asked, server.calls[seen:])) == sorted(set(range(count)) - before)
    assert rig.outcomes() == ["pass"] * count


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, *[signal.SIGHUP] * LONG])
def test_a_signal_stops_a_run_in_good_order(rig, home, number):
    rig.write_suite(6)
    with Loopback(lambda call: right(call, delay=60 * (call.number == 3))) as server:
        # A shell starts background jobs, perhaps these tests, with SIGINT ignored.
        process = rig.start(
            "-m", f"{server.url}/m", "--concurrency", 1, preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)
        )
        until(lambda: len(rig.stored()) == 3)
        until(lambda: len(server.calls) == 4)
        process.send_signal(number)
        assert process.communicate()[0].endswith(f"is kept: sqljury resume {rig.session}\n")
        assert process.returncode == 128 + number
        assert [path.name for path in rig.folder.glob("run.*")] == ["run.sqljury"]
        until(lambda: not processes(home), 10)
        jury("resume", rig.session)
    assert list(map(asked, server.calls)) == [0, 1, 2, 3, 3, 4, 5]


def test_a_second_process_may_look_and_diagnose_but_not_ask(rig):
    rig.write_suite(["SELECT max(n) FROM t"] * 6)
    go_on = threading.Event()

    def reply(call):
        assert asked(call) < 2 or go_on.wait(60)
        return right(call)

    with Loopback(reply) as server:
        process = rig.start("-m", f"{server.url}/m")
        until(lambda: rig.stored() and rig.judged() == 2)
        assert "Another process is already asking" in jury("resume", rig.session, code=1)
        assert "4 waiting" in jury("open", rig.session)
        assert "of 2 wrong results repaired" in jury("diagnose", rig.session)
        go_on.set()
        assert "6 wrong result" in process.communicate()[0] and process.returncode == 0
    assert Counter(map(asked, server.calls)) == Counter(range(6))
    assert sum(bool(row.diagnoses) for row in rig.state().rows.values()) == 2
