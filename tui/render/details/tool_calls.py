"""A model's tool calls with what came of them, for an agent's pane and for a model that explored."""

from collections import Counter
from collections.abc import Iterator, Sequence

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from sqljury.core.domain.agent import Call, Response
from sqljury.core.domain.cells import shown
from sqljury.core.messages import COMMA, joined, msg, plural, tr
from sqljury.tui.render.details import block
from sqljury.tui.render.marks import colour
from sqljury.tui.render.text import as_lines, plain

_ROWS_SHOWN = 6
_COLUMNS_SHOWN = 12


def step_parts(call: Call, dark: bool) -> Iterator[RenderableType]:
    if call.input:
        yield block(f"“{call.input}”", "italic", 1000)
    if call.sql:
        yield block(call.sql)
    if call.error:
        yield block(f"✗ {call.error}", colour("bad", dark))
    elif call.rows_unknown:
        return
    elif call.sql or call.columns:
        yield first_rows(call.columns, call.rows, call.row_count, dark, has_more=call.has_more)
    else:
        found = call.output or "\n".join(f"→ {d.id} {d.title}" for d in call.documents)
        yield block(found or msg("→ nothing"), colour("faint", dark), 1500)


def first_rows(
    columns: Sequence[str], rows: Sequence[Sequence[object]], count: int, dark: bool, *, has_more: bool = False
) -> Group:
    """Returns the first rows, written as the model was shown them. So is a gold, which stands beside a call."""
    faint = colour("faint", dark)
    table = Table(box=None, pad_edge=False, header_style=f"underline {faint}")
    for name in [*columns[:_COLUMNS_SHOWN], "…"] if len(columns) > _COLUMNS_SHOWN else columns:
        table.add_column(plain(name), overflow="fold")
    for row in rows[:_ROWS_SHOWN]:
        table.add_row(*(plain(shown(cell)[:200], faint if cell is None else "") for cell in row[:_COLUMNS_SHOWN]))
    if has_more:
        return Group(Text(tr("→ more than {rows} rows", rows=f"{count:,}"), faint), table)
    return Group(Text(str(plural(count, "→ {count} row", "→ {count} rows")), faint), table)


def exploration_summary(responses: Sequence[Response], dark: bool) -> list[Text]:
    """How the model explored, in a line, and why it gave no answer if it was stopped."""
    calls = [call for response in responses for call in response.calls]
    counts = [f"{tool} ×{count}" for tool, count in Counter(call.tool for call in calls).most_common(4)]
    failures = sum(bool(call.error) for call in calls)
    tools = joined(COMMA, [*counts, plural(failures, "{count} error", "{count} errors") if failures else ""])
    said = plural(
        len(calls),
        "Explored in {count} step ({tools}); x shows it.",
        "Explored in {count} steps ({tools}); x shows them.",
        tools=tools,
    )
    said = said if calls else msg("It called no tool.")
    lines = [plain(f"  {said}", "dim")] if responses else []
    stops = (msg("No final answer: {why}", why=one.stopped) for one in responses if one.stopped)
    return lines + [plain(f"  {stop}", colour("bad", dark)) for stop in stops]


def exploration_lines(turns: Sequence[tuple[str, Response]], width: int, dark: bool) -> list[Text]:
    """Each question with the steps that were taken for it, and the final reply."""
    parts: list[RenderableType] = []
    for question, response in turns:
        parts += [block(question, "bold"), Text()]
        for number, call in enumerate(response.calls, 1):
            head = plain(f"{number}. {call.tool}  ", "bold")
            head += Text(tr("round {number}", number=call.round + 1), f"not bold {colour('faint', dark)}")
            parts += [head, Padding(Group(*step_parts(call, dark)), (0, 0, 1, 3))]
        said = [block(response.text), *([block(response.stopped, colour("bad", dark))] if response.stopped else [])]
        parts += [Text(tr("Final reply"), "bold"), Padding(Group(*said), (0, 0, 1, 3))]
    return as_lines(Group(*parts), width)
