"""Reads what the user's own function or endpoint reports: SQL, text, tokens, cost and steps."""

from collections.abc import Iterator, Mapping
from difflib import SequenceMatcher
from typing import Annotated, Any

import msgspec

from sqljury.core.domain.agent import NOTE, RUN_SQL, Call, Document
from sqljury.core.domain.cells import shown
from sqljury.core.domain.model import Fault, FaultKind, Reply, Usage
from sqljury.core.messages import Words, listed, msg
from sqljury.core.models.kinds import CallError

MOST_SAMPLES = 100
_MOST_STEPS = 1000
_MOST_ROWS = 50  # of a step, which are kept only to be shown
_LONGEST_CELL = 500

_Count = Annotated[int, msgspec.Meta(ge=0, lt=10**15)]


class _Step(msgspec.Struct):
    tool: str | None = None
    input: Any = None
    sql: str | None = None
    error: str | None = None
    columns: list[str] | None = None
    rows: list[list[Any]] | None = None
    row_count: _Count | None = None
    documents: list[str | int] | None = None


class _Report(msgspec.Struct):
    sql: str | Annotated[list[str | None], msgspec.Meta(max_length=MOST_SAMPLES)] | None = None
    text: str | None = None
    input_tokens: _Count | None = None
    output_tokens: _Count | None = None
    cost: Annotated[float, msgspec.Meta(ge=0, lt=1e15)] | None = None
    steps: Annotated[list[_Step | str], msgspec.Meta(max_length=_MOST_STEPS)] | None = None


def is_report(fields: object) -> bool:
    return isinstance(fields, Mapping) and ("sql" in fields or "text" in fields)


def read_report(fields: Mapping[str, Any]) -> Reply:
    """The reply that the fields describe. Raises CallError for one that is misspelt or of the wrong type."""
    try:
        report = msgspec.convert(fields, _Report)
    except msgspec.ValidationError as error:
        raise _malformed(msg("The answer has a field that cannot be read: {cause}.", cause=error)) from None
    in_steps = (slip for step in fields.get("steps") or () if isinstance(step, Mapping) for slip in _slips(step, _Step))
    if slip := next(_slips(fields, _Report), None) or next(in_steps, None):
        raise _malformed(slip)
    if not is_report(fields):
        names = listed([name[:40] for name in fields], 6) or "{}"
        raise _malformed(msg('The answer needs a field "sql" or "text", and has only {names}.', names=names))
    first, *others = (report.sql if isinstance(report.sql, list) else [report.sql]) or [None]
    return Reply(
        first or ("" if others else report.text or ""),
        usage=Usage(report.input_tokens, report.output_tokens, report.cost),
        prose=(report.text or "") if first or others else "",
        samples=tuple(sample or "" for sample in others),
        steps=None if report.steps is None else tuple(map(_call, report.steps)),
    )


def _slips(fields: Mapping[str, Any], shape: type[msgspec.Struct]) -> Iterator[Words]:
    """Names that are all but those of a missing field. Others are let be, since an endpoint may serve others too."""
    known = shape.__struct_fields__
    for name in (name for name in fields if name not in known):
        written = name[:40].casefold()
        for meant in (field for field in known if field not in fields):
            if sorted(written) == sorted(meant) or SequenceMatcher(None, written, meant).ratio() >= 0.85:
                yield msg('The answer has a field "{name}". Did you mean "{meant}"?', name=name, meant=meant)


def _call(step: _Step | str) -> Call:
    if isinstance(step, str):
        return Call(NOTE, step, rows_unknown=True)
    rows = step.rows or []
    width = max(map(len, [step.columns or [], *rows[:_MOST_ROWS]]))
    return Call(
        step.tool or (RUN_SQL if step.sql else NOTE),
        "" if step.input is None else shown(step.input),
        error=step.error or "",
        sql=step.sql or "",
        columns=(*(step.columns or ()), *[""] * width)[:width],
        rows=tuple(tuple(map(_cell, row)) for row in rows[:_MOST_ROWS]),
        row_count=max(step.row_count or 0, len(rows)),
        documents=tuple(Document(str(name)) for name in step.documents or ()),
        rows_unknown=all(part is None for part in (step.rows, step.row_count, step.documents)),
    )


def _cell(value: object) -> str | None:
    return None if value is None else shown(value)[:_LONGEST_CELL]


def _malformed(message: Words) -> CallError:
    return CallError(Fault(FaultKind.MALFORMED, message))
