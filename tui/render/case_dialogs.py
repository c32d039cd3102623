"""What a case's dialogs show: the request with its raw reply, and the small database on which a pass fails."""

import json
from collections.abc import Iterator, Sequence

from rich import box
from rich.table import Table
from rich.text import Text

from sqljury.core.domain.model import Exchange, Reply
from sqljury.core.domain.verdict import Witness
from sqljury.core.messages import msg, tr
from sqljury.tui.render.text import as_lines, beside, half_of, plain, rule, wrapped


def transcript_lines(exchanges: Sequence[Exchange], reused: str = "") -> list[Text]:
    """`reused` names the session that the replies were taken from, if any."""
    if not exchanges:
        return [plain(msg("Nothing was sent: this answer was made elsewhere, or the model was not reached."))]
    origin = msg("Reused from the session {session}, so nothing was sent in this run.", session=reused)
    lines = [plain(str(origin)), Text()] if reused else []
    for n, exchange in enumerate(exchanges, 1):
        call = f" {n}/{len(exchanges)}" if len(exchanges) > 1 else ""
        # The reply comes first, since the prompt is long and much the same each time.
        lines += [Text(tr("Reply") + call, "bold reverse"), *_reply(exchange.reply), Text()]
        lines += [Text(tr("Request") + call, "bold reverse"), plain(_json(exchange.reply.sent), "dim")]
        for message in exchange.request.messages:
            content = message.get("content") or _json(message.get("tool_calls"))
            lines += [plain(str(message.get("role")), "bold"), plain(str(content), lines=True), Text()]
        lines += [plain(msg("tool: {definition}", definition=_json(tool)), "dim") for tool in exchange.request.tools]
    return lines


def _reply(reply: Reply) -> Iterator[Text]:
    usage = reply.usage
    tokens = tr("{sent} tokens in, {received} out", sent=usage.input_tokens, received=usage.output_tokens)
    facts = [
        tr("tokens unknown") if usage.input_tokens is None else tokens,
        tr("cost unknown") if usage.cost is None else f"${usage.cost:.5f}",
        *([tr("{seconds} s", seconds=f"{usage.seconds:.2f}")] if usage.seconds is not None else []),
        *([tr("{number} tries", number=reply.tries)] if reply.tries > 1 else []),
        *([tr("cut off")] if reply.truncated else []),
    ]
    yield Text(" · ".join(facts), "dim")
    if reply.fault:
        yield plain(f"{reply.fault.kind}: {reply.fault.message}\n{reply.fault.body}", lines=True)
    if reply.reasoning:
        yield plain(reply.reasoning, "dim italic", lines=True)
    yield plain(reply.text, lines=True)
    yield from (
        plain(msg("calls {tool}({arguments})", tool=call.name, arguments=call.arguments)) for call in reply.tool_calls
    )


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def witness_lines(witness: Witness, model: str, width: int) -> list[Text]:
    half = half_of(width)
    gold, answer = _table(witness.gold_columns, witness.gold_rows), _table(witness.answer_columns, witness.answer_rows)
    sides = ((tr("gold"), gold), (model, answer))
    results = [[rule(plain(title, "bold"), half), *as_lines(table, half)] for title, table in sides]
    script = witness.sql.replace("\t", "  ").split("\n")
    rows: list[Text] = []
    for table in witness.tables:
        rows += [rule(plain(msg("the rows of {table}", table=table.name), "bold"), width)]
        rows += [*as_lines(_table(table.columns, table.rows), width), Text()]
    return [
        *wrapped([plain(witness.sentence, "bold"), Text()], width),
        *beside(results, half),
        Text(),
        *rows,
        rule(Text(tr("the whole script"), "bold"), width),
        *wrapped(map(plain, script), width, 4),
    ]


def _table(columns: Sequence[str], rows: Sequence[Sequence[str]]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, caption="" if rows else tr("no rows"))
    for name in columns:
        table.add_column(plain(name), overflow="fold")
    for row in rows:
        table.add_row(*map(plain, row))
    return table
