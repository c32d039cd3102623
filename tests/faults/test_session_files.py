import os
import random
import shutil
import sqlite3
import subprocess
from contextlib import closing, suppress

from faults.rig import LONG, asked, gold, jury, right, until
from loopback import Loopback, Response


def test_a_full_disk_stops_the_run_with_every_paid_reply_stored(rig, disk):
    folder, remount = disk
    rig.write_suite(40)
    rig.session = folder / "run.sqljury"

    def reply(call):
        if call.number == 8:
            # Only what is free now: writing on until it fails could also take the reserve that the run gives back.
            with suppress(OSError):
                (folder / "filler").write_bytes(bytes(shutil.disk_usage(folder).free))
        return Response({"text": f"```sql\n{gold(asked(call))}\n```\n{os.urandom(20_000).hex()}"}, delay=0.02)

    with Loopback(reply) as server:
        assert "is full" in rig.run("-m", f"{server.url}/m", code=1)
        assert set(map(asked, server.calls)) == rig.stored() and len(server.calls) < 40
        remount("size=64m")
        jury("resume", rig.session, "--fail-under", 100)
    assert sorted(map(asked, server.calls)) == list(range(40))


def test_a_disk_that_is_full_already_costs_nothing(rig, disk):
    folder, remount = disk
    rig.write_suite(2)
    rig.session = folder / "run.sqljury"
    with Loopback(right) as server:
        remount("size=4k")
        assert "the disk is full" in rig.run("-m", f"{server.url}/m", code=1)
        assert not list(folder.iterdir())
        remount("size=1m")
        assert "is full" in rig.run("-m", f"{server.url}/m", code=1)
    assert not server.calls


def test_a_killed_session_in_a_read_only_folder_opens_whole_and_is_not_resumed(rig, disk):
    folder, remount = disk
    rig.write_suite(3)
    rig.session = folder / "run.sqljury"
    with Loopback(lambda call: right(call, delay=60 * (asked(call) == 2))) as server:
        process = rig.start("-m", f"{server.url}/m")
        until(lambda: rig.stored() and rig.judged() == 2 and len(server.calls) == 3)
        process.kill()
        process.communicate()
        until(lambda: _remounted(remount, "ro"), 10)
        assert "100.0% (2/2)" in jury("open", rig.session)
        assert "is read-only" in jury("resume", rig.session, code=1)
        remount("rw")
        rig.state()  # which folds the log into the file
        remount("ro")
        assert "100.0% (2/2)" in jury("open", rig.session)
    assert len(server.calls) == 3


def _remounted(remount, options):
    with suppress(subprocess.CalledProcessError):  # busy until the workers have gone
        remount(options)
        return True


def test_files_that_are_no_whole_session_get_a_message_and_are_left_alone(rig):
    rig.write_suite(30)
    rig.run(*rig.predictions("m", [f"SELECT {n}" for n in range(30)]))
    whole, path = rig.session.read_bytes(), rig.folder / "other.sqljury"

    def altered(script):
        path.write_bytes(whole)
        with closing(sqlite3.connect(path)) as file:
            file.executescript(script)
        return path.read_bytes()

    for content, words in [
        (b"", "not a sqljury session"),
        (b"id: shop\n" * 100, "not a sqljury session"),
        (rig.database.read_bytes(), "not a sqljury session"),
        (whole[: len(whole) // 2], "is damaged"),
        (altered("PRAGMA user_version = 99"), "Upgrade sqljury"),
        (altered("DELETE FROM events WHERE id = 2"), "event 2 is missing"),
        (altered("DELETE FROM events"), "is damaged"),
        (altered("DROP TABLE events"), "is damaged"),
        (altered("UPDATE events SET body = 5 WHERE id = 3"), "event 3 cannot be read"),
        (altered("""UPDATE events SET body = replace(body, '"q7"', '"q77"') WHERE id = 2"""), "is damaged"),
    ]:
        path.write_bytes(content)
        for command in ("open", "export", "resume", "retry", "rescore", "diagnose"):
            assert words in jury(command, path, code=1)
        assert path.read_bytes() == content
    altered("UPDATE blobs SET content = x'919107'")
    assert "not as it was written" in jury("export", path, "--format", "html", "-o", rig.folder / "out", code=1)
    assert "no session at" in jury("open", rig.folder, code=1)

    chance = random.Random(1)
    for _ in range(600 if LONG else 20):
        at, size = chance.randrange(len(whole)), chance.choice([1, 8, 512])
        path.write_bytes(whole[:at] + chance.randbytes(size) + whole[at + size :])
        jury("export", path, "-o", rig.folder / "out", code=None)  # anything but a traceback
