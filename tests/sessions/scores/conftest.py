import shutil

import pytest

from made_runs import judged

CASES = [
    {
        "id": "q1",
        "question": "札幌の会員 a[/x]b",
        "gold": "SELECT name FROM members WHERE city = '札幌'",
        "difficulty": "easy",
    },
    {
        "id": "q2",
        "question": "Mean fee",
        "gold": "SELECT AVG(fee) AS fee FROM loans",
        "difficulty": "easy",
        "tags": ["a[/x] b"],
    },
    {
        "id": "q3",
        "question": "Late loans \x1b[31m",
        "gold": "SELECT id FROM loans WHERE state = 'Late'",
        "difficulty": "hard",
    },
    {
        "id": "q4",
        "question": "Loans by state",
        "gold": "SELECT state, COUNT(*) FROM loans GROUP BY 1",
        "difficulty": "hard",
    },
]
GOLDS = [case["gold"] for case in CASES]
ANSWERS = {
    "good": ["SELECT nam FROM members", "SELECT ROUND(AVG(fee), 1) AS fee FROM loans", GOLDS[2], GOLDS[3]],
    "[b]poor one": [GOLDS[0], "SELECT MAX(fee) FROM loans", "SELECT id FROM loans WHERE state = 'Lost'", GOLDS[3]],
}


@pytest.fixture(scope="session")
def library_run(tmp_path_factory, library):
    folder = tmp_path_factory.mktemp("scores")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SQLJURY_HOME", str(folder / "home"))
        return judged(folder, library, CASES, ANSWERS)


@pytest.fixture
def run(library_run, tmp_path):
    return shutil.copy(library_run, tmp_path)
