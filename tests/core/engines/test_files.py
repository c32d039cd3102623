import datetime
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest
from msgspec.structs import replace

from made_runs import sqljury
from sqljury.core.domain.database import Limits, Source
from sqljury.core.engines.connect import connect, describe, fingerprint, has_changed
from sqljury.core.engines.duckdb_sandbox import new_instance
from sqljury.core.engines.loaders.build import _build
from sqljury.core.engines.loaders.folder import load_folder
from sqljury.core.errors import SqlJuryError

CLEAN = "id,都市,fee,day\n007,札幌市の中央区,1.5,2024-01-31\n010,神戸市の東灘区,,2024-02-01\n"
VARIANTS = {
    "clean": CLEAN.encode(),
    "bom": CLEAN.encode("utf-8-sig"),
    "shift_jis": CLEAN.encode("cp932"),
    "crlf": CLEAN.replace("\n", "\r\n").encode(),
    "semicolons": CLEAN.replace(",", ";").encode(),
    "title": f"Fees\n\n{CLEAN}".encode(),
    "padded_title": f"Fees,,,\n,,,\n{CLEAN}".encode(),
    "dated_title": f"料金一覧,,出力日,2024/12/31\n{CLEAN}".encode(),
    "two_titles": f"料金一覧,,,\n作成日,2024/12/31,,\n{CLEAN}".encode(),
    "title_with_a_comma": f"Fees, by city\n{CLEAN.replace(',', ';')}".encode(),
    "wide_preamble": f"By,Ann,Dept,Sales\nBank,X,Branch,Y\nA,B,C,D\n\n{CLEAN}".encode(),
    "excel_mark": f"sep=;\n{CLEAN.replace(',', ';')}".encode(),
    "tabs_in_utf_16": f"Fees\n\n{CLEAN}".replace(",", "\t").encode("utf-16"),
    "spaces_after_commas": CLEAN.replace(",", ", ").encode(),
    "line_of_spaces": CLEAN.replace("\n010", "\n  \n010").encode(),
    "empty_rows": CLEAN.replace("\n", "\n\n,,,\n").encode(),
    "slashes": CLEAN.replace("-0", "/").replace("-", "/").encode(),
}


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "売上 data"
    folder.mkdir()
    return folder


def load_here(folder):
    """Without the process that a build starts."""
    source = Source(str(folder))
    with new_instance(source) as connection:
        load_folder(connection, source, folder.parent)


def test_csv_as_people_save_it(folder):
    for name, content in VARIANTS.items():
        (folder / f"{name}.csv").write_bytes(content)
    for name in VARIANTS:
        assert connect(Source(str(folder))).run(f"SELECT id, 都市, fee, day FROM {name}").rows == [
            ("007", "札幌市の中央区", 1.5, datetime.date(2024, 1, 31)),
            ("010", "神戸市の東灘区", None, datetime.date(2024, 2, 1)),
        ], name


@pytest.mark.parametrize(
    "text",
    [
        "a;b\n1;1,234\n2;950\n",
        "a;b\n1;1.200\n",
        "a\tb\n1\t1,200\n",
        'a,b\n1,"1,5"\n',
        'a,b\n1,"1,200"\n2,"1,5"\n',
        "a,b\n1,01/02/2024\n",
        "a,b\n1,2\n3,4,5\n6,7\n",
        "a,b,c\n1,2,3\n4,5\n6,7,8\n",
        "a,b\n1,2,3\n4,5,6\n",
        "a,b\nx,y,z\nu,v,w\n",
        "a,b\n1,24/1/19\n",
        "a,A\n1,2\n",
        "a,b\n1,25/12/65\n",
        "name\nSmith, John\nDoe, Jane\nLee, Ann\n",
        "By,Ann\n\ncity,amount\nOsaka,5\n",
        "a,b\n1,2\n\nc,d\n3,4\n",
        "name,\nAnn,\nBob,left\nCy,\n",
        'a,b\n1,2\n3,"x\n5,6\n7,8\n',
    ],
)
def test_doubtful_csv_is_refused(folder, text):
    (folder / "t.csv").write_text(text)
    with pytest.raises(SqlJuryError, match=r"t\.csv"):
        load_here(folder)


