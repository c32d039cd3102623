"""Which models reason, and which of a user's settings would not reach the provider."""

import re
from collections.abc import Awaitable, Callable, Iterator
from typing import Any

Settings = dict[str, Any]

# For the models that people serve themselves, which litellm's table lacks.
_REASONING_FAMILIES = re.compile(
    r"think|reason|qwq|qwen-?3(?!.*(coder|instruct))|\br1\b|gpt-oss|magistral|nemotron|minimax-m|exaone-deep"
    r"|glm-?(z|4\.[5-9]|[5-9])|gemini-(2\.5|[3-9])",
    re.I,
)
_ASKS_TO_REASON = re.compile(r"(enable_)?think(ing)?|reasoning(_effort)?|thinkingConfig")


def reasons(name: str, listed_as_reasoning: bool, settings: Settings) -> bool:
    """Whether the model will reason. Such models loop or score worse at temperature 0, their makers say."""
    if (asked := _asked_to_reason(settings)) is not None:
        return asked
    # Claude reasons when it is asked to. The versions that always do take no temperature at all.
    return "claude" not in name.lower() and (listed_as_reasoning or bool(_REASONING_FAMILIES.search(name)))


def _asked_to_reason(settings: Settings) -> bool | None:
    for name, value in settings.items():
        if _ASKS_TO_REASON.fullmatch(name):
            return value not in (False, "none", "disable", {"type": "disabled"}, {"enabled": False})
        if name in ("extra_body", "chat_template_kwargs") and (asked := _asked_to_reason(value)) is not None:
            return asked
    return None


async def dropped(given: Settings, request_with: Callable[[Settings], Awaitable[object]]) -> list[str]:
    """The settings that would not reach the provider.

    litellm renames, moves and drops settings in many places, so only the finished request can tell.
    `request_with` returns that request, or None if none can be made.
    """
    whole = await request_with(given) if given else None
    if whole is None:
        return []
    names: list[str] = []
    for name, without, changed in _variants(given, nested=True):
        setting = name.partition(".")[0]
        if setting in names or await request_with(without) != whole:
            continue
        # It makes no difference, which is right if it only repeats a default. Then litellm would heed another
        # value, and would not object to this one.
        heeded = await request_with(changed) != whole
        if not heeded or await request_with({setting: given[setting], "drop_params": False}) is None:
            names.append(name)
    return names


def _variants(settings: Settings, *, nested: bool) -> Iterator[tuple[str, Settings, Settings]]:
    """Each setting's name, the settings without it, and the settings with another value for it."""
    for name, value in settings.items():
        without = {other: settings[other] for other in settings if other != name}
        yield str(name), without, settings | {name: _another(value)}
        if nested and isinstance(value, dict):
            for part, *inner in _variants(value, nested=False):
                yield f"{name}.{part}", settings | {name: inner[0]}, settings | {name: inner[1]}


def _another(value: object) -> object:
    match value:
        case bool():
            return not value
        case int() | float():
            return type(value)(value / 2) if value else 1
        case dict():
            return {name: _another(inner) for name, inner in value.items()} or {"other": 1}
        case list():
            return [*value, "other"]
    return f"{value}-other"
