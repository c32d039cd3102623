"""An agent's pane: the expected steps beside the actual ones, with the first wrong turn marked."""

from collections.abc import Iterator, Sequence
from itertools import islice

from rich import box
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from sqljury.core.domain.agent import NOTE, SCORES, Call, Conversation, Need, Response, Turn
from sqljury.core.domain.packing import unpack
from sqljury.core.domain.table import ResultRef
from sqljury.core.domain.verdict import Place, Verdict
from sqljury.core.messages import joined, listed, msg, tr
from sqljury.core.tasks.agent.facts import mention_of, normalised
from sqljury.core.tasks.agent.scoring import tool_names
from sqljury.sessions.session import Session
from sqljury.sessions.state import GridRow
from sqljury.tui.render.details import block, pane_of, section
from sqljury.tui.render.details.tool_calls import first_rows, step_parts
from sqljury.tui.render.marks import colour
from sqljury.tui.render.text import plain

_CELLS_WORTH_READING = 50_000  # a larger gold is only counted, so that the pane never waits
_OR = msg(" or ")
_SCORE_LABELS = {"tools": msg("tools"), "sql": "SQL", "retrieval": msg("retrieval"), "answer": msg("answer")}


def detail(session: Session, row: GridRow, model: str, dark: bool) -> RenderableType:
    answer, verdict, turns = row.answers.get(model), row.verdicts.get(model), row.case.conversation
    conversation = answer.conversation if answer and answer.conversation else Conversation(())
    pane = _Pane(session, verdict, conversation, dark)
    parts: list[RenderableType] = [pane.scores()]
    if answer and answer.fault and answer.fault.body:
        parts += section(msg("What came back"), block(answer.fault.body))
    results = iter(row.ruling.golds if row.ruling else ())
    for number, turn in enumerate(turns):
        if len(turns) > 1:
            parts += [
                Text(),
                block(msg("Turn {number}: {question}", number=number + 1, question=turn.question), "bold"),
            ]
        golds = list(islice(results, len(turn.golds)))
        parts.append(pane.turn(number, turn, golds[0] if golds else None))
    return pane_of(parts)


