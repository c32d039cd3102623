"""Edits of a window: its partition, its frame, and how it ranks ties."""

from collections.abc import Iterator
from itertools import pairwise

from sqlglot import exp

from sqljury.core.diagnose import MistakeKind
from sqljury.core.diagnose.repair.edit import Edit
from sqljury.core.diagnose.repair.query import Meaning, Query
from sqljury.core.diagnose.repair.rules.making import (
    edit,
    fault,
    insertion,
    shown,
    support,
    swap,
    with_change,
    without_item,
)
from sqljury.core.diagnose.repair.wording import added, instead, removed
from sqljury.core.domain.verdict import Change, Mistake
from sqljury.core.sql.layout import NotInTextError, Span

_FRAMES = (
    "ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW",
    "ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING",
    "RANGE BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW",
)
_IGNORE_FRAMES = (exp.RowNumber, exp.Rank, exp.DenseRank, exp.Lag, exp.Lead, exp.Ntile, exp.PercentRank)


def add_partition_key(query: Query, window: exp.Expr) -> Iterator[Edit]:
    if not isinstance(window, exp.Window):
        return
    keys, start = window.args.get("partition_by") or [], _inside(query, window).start
    order = window.args.get("order")
    # A partition by all that the window is ordered by only undoes the window.
    undoing = [order.expressions[0].this] if order and len(order.expressions) == 1 else []
    for column in query.readable(window.parent_select):
        if column.meaning in map(query.meaning, [*keys, *undoing]):
            continue
        if query.other:
            likelihood = 0.8 if column.meaning in query.other.derived(dividing_keys) else 0.03
        else:
            likelihood = (
                0.3 if query.type_of(column.definition) != "number" or query.is_key(column.definition) else 0.05
            )
        change = (
            insertion(query.span(keys[-1]).end, f", {column.sql}")
            if keys
            else insertion(start, f"PARTITION BY {column.sql}" + " " * (query.sql[start] != ")"))
        )
        found = fault(query, MistakeKind.PARTITION, query.subject(column.definition), right=column.name)
        yield edit(window, found, added(f"PARTITION BY {column.sql}"), likelihood * (0.5 if keys else 1), change)


def dividing_keys(query: Query) -> set[Meaning]:
    """What the query partitions, groups or joins by."""
    keys = [key for node in query.nodes for key in node.args.get("partition_by") or ()]
    keys += [key for select in query.selects for key in group_keys(select)]
    return {query.meaning(key) for key in keys} | {(one,) for one, other in query.links if one == other}


def group_keys(select: exp.Expr) -> list[exp.Expr]:
    """The expressions that a SELECT groups by, with positions and ALL worked out."""
    if not (group := select.args.get("group")):
        return []
    if group.args.get("all"):
        return [item.unalias() for item in select.expressions if not item.find(exp.AggFunc)]
    return [selected(select, key) for key in group.expressions]


def selected(select: exp.Expr, key: exp.Expr) -> exp.Expr:
    """The item that a key names by its position, or else the key itself."""
    is_position = key.is_int and 0 < int(key.name or 0) <= len(select.expressions)
    return select.expressions[int(key.name) - 1].unalias() if is_position else key


def drop_partition_key(query: Query, window: exp.Expr) -> Iterator[Edit]:
    keys = window.args.get("partition_by") or [] if isinstance(window, exp.Window) else []
    spans = [query.span(key) for key in keys]
    for index, key in enumerate(keys):
        following = query.after(spans[0].end)
        whole = Change(query.before(spans[0].start).start, following.start if following else spans[0].end)
        is_theirs = query.other and query.meaning(key) in query.other.derived(dividing_keys)
        found = fault(query, MistakeKind.PARTITION, query.subject(key), query.plain(key))
        change = without_item(spans, index) if len(keys) > 1 else whole
        yield edit(window, found, removed(f"PARTITION BY {shown(query, key)}"), 0.25 if is_theirs else 0.5, change)