@pytest.mark.parametrize(
    "text",
    [
        "売上一覧,2024年度\n地域,金額\n東京,900\n大阪,1200\n",
        "売上一覧,2024年度\n作成日,2024/12/31\n地域,金額\n東京,900\n大阪,1200\n",
        "名簿,,総務部\n名前,地域,部署\n山田,東京,営業\n",
    ],
)
def test_a_title_that_could_be_the_header_is_refused(folder, text):
    (folder / "t.csv").write_text(text)
    with pytest.raises(SqlJuryError, match="rows above the header"):
        load_here(folder)


def save_rows(folder, rows):
    (folder / "t.csv").write_text(rows.replace(" / ", "\n"), "utf-8")


@pytest.mark.parametrize(
    "rows",
    [
        "1,東京,100 / 2,大阪,200 / 3,福岡,5",
        "東京,100 / 大阪,200",
        "2024-01-01,晴れ / 2024-01-02,雨",
        "2023,東京,100 / 2024,大阪,200",
        "山田,1990 / 佐藤,1985",
        "売上 / 1,東京,1 / 2,大阪,",
        "100 / 200",
        "1,東京,100",
    ],
)
def test_a_file_with_no_header_is_refused(folder, rows):
    save_rows(folder, rows)
    with pytest.raises(SqlJuryError, match=r"t\.csv has no header"):
        load_here(folder)


def test_no_row_is_dropped(folder):
    files = [
        ",capital / France,Paris / Italy,Rome",
        ",name / 0,Ann / 1,Bob",
        "tags / a|b / c|d / e|f",
        "tags / a;b / c;d",
        "product,size / Shirt,M / Shoe,42 / Boot,44 / Sandal,39",
        "a,b / #1,2 / 3,4",
        "a,b / 'x,2 / y',4",
        "a;b / 1,5;2,5 / 3,5;4,5",
        "a,,c / 1,x,3 / 4,y,6",
        "a,b, / 1,2, / 3,4,note",
        "a,b / x, / y,",
        "a,b / 1,2, / 3,4,",
        "店舗,売上 / 東京,10 / 大阪,20 / 合計,30",
        "name,v / Shell,100 / BP,200 / Total,250",
        "name,v / 靴,100 / 鞄,200 / 時計,300",
        "id,name,debt,v / 1,Shell,0,100 / 2,BP,0,200 / 3,Total,0,250",
        "name,year,v / Shell,2024,100 / Total,2024,250",
        "id,name,flag / 7,a,1 / 8,b,0 / 9,,1",
        "a,note / 10,new / 20, / 30, / 60,",
        "a,b / 10,1 / 20,2 / 30,3",
        "name,v",
        "地域,2023,2024 / 東京,100,200 / 大阪,5,6",
        "地域,2023,2024 / 東京,2000,1950",
        "地域,2024 / 東京,100",
        "地域,2024-01,2024-02 / 東京,100,200",
        "地域,202401,202402 / 東京,100,200",
        "地域,2024/01/01,2024/01/02 / 東京,100,200",
        "地域,11,12,1 / 東京,100,200,5",
        "地域,<10,50% / 東京,100,200",
        "id,25,50 / 1,100,200",
        ",25,50 / a,100,200",
    ]
    for number, rows in enumerate(files):
        (folder / f"t{number}.csv").write_text(rows.replace(" / ", "\n"), "utf-8")
    engine = connect(Source(str(folder)))
    for number, rows in enumerate(files):
        assert engine.run(f"SELECT count(*) FROM t{number}").rows == [(rows.count(" / "),)], rows


def test_a_workbook_is_said_not_to_be_read(folder, monkeypatch):
    (folder / "顧客.xlsx").write_bytes(b"PK")
    for location in (folder, folder / "顧客.xlsx"):
        with pytest.raises(SqlJuryError, match="Save each sheet as a CSV file"):
            describe(Source(str(location)))
    for name in ("fees.csv", "fees.xlsx", "~$顧客.xlsx"):
        (folder / name).write_text(CLEAN, "utf-8")
    monkeypatch.chdir(folder.parent)
    Path("s.yaml").write_text(f"database: {folder.name}\ncases: [{{id: a, question: q, gold: FROM fees}}]", "utf-8")
    for done in (sqljury("init", folder, "-o", "new.yaml"), sqljury("check", "s.yaml")):
        assert done.exit_code == 0, done.output
        assert "顧客.xlsx is left out" in done.output and done.output.count(".xlsx") == 1