class _Pane:
    def __init__(self, session: Session, verdict: Verdict | None, conversation: Conversation, dark: bool) -> None:
        self._session, self._verdict, self._conversation = session, verdict, conversation
        self._dark = dark
        self._good, self._bad, self._faint = (colour(tone, dark) for tone in ("good", "bad", "faint"))
        self._unmarked = verdict.wrong_at if verdict else None

    def scores(self) -> Text:
        parts = []
        for name in SCORES:
            label = _SCORE_LABELS[name]
            value = self._verdict.metrics.get(name) if self._verdict else None
            if value is None:
                parts.append(Text(f"– {label}", self._faint))
            else:
                parts.append(self._ticked(value == 1, str(label) + (f" {value:.0%}" if 0 < value < 1 else "")))
        models = (
            msg("a semantic model for each table") if self._conversation.split else msg("one merged semantic model")
        )
        said = msg("its steps are not shown") if self._conversation.opaque else models
        return Text("  ").join([*parts, Text(f"· {said}" if self._conversation.responses else "", self._faint)])

    def turn(self, number: int, turn: Turn, gold: ResultRef | None) -> Table:
        responses, split = self._conversation.responses, self._conversation.split
        response = responses[number] if number < len(responses) else Response(stopped=tr("(no answer)"))
        table = Table(box=box.SQUARE, show_edge=False, expand=True, show_lines=True, border_style=self._faint)
        for name in (tr("expected"), tr("actual")):
            table.add_column(name, ratio=1, overflow="fold")
        needs = turn.tools or ()
        waiting = {name: [need for need in needs if need.tool(split) == name] for name in tool_names(needs, split)}
        expected = {name: self._expected(name, found, turn, response, gold) for name, found in waiting.items()}
        if turn.golds and not any(need.is_table for need in needs):
            table.add_row(Group(*self._gold(turn, gold)), Text())
        # What is expected of a tool stands beside its last call, which the earlier ones led up to.
        last = {call.tool: step for step, call in enumerate(response.calls)}
        for step, call in enumerate(response.calls):
            is_stated = (
                call.tool in (*waiting, NOTE) or call.tool in tool_names(turn.may_use, split) or turn.tools is None
            )
            other = Text(tr("(allowed)"), self._faint) if is_stated else Text(tr("(not this tool)"))
            left = expected.pop(call.tool, other) if last[call.tool] == step else other
            table.add_row(left, Group(*self._actual(call, number, step)))
        for left in expected.values():
            is_unknown = self._conversation.opaque or not responses
            absent = Text(tr("(not shown)"), self._faint) if is_unknown else Text(tr("✗ never called"), self._bad)
            marks = [] if response.stopped else self._wrong_turn(number, None)
            table.add_row(left, Group(absent, *marks))
        said = [block(response.text), *([block(response.stopped, self._bad)] if response.stopped else [])]
        marks = self._wrong_turn(number, None)
        table.add_row(Group(*self._facts(turn, response)), Group(Text(tr("answer"), "bold"), *marks, *said))
        return table

    def _wrong_turn(self, turn: int, step: int | None) -> list[Text]:
        """The mark, if the verdict's first wrong turn is here and has not been marked yet."""
        if self._unmarked != Place(turn, step):
            return []
        self._unmarked = None
        return [Text(tr("▶ first wrong turn"), f"bold reverse {self._bad}")]

    def _expected(
        self, tool: str, needs: Sequence[Need], turn: Turn, response: Response, gold: ResultRef | None
    ) -> Group:
        order = tool_names(turn.order, self._conversation.split)
        after = "  " + tr("after {tool}", tool=order[order.index(tool) - 1]) if tool in order[1:] else ""
        parts: list[RenderableType] = [plain(tool, "bold") + plain(after, f"not bold {self._faint}")]
        if needs[0].is_table:
            parts.append(block(msg("over {tables}", tables=listed([need.name for need in needs], 8)), self._faint))
            last = [need for need in turn.tools or () if need.is_table][-1]
            return Group(*parts, *(self._gold(turn, gold) if last in needs else ()))
        found = {d.id for call in response.calls for d in call.documents}
        collections = self._session.state.plan.suite.collections
        documents = (d for c in collections if c.name == needs[0].name for d in c.documents if d.id in turn.documents)
        return Group(*parts, *(self._ticked(d.id in found, f"{d.id} {d.title}") for d in documents))

    def _gold(self, turn: Turn, gold: ResultRef | None) -> Iterator[RenderableType]:
        if turn.golds:
            yield block(turn.golds[0])
        if gold:
            is_small = gold.row_count * len(gold.columns) <= _CELLS_WORTH_READING
            packed = self._session.store.blob(gold.digest) if is_small else None
            yield first_rows(gold.columns, unpack(packed) if packed else [], gold.row_count, self._dark)

    def _actual(self, call: Call, turn: int, step: int) -> Iterator[RenderableType]:
        yield Text("  ").join([plain(f"{step + 1}. {call.tool}", "bold"), *self._wrong_turn(turn, step)])
        yield from step_parts(call, self._dark)

    def _facts(self, turn: Turn, response: Response) -> Iterator[Text]:
        text = normalised(response.text)
        yield Text(tr("answer"), "bold")
        for fact in turn.must:
            yield self._ticked(
                mention_of(normalised(response.prose), fact).holds, tr("holds {words}", words=joined(_OR, fact))
            )
        for barred in turn.must_not:
            yield self._ticked(not mention_of(text, [barred]).holds, tr("does not hold {words}", words=barred))

    def _ticked(self, passed: bool, text: str) -> Text:
        return Text.assemble(("✓ ", self._good) if passed else ("✗ ", self._bad), plain(text))
