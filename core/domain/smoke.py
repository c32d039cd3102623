"""A smoke task, and what a model made of it."""

from typing import Any

from sqljury.core.domain.model import Reply
from sqljury.core.domain.record import Record


class SmokeCheck(Record, frozen=True):
    scorer: str  # coding, json_schema or tool_call
    system: str = ""
    name: str = ""  # of the function to write, or of the tool to call
    required: tuple[str, ...] = ()  # fragments of code, keys or arguments, by scorer
    forbidden: tuple[str, ...] = ()
    tools: tuple[dict[str, Any], ...] = ()  # in OpenAI's format
    tool_choice: str | None = None


class Attempt(Record, frozen=True):
    reply: Reply
    # Whether offering tools made the prompt longer. Measured only when none was called.
    saw_tools: bool | None = None
