import shutil

import pytest

from made_drafts import drafted  # noqa: F401 - a fixture
from person import make_session


@pytest.fixture(scope="session")
def scored(tmp_path_factory, library):
    folder = tmp_path_factory.mktemp("scored")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SQLJURY_HOME", str(folder / "home"))
        return make_session(folder, library)


@pytest.fixture
def session(scored, tmp_path):
    """A copy that a test may change. Its suite and database are shared, and must be left alone."""
    return shutil.copy(scored, tmp_path / "session") and tmp_path / "session"
