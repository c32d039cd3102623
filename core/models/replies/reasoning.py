"""Removes a model's reasoning and control tokens from its reply, so that a draft is never taken for the answer."""

import re

_NAME = r"(?:\w{1,8}:)?(?:think|thinking|thoughts?|reasoning|scratchpad)"
_MARK = re.compile(
    rf"""(?=[<\[◁aA])(?:
      (?P<open> [<◁]{_NAME}[>▷] | <\|channel\|?>(?:analysis|thought) | (?-i:\[THINK\]|\Aanalysis[A-Z])
        | <unused94> | <\|(?:start_thinking|begin_of_thought|inner_prefix)\|> )
    | (?P<close> [<\[◁]/{_NAME}[>\]▷] | <channel\|> | <unused95> | assistantfinal | \[BEGIN\ FINAL\ RESPONSE\]
        | <\|(?:end_thinking|end_of_thought|inner_suffix)\|> | <\|channel\|>final[^\n]{{0,40}}?<\|message\|> )
    | (?P<call> <\|channel\|>commentary[^\n]{{0,120}}?<\|message\|> )
    | <(?:[|｜][\w▁]{{1,40}}[|｜]?|\w{{1,20}}\||end_of_turn|eos(?:_token)?|/s)>(?:assistant(?![a-z]))?
    | <\|"\|>\}}? | \[(?:\|endofturn\||/INST)\] )""",
    re.I | re.X,
)
_QUOTE = re.compile(r"(?<!\w)'|'(?!\w)")


def without_reasoning(text: str) -> str:
    kept: list[str] = []
    start, inside = 0, False
    for mark in _MARK.finditer(text):
        if inside:
            start, inside = mark.end(), not (mark["close"] or mark["call"])
        elif not _is_quoted(text, mark):
            kept.append(text[start : mark.start()])
            if mark["close"]:  # some chat templates write the opening tag themselves
                kept.clear()
            start, inside = mark.end(), bool(mark["open"])
    return "\n".join(kept if inside else [*kept, text[start:]])


def _is_quoted(text: str, mark: re.Match[str]) -> bool:
    """Whether the mark is part of an SQL string or comment."""
    before = text[max(0, mark.start() - 200) : mark.start()].rpartition("\n")[2]
    after = text[mark.end() : mark.end() + 200].partition("\n")[0]
    in_comment = bool(mark["open"]) and ("--" in before or "/*" in before)
    return in_comment or ("'" in after and len(_QUOTE.findall(before)) % 2 == 1)
