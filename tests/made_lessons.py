"""A small shop with house rules that no question states, and a model that keeps only those that it is told."""

import json
import sqlite3
from contextlib import closing
from itertools import product

MEASURES = ("count(*)", "sum(金額)", "max(金額)", "min(金額)")
GROUPS = ("地域", "担当", "月", "経路")
GOLDS = {
    f"{group}別の{measure}は?": f"SELECT {group}, {measure} FROM 注文 WHERE %s GROUP BY 1"
    for group, measure in product(GROUPS, MEASURES)
}
RULES = "削除日時 IS NULL AND 状態 = '確定'"


def write_shop(folder, **settings):
    """Writes the database and a suite of 16 questions, and returns the suite's path."""
    folder.mkdir(exist_ok=True)
    # The rows that the rules leave out are the largest and the smallest, so that every figure depends on them.
    rows = [(n % 2, n % 3, n % 4, n % 5, 100 + n, "確定", None) for n in range(20)]
    rows += [(0, 0, 0, 0, amount, *rest) for amount in (1, 999) for rest in (("確定", "2024-01-01"), ("取消", None))]
    with closing(sqlite3.connect(folder / "shop.sqlite")) as database, database:
        database.execute("CREATE TABLE 注文 (地域 INT, 担当 INT, 月 INT, 経路 INT, 金額 INT, 状態 TEXT, 削除日時 TEXT)")
        database.executemany("INSERT INTO 注文 VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
    cases = [{"id": f"q{n}", "question": q, "gold": gold % RULES} for n, (q, gold) in enumerate(GOLDS.items())]
    lines = ["# Ours.", "id: shop", "database: shop.sqlite", *(f"{k}: {v}" for k, v in settings.items()), "cases:"]
    lines += [f"  - {json.dumps(case, ensure_ascii=False)}" for case in cases]
    (folder / "suite.yaml").write_text("\n".join(lines) + "\n", encoding="utf-8")
    return folder / "suite.yaml"


def reply(prompt):
    """Guesses the code in English and keeps deleted rows, unless the prompt says otherwise."""
    filters = ["状態 = '確定'" if "'確定'" in prompt else "状態 = 'confirmed'"]
    filters += ["削除日時 IS NULL"] * ("削除日時 IS NULL" in prompt)
    return next(gold for question, gold in GOLDS.items() if question in prompt) % " AND ".join(filters)
