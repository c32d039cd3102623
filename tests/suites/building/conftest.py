import shutil

import pytest
from click.testing import CliRunner

from sqljury.core.workers.pool import Pool
from sqljury.tui.cli import main


@pytest.fixture(scope="session")
def pool():
    with Pool(1) as pool:
        yield pool


@pytest.fixture
def sqljury(tmp_path, monkeypatch, pool):
    monkeypatch.setattr("sqljury.tui.cli.options.started_pool", lambda: pool)
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def starter(tmp_path, library):
    shutil.copy(library, tmp_path)
    path = tmp_path / "suite.yaml"
    path.write_text("# Ours.\nversion: 0  # rises\ndatabase: library.sql\ncases: []\n")
    return path
