import pytest

from sqljury.core.domain.model import Profile
from sqljury.core.models.caller import Caller


@pytest.fixture(scope="session")
def caller():
    """One worker serves every test, since litellm is slow to start."""
    with Caller([Profile("m", "hosted_vllm/m", api_base="http://127.0.0.1/v1")]) as started:
        yield started
