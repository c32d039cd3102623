"""Takes from a witness every row and every changed value that it can do without."""

from sqljury.core.diagnose.witness.bench import Bench
from sqljury.core.diagnose.witness.data import Data, with_cell, without
from sqljury.core.diagnose.witness.links import Field

_MOST_FILLS = 4


def shrink(bench: Bench, data: Data) -> Data:
    """When time runs out, it is the smallest so far."""
    data = _fewest_rows(bench, data)
    restored = _real_values(bench, data)
    return data if restored is data else _fewest_rows(bench, restored)


def _fewest_rows(bench: Bench, data: Data) -> Data:
    span = max(map(len, data.values())) // 2 or 1
    while True:
        before = data
        for stock in bench.plan.tables:
            for end in range(len(data[stock]), 0, -span):
                if bench.is_late:
                    return data
                smaller = without(bench.plan, data, stock, max(end - span, 0), end)
                if len(smaller[stock]) < len(data[stock]) and bench.refutes(smaller):
                    data = smaller
        if span == 1 and data is before:
            return data
        span = span // 2 or 1


def _real_values(bench: Bench, data: Data) -> Data:
    """Puts back each row's own values, and replaces the NULLs that are not needed."""
    for stock, columns in bench.plan.varied.items():
        for column in columns:
            field = Field(stock, column)
            for index in range(len(data[stock])):
                values, real = data[stock][index]
                spare = stock.values[column][:_MOST_FILLS] if values[column] is None else []
                for wanted in (real[column], *spare):
                    if wanted is None or wanted == values[column] or bench.is_late:
                        continue
                    if bench.refutes(restored := with_cell(bench.plan, data, field, index, wanted)):
                        data = restored
                        break
    return data