def test_a_named_encoding_is_for_the_files_that_need_one(folder):
    plain, named = Source(str(folder)), Source(str(folder), encoding="euc_jp")
    (folder / "a.csv").write_text(CLEAN, "utf-8")
    assert fingerprint(named) == fingerprint(plain)
    (folder / "b.csv").write_text(CLEAN, "euc_jp")
    assert fingerprint(named) != fingerprint(plain)
    assert connect(named).run("SELECT count(*) FROM a JOIN b USING (都市)").rows == [(2,)]


def test_numbers_dates_and_missing_values(folder):
    columns = [
        (",", ["1,200", "-3,400"], [1200, -3400]),
        (",", ["1,234.5", "950"], [1234.5, 950.0]),
        (",", ["¥1,200", "-¥950"], [1200, -950]),
        (",", ["\\1,200", "\\950 "], [1200, 950]),
        (",", ["$1.50", "€2"], ["$1.50", "€2"]),
        (",", ["n/a", "1", "#N/A", "NULL", "-", "NA", "2"], [None, 1, None, None, None, None, 2]),
        (",", ["1,200", "▲300", "-"], [1200, -300, None]),
        (",", ["1,200円", "△5円"], [1200, -5]),
        (",", ["$1,200.00", "($300.00)", "$ (5.00)"], [1200.0, -300.0, -5.0]),
        (";", ["1.200,50", "30,00-"], [1200.5, -30.0]),
        (";", ["1.200,50 €", "-30,00\u00a0€"], [1200.5, -30.0]),
        (",", ["1.5", "2.50", "1.50", "1.05"], [1.5, 2.5, 1.5, 1.05]),
        *((",", texts, texts) for texts in (["2024.1", "2024.10"], ["(1)", "(2)"], ["▲1", "△2"], ["1$2"], ["1-2"])),
        (",", ["NA", "EU"], ["NA", "EU"]),
        (",", ["NA", "-"], ["NA", "-"]),
        (",", ["+815550100", "+14155550100"], ["+815550100", "+14155550100"]),
        (",", ["１２００", "－５"], [1200, -5]),
        (";", ["1 200,5", "950"], [1200.5, 950.0]),
        (",", ["612 345 678"], ["612 345 678"]),
        (",", ["+5", "-3"], [5, -3]),
        (",", ["1/19/2024", "NA", "2/3/2024"], [datetime.date(2024, 1, 19), None, datetime.date(2024, 2, 3)]),
        (";", ["19.01.2024", "2.3.2024"], [datetime.date(2024, 1, 19), datetime.date(2024, 3, 2)]),
        (",", ["1/19/24"], [datetime.date(2024, 1, 19)]),
        (",", ["2024年1月31日"], [datetime.date(2024, 1, 31)]),
        (",", ["31 Jan 2024", "Feb 1, 2024"], [datetime.date(2024, 1, 31), datetime.date(2024, 2, 1)]),
        (",", ["9/15/2023 3:00 PM"], [datetime.datetime(2023, 9, 15, 15)]),
        (",", ["2023-09-15T03:04:05.25"], [datetime.datetime(2023, 9, 15, 3, 4, 5, 250000)]),
        (",", ["2024-02-30", "2024-01-01"], ["2024-02-30", "2024-01-01"]),
        (",", ["1.2.3", "2024-1-5x"], ["1.2.3", "2024-1-5x"]),
        ("\t", ["1,234", "950"], [1234, 950]),
        ("\t", ["1.234"], [1.234]),
        (";", ["1,200", "1,234,567"], [1200, 1234567]),
        (";", ["1,200", "950"], [1200, 950]),
        (";", ["1,50", "1.234,5", "1,200"], [1.5, 1234.5, 1.2]),
    ]
    for number, (mark, cells, _) in enumerate(columns):
        (folder / f"t{number}.csv").write_text(f"a{mark}b\n" + "".join(f'x{mark}"{cell}"\n' for cell in cells))
    for number, (_, _, values) in enumerate(columns):
        assert repr([b for (b,) in connect(Source(str(folder))).run(f"SELECT b FROM t{number}").rows]) == repr(values)


