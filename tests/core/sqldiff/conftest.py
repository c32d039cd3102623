import pytest

from sqljury.core.domain.database import ColumnInfo, Schema, TableInfo

COLUMNS = {
    "members": ("id", "name", "city", "age", "joined"),
    "loans": ("id", "member_id", "state", "fee", "lent_at"),
}


@pytest.fixture(params=["sqlite", "duckdb"])
def schema(request):
    tables = (TableInfo(name, tuple(ColumnInfo(c, "") for c in columns)) for name, columns in COLUMNS.items())
    return Schema(request.param, tuple(tables))
