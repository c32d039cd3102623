import pytest
from msgspec.structs import replace

from sqljury.core.domain.suite import Case, Judgement
from sqljury.suites.editing.write_back import plan_write_back
from sqljury.suites.format.load import load_suite
from sqljury.suites.judgements import fingerprint, without_layout


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("select count( * ) from t where a=1;", "SELECT COUNT(*)\r\n  FROM t -- it's all\r\n WHERE a = 1"),
        ("SELECT 名前 , '#1 $' FROM 会員 order   by 1", "/* 全員 */ SELECT 名前, '#1 $'\nFROM 会員\nORDER BY 1"),
    ],
)
def test_layout_is_no_difference(one, other):
    assert without_layout(one) == without_layout(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("SELECT 'a b'", "SELECT 'a  b'"),
        ("SELECT 'late'", "SELECT 'Late'"),
        ('SELECT "a"', 'SELECT "A"'),
        ("SELECT a FROM t", "SELECT a FROM T"),
        ("SELECT 'a''b'", "SELECT 'a' 'b'"),
        ("SELECT x'41'", "SELECT x '41'"),
        ("SELECT 1 -- a\n+ 1", "SELECT 1 -- a + 1"),
        ("SELECT 1 # a\n+ 1", "SELECT 1 # a + 1"),
        ("SELECT 1--1", "SELECT 1--2"),
        ("SELECT 1 /*! + 1 */", "SELECT 1"),
        ("SELECT $x$a b$x$", "SELECT $x$a  b$x$"),
        ("SELECT [a b]", "SELECT [a  b]"),
        (r"SELECT 'a\' b \'c'", r"SELECT 'a\'  b \'c'"),
        ("SELECT v:end", "SELECT v:END"),
        ("SELECT 1.0", "SELECT 1"),
    ],
)
def test_what_an_engine_could_tell_apart_is_a_difference(one, other):
    assert without_layout(one) != without_layout(other)


def test_the_fingerprint_that_suites_hold_stays_the_same():
    case = Case("q", "Which?", ("select a, sum(b) from t where c >= 'x' group by 1;",))
    assert fingerprint(case) == fingerprint(replace(case, ordered=False)) == "c398a2915ad0"
    assert fingerprint(case) != fingerprint(replace(case, ordered=True))


SUITE = """\
id: s
version: 3
database: postgresql://db/shop
cases:
  - id: a   # first
    question:
      en: How many?  # short
      ja: 何件?
    gold: SELECT 1
    judgements:
      # Agreed with finance.
      - verdict: pass
        sql: SELECT 2
        for_gold: abc
      - verdict: fail
        sql: |
          SELECT '#x'
          FROM t
        for_gold: abc

  - {id: b, question: Which?, gold: SELECT 3}
"""
KEPT = Judgement("SELECT 2", "abc", True)
NEW = Judgement("SELECT 'a: b' -- #1\nFROM t", "012345678901", None, "要確認: no", "ant")


def written(path, suite, **fields):
    plan = plan_write_back(suite, [replace(case, **fields) for case in suite.cases])
    plan.write()
    return load_suite(path, language=suite.language), plan.conflicts


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "judgements", [(), (KEPT,), (KEPT, NEW), (replace(KEPT, passed=None, note="n"), NEW), (NEW,)], ids=range(5)
)
def test_judgements_are_written_with_the_comments_version_and_hash_kept(tmp_path, judgements, newline):
    (path := tmp_path / "s.yaml").write_text(SUITE, encoding="utf-8", newline=newline)
    suite = load_suite(path)
    after, conflicts = written(path, suite, judgements=judgements, gold_confirmed="123456e78901")
    assert [(case.judgements, case.gold_confirmed) for case in after.cases] == [(judgements, "123456e78901")] * 2
    assert (after.version, after.content_hash, conflicts) == (3, suite.content_hash, ())
    text = path.read_text(encoding="utf-8")
    assert all(comment in text for comment in ("# first", "# short", "# Agreed with finance."))
    assert "#x" not in text


def test_two_sessions_keep_each_others_judgements_and_conflict_on_the_same_answer(tmp_path):
    (path := tmp_path / "s.yaml").write_text(SUITE, encoding="utf-8")
    suite = load_suite(path)
    theirs, mine = replace(NEW, sql="SELECT 9"), replace(KEPT, passed=False)
    written(path, suite, judgements=(replace(KEPT, note="theirs"), theirs))
    after, conflicts = written(path, suite, judgements=(mine, NEW))
    assert after.cases[0].judgements == (replace(KEPT, note="theirs"), theirs, NEW)
    assert len(conflicts) == 2


def test_a_rewording_changes_one_language_and_the_version(tmp_path):
    (path := tmp_path / "s.yaml").write_text(SUITE, encoding="utf-8")
    after, _ = written(path, load_suite(path, language="ja"), question="注文 #1 は何件?")
    assert [case.question for case in after.cases] == ["注文 #1 は何件?"] * 2
    assert (after.cases[0].translations, after.version) == (("How many?",), 4)
