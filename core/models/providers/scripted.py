"""A model that plays replies from a YAML file, for the demo."""

import asyncio
import json
import zlib
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, RootModel

from sqljury.core.domain.model import Fault, FaultKind, Reply, Request, ToolCall
from sqljury.core.errors import SqlJuryError
from sqljury.core.files.yaml_file import read_model
from sqljury.core.messages import joined, msg
from sqljury.core.models.kinds import CallError, Model

NO_ANSWER = "This scripted model has no answer to that question."


class _Entry(BaseModel):
    model_config = ConfigDict(extra="forbid")


class _Fault(_Entry):
    kind: FaultKind = FaultKind.SERVER
    message: str = ""
    status: int | None = None


class _ToolCall(_Entry):
    name: str | list[str]  # of a list, the first that is on offer
    arguments: dict[str, Any] | str = {}


class _IfTold(_Entry):
    """Another reply, for when one line of the prompt holds all these words."""

    words: list[str]
    text: str

    def applies(self, request: Request) -> bool:
        lines = (line for message in request.messages for line in str(message.get("content")).casefold().split("\n"))
        return any(all(word.casefold() in line for word in self.words) for line in lines)


class _Turn(_Entry):
    text: str = ""  # {result} stands for what the last tool returned
    truncated: bool = False
    fault: _Fault | str | None = None  # text is a kind, or else a message
    tool_calls: list[_ToolCall] = []
    if_told: _IfTold | None = None


_Entries = dict[str, str | _Turn | list[str | _Turn]]


class ScriptedModel(Model):
    async def check(self) -> None:
        _ = self._script

    async def ask(self, request: Request) -> Reply:
        entry = self._script.get(request.case, [])
        turns = entry if isinstance(entry, list) else [entry]
        number = sum(message.get("role") == "assistant" for message in request.messages)
        spread = zlib.crc32(f"{self.profile.name} {request.case} {number}".encode()) / 2**32
        await asyncio.sleep(float(self.profile.sampling.get("delay", 0)) * (0.5 + spread))
        turn = turns[number] if number < len(turns) else NO_ANSWER
        return _reply(_Turn(text=turn) if isinstance(turn, str) else turn, number, request)

    @cached_property
    def _script(self) -> _Entries:
        try:
            return read_model(Path(self.profile.model), RootModel[_Entries]).root
        except SqlJuryError as error:
            raise CallError(Fault(FaultKind.NO_SUCH_MODEL, joined("\n", (error.words, error.hint_words)))) from None


def _reply(turn: _Turn, number: int, request: Request) -> Reply:
    if turn.if_told and turn.if_told.applies(request):
        return Reply(turn.if_told.text)
    if fault := turn.fault:
        if isinstance(fault, str):
            fault = _Fault(kind=FaultKind(fault)) if fault in set(FaultKind) else _Fault(message=fault)
        return Reply(fault=Fault(fault.kind, fault.message or msg("A scripted fault."), fault.status))
    calls, offered = [], {tool["function"]["name"] for tool in request.tools}
    for position, call in enumerate(turn.tool_calls):
        arguments = call.arguments
        text = arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False, default=str)
        name = call.name if isinstance(call.name, str) else next((n for n in call.name if n in offered), "")
        calls.append(ToolCall(f"call_{number}_{position}", name, text))
    result = next((m["content"] for m in reversed(request.messages) if m.get("role") == "tool"), "")
    return Reply(turn.text.replace("{result}", result), tool_calls=tuple(calls), truncated=turn.truncated)