def test_files_that_an_earlier_loader_typed_otherwise_count_as_changed(folder):
    (folder / "t.csv").write_text("n\n5\nNA\n")
    now = describe(Source(str(folder)))
    (table,) = now.schema.tables
    as_text = replace(table, columns=(replace(table.columns[0], type="VARCHAR"),))
    assert not has_changed(now, [])
    assert has_changed(replace(now, schema=replace(now.schema, tables=(as_text,))), [])


def test_a_parquet_file_keeps_its_types_and_joins_a_csv_file(folder):
    duckdb.sql("SELECT '007' AS id, [1, 2] AS sizes").write_parquet(str(folder / "寸法.parquet"))
    (folder / "fees.csv").write_text(CLEAN)
    assert connect(Source(str(folder))).run("SELECT sizes[2], fee FROM 寸法 JOIN fees USING (id)").rows == [(2, 1.5)]


def test_a_script_is_rebuilt_when_a_file_it_reads_changes(folder):
    (folder / "db.sql").write_text("CREATE VIEW t AS FROM 'a.csv'; CREATE TABLE u AS FROM '*.csv'")
    source, prints = Source(str(folder / "db.sql")), set()
    for number in (1, 2):
        (folder / "a.csv").write_text(f"n\n{number}\n")
        prints.add(describe(source).fingerprint)
        assert connect(source).run("FROM t, u").rows == [(number, number)]
    (folder / "a.csv").touch()
    assert len(prints | {fingerprint(source)}) == 2


@pytest.mark.parametrize(
    "statement",
    ["FROM '../secret.csv'", "FROM 'link.csv'", "WITH x AS (COPY (SELECT 1) TO 'a.csv') SELECT 1"],
)
def test_a_script_stays_in_its_folder_and_writes_nothing(folder, statement):
    (folder.parent / "secret.csv").write_text("n\n1\n")
    (folder / "link.csv").symlink_to(folder.parent / "secret.csv")
    (folder / "a.csv").write_text("n\n2\n")
    (folder / "db.sql").write_text(f"SELECT 1;\n{statement};")
    with pytest.raises(SqlJuryError, match="line 2"):
        describe(Source(str(folder / "db.sql")))
    assert (folder / "a.csv").read_text() == "n\n2\n"


@pytest.mark.parametrize("content", [b"", b"hello", b"SQLite format 3\0" + b"x" * 999, b"12345678DUCK" * 999])
def test_a_damaged_file(folder, content):
    (folder / "a.db").write_bytes(content)
    with pytest.raises(SqlJuryError, match=r"a\.db"):
        describe(Source(str(folder / "a.db")))


def test_a_locked_file(folder):
    path = str(folder / "a.db")
    code = "import sys, sqljury.core.engines.connect as c; c.describe(c.Source(sys.argv[1]))"
    with duckdb.connect(path):
        other = subprocess.run([sys.executable, "-c", code, path], capture_output=True, text=True)
    assert "is open for writing" in other.stderr


def test_a_build_that_died_after_spilling_is_tried_again(folder, tmp_path):
    (folder / "t.csv").write_text(CLEAN, "utf-8")
    workshop = tmp_path / "workshop"
    (workshop / "spill").mkdir(parents=True)
    (workshop / "db.duckdb").write_text("half written")
    _build(Source(str(folder)), workshop / "db.duckdb", Limits())
    assert connect(Source(str(workshop / "db.duckdb"))).run("SELECT count(*) FROM t").rows == [(2,)]


def test_a_program_may_end_while_an_idle_database_is_being_closed(tmp_path):
    path = tmp_path / "idle.duckdb"
    duckdb.connect(path).close()
    program = """
import sys, time
from sqljury.core.domain.database import Source
from sqljury.core.engines import connect
connect.IDLE_SECONDS = 0.03
connect.connect(Source(sys.argv[1])).run("SELECT 1")
while connect._engines:
    time.sleep(0.0001)
"""
    assert subprocess.run([sys.executable, "-c", program, path], timeout=60).returncode == 0
