"""A small database on which a passing answer fails, with both results."""

from collections.abc import Sequence

from rich import box
from rich.table import Table
from rich.text import Text

from sqljury.core.domain.verdict import Witness
from sqljury.tui.render.console import plain
from sqljury.tui.render.text import as_lines, beside, half_of, rule, wrapped


def witness_lines(witness: Witness, model: str, width: int) -> list[Text]:
    half = half_of(width)
    results = [
        [rule(plain(title, "bold"), half), *as_lines(_table(columns, rows), half)]
        for title, columns, rows in (
            ("gold", witness.gold_columns, witness.gold_rows),
            (model, witness.answer_columns, witness.answer_rows),
        )
    ]
    script = witness.sql.replace("\t", "  ").split("\n")
    rows = [line for line in script if line.startswith("INSERT")]
    return [
        *wrapped([plain(witness.sentence, "bold"), Text()], width),
        *beside(results, half),
        rule(Text("the rows", "bold"), width),
        *wrapped((plain(line.removeprefix("INSERT INTO ")) for line in rows), width, 4),
        rule(Text("the whole script", "bold"), width),
        *wrapped(map(plain, script), width, 4),
    ]


def _table(columns: Sequence[str], rows: Sequence[Sequence[str]]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, caption="" if rows else "no rows")
    for name in columns:
        table.add_column(plain(name), overflow="fold")
    for row in rows:
        table.add_row(*map(plain, row))
    return table
