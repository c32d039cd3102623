"""What the rules share: building an edit, and changing conditions and lists in a query's text."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress

from sqlglot import exp

from sqljury.core.diagnose import MistakeKind
from sqljury.core.diagnose.repair.edit import Edit
from sqljury.core.diagnose.repair.query import Meaning, Query, is_outermost
from sqljury.core.diagnose.repair.wording import instead
from sqljury.core.domain.verdict import Change, Mistake
from sqljury.core.messages import Words
from sqljury.core.sql.layout import NotInTextError, Span
from sqljury.core.sql.lineage import BaseColumn, Source
from sqljury.core.sql.parse import parse

CLAUSE_KEYS = {"WHERE": "where", "HAVING": "having", "QUALIFY": "qualify"}
_BINDING: tuple[type[exp.Expr] | tuple[type[exp.Expr], ...], ...] = (
    exp.Or,
    exp.And,
    exp.Not,
    exp.Predicate,
    (exp.Add, exp.Sub, exp.DPipe),
    (exp.Mul, exp.Div, exp.IntDiv),
)
_LONGEST_CONTEXT = 60


def fault(query: Query, kind: MistakeKind, about: Iterable[BaseColumn], wrong: str = "", right: str = "") -> Mistake:
    """A fault in the first of these columns."""
    for first in about:
        found = query.column_info(first)
        return Mistake(kind.value, *((found[0].name, found[1].name) if found else ("", first.name)), wrong, right)
    return Mistake(kind.value, wrong=wrong, right=right)


def table_fault(query: Query, kind: MistakeKind, source: Source | None, wrong: str = "", right: str = "") -> Mistake:
    return Mistake(kind.value, table_behind(query, source), "", wrong, right)


def table_behind(query: Query, source: Source | None) -> str:
    """The table that a source is, or that it chiefly reads."""
    seen: set[Source] = set()
    while source and not source.table and source.query and source not in seen:
        seen.add(source)
        source = next(iter(query.sources(source.query.find(exp.Select))), None)
    return source.table.name if source and source.table else ""


def edit(node: exp.Expr, found: Mistake, wording: Words, likelihood: float, *changes: Change) -> Edit:
    return Edit(changes, found, wording, likelihood, node)


def swap(query: Query, node: exp.Expr, new: str, kind: MistakeKind | Mistake, likelihood: float) -> Edit:
    """An edit that puts new SQL in the place of an expression."""
    span, select = query.span(node), node.parent
    parsed = _parsed(query, new)
    if parsed is None:
        raise NotInTextError
    if _needs_brackets(query, parsed, node):
        new = f"({new})"
    if isinstance(kind, MistakeKind):
        kind = fault(query, kind, query.subject(node), query.plain(node), unqualified(query, new))
    wording = _in_context(query, node, Change(*span, new))
    if isinstance(node, exp.Column) and isinstance(select, exp.Select) and not is_outermost(select):
        new += f" AS {query.text(node.this)}"  # later steps know it by this name
    return edit(node, kind, wording, likelihood, Change(*span, new))


def reword(query: Query, node: exp.Expr, part: Span, new: str, kind: MistakeKind, likelihood: float) -> Edit:
    """An edit that changes some words within an expression, such as its operator."""
    change, span = Change(*part, new), query.span(node)
    after = with_change(query, span, change)
    found = fault(query, kind, query.subject(node), query.plain(node), unqualified(query, after))
    return edit(node, found, instead(after, shown(query, node)), likelihood, change)


def shown(query: Query, part: exp.Expr | Span) -> str:
    return query.on_one_line(query.text(part))


def with_change(query: Query, span: Span, change: Change) -> str:
    return query.on_one_line(query.sql[span.start : change.start] + change.text + query.sql[change.end : span.end])


def unqualified(query: Query, sql: str) -> str:
    if (parsed := _parsed(query, sql)) is None:
        return sql
    bare = parsed.transform(lambda node: exp.Column(this=node.this) if isinstance(node, exp.Column) else node)
    return bare.sql(query.dialect, comments=False)


def insertion(position: int, text: str) -> Change:
    return Change(position, position, text)


def deletion(query: Query, span: Span) -> Change:
    """Deletes the span with the space before it, unless a comment is there or the next word needs that space."""
    start = query.before(span.start).end
    is_spare = query.sql[start : span.start].isspace() and not query.sql[span.end : span.end + 1].isalnum()
    return Change(start if is_spare else span.start, span.end)


def without_item(items: list[Span], index: int) -> Change:
    """Deletes one of several items, with its comma."""
    if index:
        return Change(items[index - 1].end, items[index].end)
    return Change(items[0].start, items[1].start)


def without_condition(query: Query, node: exp.Expr) -> Change:
    """Deletes a condition with its AND or OR, or with its clause if it stands alone there."""
    while isinstance(node.parent, exp.Paren):
        node = node.parent
    span, parent = query.span(node), node.parent
    if isinstance(parent, exp.Connector):
        if node is parent.expression:
            return Change(query.span(parent.this).end, span.end)
        return Change(span.start, query.span(parent.expression).start)
    if isinstance(parent, exp.Where) and isinstance(call := parent.parent, exp.Filter):
        return Change(query.span(call.this).end, query.span(call).end)
    if isinstance(parent, exp.Where | exp.Having | exp.Qualify):
        return deletion(query, Span(query.before(span.start).start, span.end))
    raise NotInTextError


def and_also(query: Query, condition: exp.Expr, sql: str) -> tuple[Change, ...]:
    """Adds a condition to another with AND."""
    start, end = query.span(condition)
    new = f"({sql})" if isinstance(_parsed(query, sql), exp.Or) else sql
    if isinstance(condition, exp.Or):
        return insertion(start, "("), insertion(end, f") AND {new}")
    return (insertion(end, f" AND {new}"),)


def with_condition(query: Query, select: exp.Expr, keyword: str, sql: str) -> tuple[Change, ...]:
    """Adds a condition to a SELECT's WHERE, HAVING or QUALIFY."""
    if clause := select.args.get(CLAUSE_KEYS[keyword]):
        return and_also(query, clause.this, sql)
    new = f"({sql})" if isinstance(_parsed(query, sql), exp.Or) else sql  # a second edit may add another
    return (insertion(query.place_for(select, keyword), f" {keyword} {new}"),)


