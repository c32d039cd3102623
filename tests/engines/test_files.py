import datetime
import subprocess
import sys

import duckdb
import pytest

from sqljury.core.domain.database import Source
from sqljury.core.engines.connect import connect, describe, fingerprint
from sqljury.core.engines.duckdb_sandbox import new_instance
from sqljury.core.engines.folder_loader import load_folder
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
        "a,b,c\nx,y,1\nTotal,,1\n",
        "x,,y,\na,b,c,d\n1,2,3,4\n",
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


def test_a_named_encoding_is_for_the_files_that_need_one(folder):
    plain, named = Source(str(folder)), Source(str(folder), encoding="euc_jp")
    (folder / "a.csv").write_text(CLEAN, "utf-8")
    assert fingerprint(named) == fingerprint(plain)
    (folder / "b.csv").write_text(CLEAN, "euc_jp")
    assert fingerprint(named) != fingerprint(plain)
    assert connect(named).run("SELECT count(*) FROM a JOIN b USING (都市)").rows == [(2,)]


def test_formatted_numbers(folder):
    columns = [
        (",", ["1,200", "-3,400"], [1200, -3400]),
        (",", ["1,234.5", "950"], [1234.5, 950.0]),
        (",", ["¥1,200", "-¥950"], [1200, -950]),
        (",", ["\\1,200", "\\950 "], [1200, 950]),
        (",", ["$1.50", "€2"], ["$1.50", "€2"]),
        (",", ["n/a", "1", "2"], ["n/a", "1", "2"]),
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
