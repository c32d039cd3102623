import datetime
import subprocess
import sys

import duckdb
import pytest

from sqljury.core.domain.database import Source
from sqljury.core.engines.connect import connect, describe, fingerprint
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
    "empty_rows": CLEAN.replace("\n", "\n\n,,,\n").encode(),
    "slashes": CLEAN.replace("-0", "/").replace("-", "/").encode(),
}


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "売上 data"
    folder.mkdir()
    return folder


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
        "a;b\n1;1,5\n",
        "a,b\n1,01/02/2024\n",
        "a,b\n1,2\n3,4,5\n6,7\n",
        "a,b,c\nx,y,1\nTotal,,1\n",
        "x,,y,\na,b,c,d\n1,2,3,4\n",
    ],
)
def test_doubtful_csv_is_refused(folder, text):
    (folder / "t.csv").write_text(text)
    with pytest.raises(SqlJuryError, match=r"t\.csv"):
        describe(Source(str(folder)))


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
