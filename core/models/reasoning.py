"""Removes a model's reasoning from its reply, so that a draft is never taken for the answer."""

import re

_NAMES = "think|thinking|thought|reasoning|scratchpad"
_TAG = re.compile(
    rf"(?P<open><(?:{_NAMES})>|\[THINK\]|<\|channel\|>analysis)"
    rf"|</(?:{_NAMES})>|\[/THINK\]|<\|channel\|>final<\|message\|>",
    re.I,
)
_QUOTE = re.compile(r"(?<!\w)'|'(?!\w)")


def without_reasoning(text: str) -> str:
    kept: list[str] = []
    start, inside = 0, False
    for tag in _TAG.finditer(text):
        if tag["open"]:
            if not inside and not _is_quoted(text, tag):
                kept.append(text[start : tag.start()])
                inside = True
        elif inside:
            start, inside = tag.end(), False
        elif not _is_quoted(text, tag):
            # Some chat templates write the opening tag themselves, so all before this one was reasoning.
            kept, start = [], tag.end()
    return "\n".join(kept if inside else [*kept, text[start:]])


def _is_quoted(text: str, tag: re.Match[str]) -> bool:
    """Whether the tag is part of an SQL string or comment."""
    before = text[max(0, tag.start() - 200) : tag.start()].rpartition("\n")[2]
    after = text[tag.end() : tag.end() + 200].partition("\n")[0]
    in_comment = bool(tag["open"]) and ("--" in before or "/*" in before)
    return in_comment or ("'" in after and len(_QUOTE.findall(before)) % 2 == 1)
