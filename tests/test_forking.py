import os
import sys

import pytest

from faults.rig import LONG, jury
from sqljury.core.workers.pool import Pool


@pytest.mark.skipif(LONG or sys.platform != "linux", reason="workers start afresh")
def test_workers_are_forked_even_after_a_command_and_see_this_tests_home(home):
    """Were they started afresh, every other test would still pass, only slowly."""
    jury("run", "--help")
    with Pool(1) as pool:
        assert pool.submit(os.getppid).result() != os.getpid()
        assert pool.submit(os.getenv, "SQLJURY_HOME").result() == str(home)
