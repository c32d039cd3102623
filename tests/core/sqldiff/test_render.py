import pytest

from sqljury.core.sqldiff.diff import diff_sql
from sqljury.tui.render.sql import highlighted, side_by_side, unified

GOLD = "SELECT name FROM members WHERE city = '札幌'"


def underlined(lines):
    return [line.plain[span.start : span.end] for line in lines for span in line.spans if span.style.underline]


@pytest.mark.parametrize("width", [12, 25, 80])
def test_sides_stay_level_and_within_the_width(width, schema):
    answer = f"SELECT name FROM members WHERE city = '{'神戸' * 30}' LIMIT 1"
    left, right = side_by_side(diff_sql(GOLD, answer, schema), width, dark=True)
    assert len(left) == len(right)
    assert max(line.cell_len for line in left + right) <= width
    assert "".join(line.plain[2:].strip() for line in right).count("神戸") == 30


def test_the_gutter_shows_change_without_colour(schema):
    lines = unified(diff_sql(GOLD, "SELECT name, age FROM members", schema), 60, dark=False)
    assert [line.plain.rstrip() for line in lines] == [
        "- SELECT name",
        "+ SELECT name, age",
        "  FROM members",
        "- WHERE city = '札幌'",
    ]


def test_culprit_and_error_are_underlined(schema):
    answer = GOLD.replace("札幌", "神戸")
    assert underlined(unified(diff_sql(GOLD, answer, schema, repaired=GOLD), 60, True)) == ["'札幌'", "'神戸'"]
    lines = highlighted(diff_sql("", "SELECT nme FROM members", schema, error_at=7), 60, True)
    assert underlined(lines) == ["nme"]
    assert [line.plain for line in lines] == ["! SELECT nme", "  FROM members"]


def test_text_stays_text(schema):
    lines = highlighted(diff_sql("", "SELECT 'a[/x]b\x1b[2J\n'", schema), 60, True)
    assert [line.plain for line in lines] == ["  SELECT 'a[/x]b␛[2J␊'"]
