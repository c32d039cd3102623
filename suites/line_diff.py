"""A unified diff of two texts. difflib's own matching takes minutes when thousands of cases change."""

from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

from rapidfuzz.distance import Levenshtein


class _Matcher(SequenceMatcher[str]):
    """difflib's grouping into hunks, over rapidfuzz's alignment."""

    def __init__(self, old: list[str], new: list[str]) -> None:
        self._steps = Levenshtein.opcodes(old, new).as_list()

    def get_opcodes(self) -> list[Any]:
        return self._steps


def unified_diff(before: str, after: str, source: Path, target: Path) -> str:
    if before == after:
        return ""
    old, new = (text.replace("\r\n", "\n").removesuffix("\n").split("\n") for text in (before, after))
    lines = [f"--- {source}", f"+++ {target}"]
    for hunk in _Matcher(old, new).get_grouped_opcodes():
        (_, old_start, _, new_start, _), (_, _, old_end, _, new_end) = hunk[0], hunk[-1]
        lines.append(f"@@ -{old_start + 1},{old_end - old_start} +{new_start + 1},{new_end - new_start} @@")
        for step, old_from, old_to, new_from, new_to in hunk:
            lines += [(" " if step == "equal" else "-") + line for line in old[old_from:old_to]]
            lines += ["+" + line for line in new[new_from:new_to] if step != "equal"]
    return "\n".join([*lines, ""])