def likeness(one: Meaning, other: Meaning) -> float:
    """From 0 for expressions with no part in common to 1 for those with the same parts."""
    return 2 * (Counter(one) & Counter(other)).total() / (len(one) + len(other) or 1)


def brevity(sql: str) -> float:
    """A factor for SQL that is borrowed: the longer it is, the likelier it passes by hiding the mistake."""
    return 1 / (1 + max(len(sql) - 40, 0) / 40)


def suspicion(query: Query, node: exp.Expr) -> float:
    """A factor for the likelihood that an expression is wrong: small if the other query has it too."""
    return 0.25 if query.other and query.meaning(node) in query.other.meanings else 1


def support(query: Query, *kinds: type[exp.Expr]) -> float:
    """A factor for an edit that brings in such a node: large if the other query has more of them, small if none."""
    if not query.other:
        return 1
    ours, theirs = (sum(isinstance(node, kinds) for node in one.nodes) for one in (query, query.other))
    return 1.6 if theirs > ours else 1 if theirs else 0.4


def _parsed(query: Query, sql: str) -> exp.Expr | None:
    tree = parse(f"SELECT {sql}", query.dialect)
    return tree.expressions[0] if tree and len(tree.expressions) == 1 else None


def _binding(node: exp.Expr | None) -> int:
    return next((rank for rank, kind in enumerate(_BINDING) if isinstance(node, kind)), len(_BINDING))


def _needs_brackets(query: Query, new: exp.Expr, old: exp.Expr) -> bool:
    inner, outer, following = _binding(new), _binding(old.parent), query.after(query.span(old).end)
    if inner == len(_BINDING):
        return False
    if isinstance(old.parent, exp.Neg) or (following and following.key == "::"):
        return True
    is_right_operand = old.arg_key == "expression" and not isinstance(new, exp.Connector)
    return outer < len(_BINDING) and (inner < outer or (inner == outer and is_right_operand))


def _in_context(query: Query, node: exp.Expr, change: Change) -> Words:
    """Words a change with the comparison or call around it, since a bare name or value could be anywhere."""
    span = Span(change.start, change.end)
    around = node.parent if isinstance(node, exp.Column | exp.Literal | exp.Star) else None
    while isinstance(around, exp.Distinct | exp.TsOrDsToDate | exp.Interval) or (
        isinstance(around, exp.Cast) and isinstance(node, exp.Literal)
    ):
        around = around.parent
    if isinstance(around, exp.Func | exp.Binary | exp.Predicate) and not isinstance(around, exp.Connector | exp.If):
        if isinstance(around.parent, exp.Not):
            around = around.parent
        with suppress(NotInTextError):
            span = wider if len(shown(query, wider := query.span(around))) <= _LONGEST_CONTEXT else span

    keyword = _keyword_before(node)
    return instead(keyword + with_change(query, span, change), keyword + shown(query, span))


def _keyword_before(node: exp.Expr) -> str:
    if node.arg_key == "partition_by":
        return "PARTITION BY "
    keywords = {exp.Ordered: "ORDER BY ", exp.Group: "GROUP BY ", exp.Limit: "LIMIT ", exp.Offset: "OFFSET "}
    return next((keyword for kind, keyword in keywords.items() if isinstance(node.parent, kind)), "")
