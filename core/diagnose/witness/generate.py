"""Makes a small database from real rows, varied in the ways that tell queries apart."""

from random import Random
from typing import Any

from sqljury.core.diagnose.witness.data import Data, Entry, adopted, with_habits, with_own_keys
from sqljury.core.diagnose.witness.links import Field, Link
from sqljury.core.diagnose.witness.plan import Plan
from sqljury.core.diagnose.witness.stock import Stock
from sqljury.core.domain.table import Row

_OFTEN = 0.75
_SOMETIMES = 0.3


def generate(plan: Plan, chance: Random, size: int, odd_nulls: bool) -> Data:
    """With `odd_nulls`, a column may be NULL although it never is in the user's rows."""
    data: Data = {stock: [] for stock in plan.tables}
    for stock in plan.tables:
        links = plan.links_from[stock]
        is_parent = any(link.parent is stock for link in plan.links)
        most = size if is_parent else 2 * size
        count = chance.randint(2, most + (plan.largest_count if chance.random() < _OFTEN else 0) * (1 + bool(links)))
        reals = chance.sample(stock.rows, min(count, len(stock.rows)))
        reals += chance.choices(stock.rows, k=count - len(reals))
        rows = [list(real) for real in reals]
        for column in plan.varied[stock]:
            _vary(plan, Field(stock, column), rows, chance, odd_nulls)
        # Some parents are left without children, and so the others get several.
        spans = [chance.choice((2, 3, count, count)) for _ in links]
        for real, row in zip(reals, rows, strict=True):
            placed = _with_parents(data, list(zip(links, spans, strict=True)), tuple(row), chance)
            if placed is None:
                continue
            placed = with_habits(plan, stock, _like_its_kin(plan, stock, placed, data[stock]), real)
            if placed := with_own_keys(plan, stock, placed, data[stock]):
                data[stock].append(Entry(placed, real))
        chance.shuffle(data[stock])
    return data


def _vary(plan: Plan, field: Field, rows: list[list[Any]], chance: Random, odd_nulls: bool) -> None:
    stock, column = field
    if boundaries := plan.boundaries.get(field):
        pool = chance.choices(boundaries, k=chance.randint(1, 5))
        share = chance.choice((0.5, _OFTEN, 1))
    elif not field.is_key and chance.random() < 0.6:
        pool = chance.choices(stock.values[column], k=chance.randint(1, 4))
        share = chance.choice((_SOMETIMES, _OFTEN, 1))
    else:
        pool, share = [], 0
    may_be_null = stock.has_null[column] or (odd_nulls and not stock.required[column] and not _is_in_a_key(plan, field))
    null_share = _SOMETIMES if may_be_null and chance.random() < (0.5 if odd_nulls else _SOMETIMES) else 0
    for row in rows if share or null_share else ():
        if chance.random() < null_share:
            row[column] = None
        elif chance.random() < share:
            row[column] = chance.choice(pool)


def _like_its_kin(plan: Plan, stock: Stock, row: Row, others: list[Entry]) -> Row:
    values = list(row)
    for one, other in plan.dependencies[stock]:
        values[other] = next((kin[other] for kin, _ in others if kin[one] == values[one]), values[other])
    return tuple(values)


def _is_in_a_key(plan: Plan, field: Field) -> bool:
    referred = (Field(link.parent, other) for link in plan.links for _, other in link.key)
    return field in referred or any(field.column in key for key in field.stock.keys)


def _with_parents(data: Data, links: list[tuple[Link, int]], row: Row, chance: Random) -> Row | None:
    settled: set[int] = set()
    for link, span in links:
        shared = [(own, other) for own, other in link.pairs if own in settled]
        parents = [parent for parent, _ in data[link.parent] if all(row[own] == parent[other] for own, other in shared)]
        is_optional = not shared and all(link.child.has_null[own] for own, _ in link.key)
        if parents and not (is_optional and chance.random() < _SOMETIMES):
            row = adopted(link, row, chance.choice(parents[:span]))
        elif is_optional or (not data[link.parent] and _is_nullable(link)):
            row = tuple(None if n in dict(link.key) else value for n, value in enumerate(row))
        elif link.parent is link.child:
            row = adopted(link, row, row)
        else:
            return None
        settled.update(own for own, _ in link.pairs)
    return row


def _is_nullable(link: Link) -> bool:
    return not any(link.child.required[own] for own, _ in link.key)
