import pytest

from sqljury.core.errors import SqlJuryError
from sqljury.tui.screens.typed_run import typed_run


def test_options_may_stand_among_the_models():
    found = typed_run("s.yaml", r'a --context suite --context "C:\my files\定義.yaml" b　--limit ５ --reuse old')
    assert (found.models, found.contexts) == (["a", "b"], ["suite", r"C:\my files\定義.yaml"])
    assert (found.limit, found.reuse) == (5, ["old"])


@pytest.mark.parametrize("text", ["a --limit 0", "a --tag", "a --tag --limit 3", "a --contxt b"])
def test_a_slip_is_refused_and_not_taken_for_a_model(text):
    with pytest.raises(SqlJuryError):
        typed_run("s.yaml", text)
