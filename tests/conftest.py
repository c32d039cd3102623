import gc
import os
import subprocess
import sys
from pathlib import Path
from uuid import uuid4

import pytest

# Before any import, since help and key names are worded when their modules load.
os.environ["SQLJURY_LANG"] = "en"

pytest_plugins = ["made_runs", "mysql", "postgres"]  # for their fixtures, which an import would make anew in each file


def pytest_configure():
    gc.set_threshold(50_000)


def pytest_collection_finish():
    gc.freeze()  # the modules and the tests all stay, so looking for garbage among them is wasted


@pytest.fixture(scope="session", autouse=True)
def forked_workers():
    from forking import Forker

    with pytest.MonkeyPatch.context() as patch, Forker() as forker:
        if sys.platform == "linux" and not os.environ.get("SQLJURY_TEST_LONG"):
            forker.install(patch)
        yield


@pytest.fixture
def fresh_workers(monkeypatch):
    """Has workers do their own imports, as children of this process."""
    monkeypatch.setattr("sqljury.core.workers.child.subprocess", subprocess)


@pytest.fixture(autouse=True)
def home(request, tmp_path_factory, monkeypatch):
    """Keep every test away from the user's own sessions and config."""
    if "tmp_path" in request.fixturenames:
        folder = request.getfixturevalue("tmp_path") / "home"
    else:  # to number a new tmp_path, pytest lists all the earlier ones
        folder = tmp_path_factory.getbasetemp() / f"home-{uuid4().hex}"
    monkeypatch.setenv("SQLJURY_HOME", str(folder))
    return folder


@pytest.fixture(scope="session")
def library():
    """A script that runs on DuckDB and on SQLite."""
    return Path(__file__).parent / "data" / "library.sql"


@pytest.fixture(scope="session")
def public():
    """Published benchmarks, which are not part of the project."""
    folder = Path(__file__).parents[2] / "shared" / "public"
    if not folder.is_dir():
        pytest.skip("the public benchmark data is not here")
    return folder
