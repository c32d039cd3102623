import pytest

from sqljury.core.config.profiles import Config
from sqljury.core.domain.database import Source
from sqljury.suites.sources import DatabaseChoice, chosen_sources


@pytest.mark.parametrize(
    "location",
    [
        "/data/shop.sqlite",
        "/data/why?/shop.sqlite",
        r"C:\data\shop.sqlite",
        "postgresql://me@localhost/shop?sslrootcert=/etc/root.crt",
    ],
)
def test_a_database_keeps_its_name_in_another_place(location, tmp_path):
    choice = DatabaseChoice(str(tmp_path / "{name}.duckdb"))
    chosen = chosen_sources({"": Source(location)}, choice, Config())
    assert chosen[""].location == str(tmp_path / "shop.duckdb")
