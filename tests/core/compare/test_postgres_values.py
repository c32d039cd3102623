"""Verdicts on the values that PostgreSQL's driver would change."""

from sqljury.core.compare.judge import judge
from sqljury.core.compare.result import Result
from sqljury.core.compare.settings import Settings
from sqljury.core.domain.database import Source
from sqljury.core.engines.connect import connect

EX, FAIL, NOISE = (), None, ("float_noise",)
CASES = [
    ("SELECT interval '1 year'", "SELECT interval '365 days'", FAIL),
    ("SELECT ARRAY[interval '1 month']", "SELECT ARRAY[interval '30 days']", FAIL),
    ("SELECT interval '1 year -1 day +1 hour'", "SELECT interval '12 months -23 hours'", EX),
    ("SELECT 'infinity'::date", "SELECT date '9999-12-31'", FAIL),
    ("SELECT '-infinity'::timestamp", "SELECT '-infinity'::date", ("date_format",)),
    ("SELECT ARRAY['a', 'b']", "SELECT ROW('a', 'b')", FAIL),
    ("SELECT code, ARRAY[code] FROM fees", "SELECT code::text, ARRAY[code::text] FROM fees", EX),
    ("SELECT code FROM fees", "SELECT code || ' ' FROM fees", FAIL),
    ("SELECT sum(fee) FROM fees", "SELECT sum(f) FROM (SELECT sum(fee) AS f FROM fees GROUP BY code) x", NOISE),
    ("SELECT sum(fee) FROM fees", "WITH f AS (SELECT fee FROM fees) SELECT sum(fee::numeric) FROM f", NOISE),
    ("SELECT sum(fee) FROM fees", "SELECT sum(fee) FROM fees WHERE n <> 1", FAIL),
    ("SELECT sum(fee) FROM fees", "SELECT round(sum(fee::numeric), 2) FROM fees", (*NOISE, "rounding")),
    ("SELECT json_agg(n / 7.0) FROM fees", "SELECT json_agg(round(n / 7.0, 2)) FROM fees", ("rounding",)),
    ("SELECT jsonb_build_object('a', 1 / 3.0)", "SELECT jsonb_build_object('a', round(1 / 3.0, 2))", ("rounding",)),
]


def test_verdicts(postgres, monkeypatch):
    with postgres.admin() as admin:
        admin.execute("CREATE DATABASE fees")
    server = postgres._replace(url=postgres.url.removesuffix("postgres") + "fees")
    with server.admin() as admin:
        admin.execute(
            "CREATE TABLE fees AS SELECT n, mod(n, 7)::char(4) AS code, (mod(n * 37, 1000) / 9.7)::real AS fee "
            "FROM generate_series(1, 20000) n"
        )
    monkeypatch.setenv("SECRET", server.password)
    engine = connect(Source(server.url, password_env="SECRET"))

    def rules(*queries):
        gold, answer = (Result(sql, engine.run(sql), engine.schema(), engine.run) for sql in queries)
        verdict = judge([gold], answer, Settings())
        return verdict.rules if verdict.custom_ex else FAIL

    assert [(gold, answer, rules(gold, answer)) for gold, answer, _ in CASES] == CASES
