import pytest

from sqljury.core.errors import SqlJuryError
from sqljury.sessions.filter import Filter, term
from sqljury.sessions.session import Session


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("is:fail", "loans late doubt names"),
        ("model:ant is:fail", "loans doubt"),
        ("is:lenient", "late"),
        ("is:split", "loans late names"),
        ("is:doubted", "doubt"),
        ("-is:doubted difficulty:easy", "late names"),
        ("difficulty:hard difficulty:medium", "count loans"),
        ("rule:percent", "late"),
        ("outcome:sql_error", "late"),
        ("tag:desk", "loans"),
        ("type:none clause:join", "loans"),
        ("passes:ant fails:bee", "late names"),
        ("passes_ex:ant fails_ex:bee", "names"),
        ("貸出", "loans"),
        ("ＵＰＰＥＲ", "names"),
        ('"under 30"', "doubt"),
    ],
)
def test_a_filter_finds_its_questions(scored, text, expected):
    with Session.open(scored) as session:
        shows = Filter(session.state, text).shows
        assert [case for case, row in session.state.rows.items() if shows(row)] == expected.split()


def test_a_term_is_quoted_when_it_has_to_be(scored):
    assert (term("cause", "missing filter"), term("tag", None)) == ('cause:"missing filter"', "tag:none")
    with Session.open(scored) as session, pytest.raises(SqlJuryError, match="No model is named cat"):
        Filter(session.state, "model:cat")
