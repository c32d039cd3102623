import pytest

from sqljury.core.domain.database import Source
from sqljury.core.engines.connect import connect, describe
from sqljury.core.tasks.sql.results import QueryRunner
from sqljury.suites.checks.examine import examine

SUM = "SELECT sum(v) FROM t"
PLAIN = "r,v / East,100 / West,50 / Total,150"
CASES = [
    *(
        (f"r,v / 東京,100 / 大阪,250 / {label},350", SUM, True)
        for label in ("合計", "合　計", "計", "TOTAL:", "All", "")
    ),
    ("r,v / a,100 / b,50 / Subtotal,150 / c,1 / d,2", SUM, True),
    ("r,v / a,10 / b,5 / East total,15 / c,1 / d,2 / West total,3", SUM, True),
    ("r,v / a,10 / b,5 / 関東計,15 / c,1 / d,2 / 関西計,3 / 総計,18", SUM, True),
    ("r,v / a,10.3 / b,20.3 / c,5.3 / Total,36.0 / ※単位は千円,", SUM, True),
    ("r,v / Japan,610 / a,300 / b,200 / c,110", SUM, True),
    ("y,r,v / 2023,全国,30 / 2023,a,10 / 2023,b,20 / 2024,全国,7 / 2024,a,3 / 2024,b,4", f"{SUM} GROUP BY y", True),
    ("id,r,v / 1,a,150 / 2,b,200 / ,,350", SUM, True),
    (PLAIN, "WITH x AS (SELECT u.v FROM t AS u) SELECT avg(v) FROM x", True),
    (PLAIN, "SELECT count(*) FROM t", True),
    (PLAIN, "SELECT r FROM t ORDER BY v DESC LIMIT 1", True),
    ("r,v / a,1 / b,5 / 小計,6 / c,3 / 小計,3 / 合計,9", f"{SUM} WHERE r <> '合計'", True),
    (PLAIN, f"{SUM} WHERE r <> 'Total'", False),
    (PLAIN, f"{SUM} WHERE r = 'Total'", False),
    ("r,v / 東京,100 / 大阪,250 / ※単位は千円,", "SELECT count(*) FROM t", "footnote"),
    ("r,v / a,1 / b,5 / Source: ERP,", "SELECT r FROM t", "footnote"),
    ("r,v / 東京,100 / 大阪,250 / ※単位は千円,", SUM, False),
    ("r,v / 東京,100 / 大阪,250 / 沖縄,", "SELECT count(*) FROM t", False),
    (PLAIN, "SELECT min(v) FROM t", False),
    ("r,v / Shell,100 / BP,200 / Total,250", SUM, False),
    ("r,v / 靴,100 / 鞄,200 / 時計,400", SUM, False),
    ("r,v / a,100 / b,50 / c,50", SUM, False),
    ("id,r,v / 1,Alien,1 / 2,Heat,1 / 3,Total Recall,1 / 4,Up,4", SUM, False),
]


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sheets")
    for number, (rows, _, _) in enumerate(CASES):
        (folder / f"t{number}.csv").write_text(rows.replace(" / ", "\n"), "utf-8")
    yield QueryRunner(describe(source := Source(str(folder))))
    connect(source).close()


@pytest.mark.parametrize("number", range(len(CASES)))
def test_a_gold_is_reported_when_total_rows_change_its_result(results, number):
    _, gold, reported = CASES[number]
    findings = examine(gold.replace("FROM t", f"FROM t{number}"), results)
    assert [finding.kind for finding in findings] == (
        [reported] if isinstance(reported, str) else ["total row"] * reported
    )
