"""Odd data does not break a diagnosis, and a diagnosis that breaks takes nothing with it."""

import os

import pytest

from faults.rig import Rig, gold, jury
from person import opened
from sqljury.core.tasks import jobs

ZONED = "TIMESTAMPTZ '2024-01-01 09:00+09' + to_minutes(n)"
PLAIN = "TIMESTAMP '2024-01-01 09:00' + to_minutes(n)"
TIMES = [
    (ZONED, "TIMESTAMP '2025-12-31 03:00'"),
    (PLAIN, "TIMESTAMPTZ '2025-12-31 03:00+09'"),
    (ZONED, "CASE WHEN n % 2 = 0 THEN TIMESTAMPTZ 'infinity' ELSE TIMESTAMPTZ '2025-12-31 03:00+09' END"),
    ("DATE '2023-12-01' + n::INT", "CASE WHEN n % 2 = 0 THEN DATE '9999-12-31' ELSE DATE '2023-12-02' + n::INT END"),
]


def test_times_of_any_kind_can_share_a_table(tmp_path):
    rig = Rig(tmp_path)
    tables = [
        f"CREATE TABLE t{n} AS SELECT n AS id, {start} AS began, {end} AS ended FROM range(300) t(n);"
        for n, (start, end) in enumerate(TIMES)
    ]
    (tmp_path / "times.sql").write_text("\n".join(tables))
    queries = [f"SELECT id FROM t{n} WHERE ended >= began AND " for n in range(len(TIMES))]
    rig.write_suite([f"{query} began >= '2024-01-01'" for query in queries], database="times.sql")
    rig.run(*rig.predictions("m", [f"{query} year(began) = 2024" for query in queries]))
    jury("diagnose", rig.session, "--lucky")
    found = [row.diagnoses["m"] for row in rig.state().rows.values()]
    assert [str(diagnosis.sentence) for diagnosis in found if diagnosis.failed] == []
    assert found[0].witness and found[1].witness


class Broken:
    """Stands in for the job. A worker that unpickles it makes this call instead."""

    def __init__(self, *call):
        self.call = call

    def __reduce__(self):
        return self.call


@pytest.fixture
def rig(tmp_path):
    rig = Rig(tmp_path)
    rig.write_suite(2)
    rig.run(*rig.predictions("m", [gold(5), gold(1)]))
    return rig


@pytest.mark.parametrize("job", [Broken(int, ("x",)), Broken(os._exit, (1,))], ids=["raises", "dies"])
def test_a_failed_diagnosis_is_reported_and_tried_again(rig, monkeypatch, job):
    with monkeypatch.context() as patch:
        patch.setattr(jobs, "diagnose", job)
        assert "2 failed" in jury("diagnose", rig.session, "--lucky")
    assert [row.diagnoses["m"].failed for row in rig.state().rows.values()] == [True, True]
    assert rig.outcomes() == ["wrong_result", "pass"]
    jury("diagnose", rig.session, "--lucky")
    assert rig.state().rows["q0"].diagnoses["m"].repair


@pytest.mark.parametrize("job", ["diagnose", "diff", "layout"])
async def test_the_app_outlives_a_failed_explanation(rig, monkeypatch, job):
    monkeypatch.setattr(jobs, job, Broken(int, ("x",)))
    async with opened(rig.session) as person:
        await person.press("enter")
        await person.sees("ValueError")
        assert person.app.is_running
