import shutil
from textwrap import dedent

import pytest

from sqljury.core.errors import SqlJuryError
from sqljury.suites.format.load import load_suite


@pytest.fixture
def folder(tmp_path, library):
    folder = tmp_path / "評価 データ"
    folder.mkdir()
    shutil.copy(library, folder)
    return folder


@pytest.fixture
def save(folder):
    def save(name, text, encoding="utf-8"):
        path = folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(dedent(text).encode(encoding))
        return path

    return save


@pytest.fixture
def load(save):
    """A suite of these settings and one case."""

    def load(settings="", case="{id: a, question: q, gold: SELECT 1}", **options):
        text = f"database: library.sql\ncases:\n  - {case}\n{settings}"
        return load_suite(save("suite.yaml", text), **options)

    return load


@pytest.fixture
def refusal():
    def refusal(function, *arguments, **options):
        with pytest.raises(SqlJuryError) as caught:
            function(*arguments, **options)
        return str(caught.value)

    return refusal
