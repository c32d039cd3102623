import pytest

from sqljury.core.errors import SqlJuryError
from sqljury.suites.format.load import load_suite


@pytest.mark.parametrize("line", ["\u3000\u3000question: 件数", "    question：件数"])
def test_full_width_yaml_syntax_is_named_on_its_own_line(tmp_path, library, line):
    path = tmp_path / "suite.yaml"
    path.write_text(f"database: {library}\ncases:\n  - id: q\n{line}\n    gold: SELECT 1\n", encoding="utf-8")
    with pytest.raises(SqlJuryError, match="line 4: a full-width space or colon"):
        load_suite(path)
