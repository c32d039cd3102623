from decimal import Decimal

import pytest

from sqljury.core.domain.numbers import number_format, written


@pytest.mark.parametrize(
    ("name", "value", "text"),
    [
        ("revenue", 1234567.8900000001, "1,234,567.89"),
        ("revenue", "1234567.0", "1,234,567"),
        ("rate", 0.15624999999999997, "0.1562"),
        ("rate", 1.234567e-05, "0.00001235"),
        ("count(user_id)", 12000, "12,000"),
        ("paid", 12000, "12,000"),
        ("revenue_last_year", 5120000, "5,120,000"),
        ("orders", 2024, "2,024"),
        ("year", 2024, "2024"),
        ("年月", 202401, "202401"),
        ("customerId", 120045, "120045"),
        ("顧客ID", 120045, "120045"),
        ("郵便番号", 1500001, "1500001"),
        ("n", Decimal("12345678901234567890123456789012345678"), "12,345,678,901,234,567,890,123,456,789,012,345,678"),
        ("x", 1e300, "1e+300"),
        ("x", float("nan"), "nan"),
        ("x", None, "NULL"),
        ("x", True, "true"),
    ],
)
def test_a_number_shows_the_digits_that_matter(name, value, text):
    assert written(name, value) == text


def test_a_column_shares_its_places_and_a_small_value_is_not_shown_as_zero():
    column = number_format("price", [1200.5, 3, 19.99])
    assert [column.written(value) for value in (1200.5, 3, 0.00004)] == ["1,200.50", "3.00", "0.00004"]


@pytest.mark.parametrize(("one", "other"), [(0.1 + 0.2, 0.3), (1e15 + 0.125, 1e15), (1234.561, 1234.562), (0, 1e-30)])
def test_a_differing_digit_is_never_cut_off(one, other):
    column = number_format("x", [one])
    assert Decimal(column.written(one, other).replace(",", "")) != Decimal(column.written(other, one).replace(",", ""))


@pytest.mark.parametrize(
    ("gold", "answer", "text"),
    [
        *[(0.1562, 0.1708, "+9.3%"), (200, 100, "-50.0%"), (0.273, 27.3, "×100"), (4, 10, "×2.5"), (0, 5, "+5")],
        *[(1_000_000, 1_000_002, "+2"), (-10, -12, "-2"), (7, 7.0, ""), (7, None, "")],
    ],
)
def test_the_difference_is_a_share_where_that_tells_something(gold, answer, text):
    assert number_format("total", [gold]).difference(gold, answer) == text


def test_ids_have_no_difference():
    assert number_format("user_id", [1001]).difference(1001, 1500) == ""