def change_frame(query: Query, window: exp.Expr) -> Iterator[Edit]:
    if not isinstance(window, exp.Window) or isinstance(window.this, _IGNORE_FRAMES) or not window.args.get("order"):
        return
    frame = _frame(query, window)
    words = query.words_in(frame) if frame.start < frame.end else []
    for before, word in pairwise(words):
        span = Span(before.start, word.end)
        if word.text.upper() in ("PRECEDING", "FOLLOWING") and before.text.upper() != "UNBOUNDED":
            yield frame_edit(query, window, span, "CURRENT ROW", 0.6 if word is words[-1] else 0.1)
            yield frame_edit(query, window, span, f"UNBOUNDED {word.text}", 0.2)
        elif word.text.upper() == "ROW":
            yield frame_edit(query, window, span, "1 PRECEDING", 0.3)
    theirs = [
        shown(other, _frame(other, node))
        for other in filter(None, [query.other])
        for node in other.nodes
        if node.args.get("spec")
    ]
    for new in dict.fromkeys([*theirs, *_FRAMES]):
        if new != shown(query, frame):
            yield frame_edit(query, window, frame, new if words else f" {new}", 0.45 if new in theirs else 0.2)


def order_window(query: Query, window: exp.Expr) -> Iterator[Edit]:
    """With ORDER BY, a window's aggregate is a running one. Without, it covers the whole partition."""
    if not isinstance(window, exp.Window) or isinstance(window.this, _IGNORE_FRAMES):
        return
    inside, found = _inside(query, window), Mistake(MistakeKind.FRAME.value)
    if order := window.args.get("order"):
        span = Span(query.before(query.span(order.expressions[0].this).start).start, inside.end)
        yield edit(window, found, removed(shown(query, span)), 0.2, Change(*span))
    elif (select := window.parent_select) and (clause := query.clause(select, "ORDER BY")):
        sql = shown(query, clause.span)
        yield edit(
            window, found, added(f"OVER ({sql})"), 0.2 * support(query, exp.Window), insertion(inside.end, f" {sql}")
        )


def drop_running_total(query: Query, window: exp.Expr) -> Iterator[Edit]:
    """Gives each row's own figure, where the query adds it to those of the rows before."""
    if isinstance(window, exp.Window) and isinstance(window.this, exp.Sum) and window.args.get("order"):
        spec = window.args.get("spec")
        if not spec or str(spec.args.get("start")).upper() == "UNBOUNDED" != str(spec.args.get("end")).upper():
            is_theirs = query.other and query.other.tree.find(exp.Window)
            yield swap(
                query, window, query.text(window.this.this), MistakeKind.RUNNING_TOTAL, 0.2 if is_theirs else 0.7
            )


def frame_edit(query: Query, window: exp.Expr, part: Span, new: str, likelihood: float) -> Edit:
    frame, change = _frame(query, window), Change(*part, new)
    before, after = shown(query, frame), with_change(query, frame, change)
    found = fault(query, MistakeKind.FRAME, query.subject(window.this), before, after)
    return edit(window, found, instead(after, before) if before else added(after), likelihood, change)


def _inside(query: Query, window: exp.Expr) -> Span:
    """What stands between the brackets after OVER."""
    words = query.words_in(window)
    over = max((at for at, word in enumerate(words) if word.text.upper() == "OVER"), default=len(words))
    if over + 2 >= len(words) or words[-1].key != ")":
        raise NotInTextError
    return Span(words[over + 1].end, words[-1].start)


def _frame(query: Query, window: exp.Expr) -> Span:
    """Where a window's frame stands, or would."""
    inside = _inside(query, window)
    end = query.before(inside.end).end
    starts = [word.start for word in query.words_in(inside) if word.text.upper() in ("ROWS", "RANGE", "GROUPS")]
    return Span(starts[-1] if starts and window.args.get("spec") else end, end)
