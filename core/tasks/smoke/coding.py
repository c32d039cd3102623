"""Whether a reply holds the Python function that was asked for. The code is parsed and never run."""

import ast
import re
import textwrap
import warnings

from sqljury.core.domain.smoke import Attempt, SmokeCheck
from sqljury.core.models.reasoning import without_reasoning
from sqljury.core.tasks.smoke.finding import Finding
from sqljury.core.tasks.smoke.fragments import holds

_LONGEST = 50_000
_FENCED = re.compile(r"^[ \t]*```[^\n`]*\n(.*?)(?:^[ \t]*```|\Z)", re.S | re.M)
# Among prose, code is a run of lines that are indented, empty, or begin as top-level Python does.
_START = r"(?:def |async def |class |import |from \S+ import |@)"
_UNFENCED = re.compile(rf"^{_START}.*(?:\n(?:(?:{_START}|[ \t#)]|\w+ *=|\w[\w.]*\().*|$))*", re.M)


def score(check: SmokeCheck, attempt: Attempt) -> Finding | None:
    text = without_reasoning(attempt.reply.text).replace("\r\n", "\n")
    if len(text) > _LONGEST:
        return Finding(f"the reply is longer than {_LONGEST:,} characters")
    undefined = Finding(f"the reply defines no function {check.name}")
    definition = re.compile(rf"\bdef +{re.escape(check.name)}\b")
    blocks = [block for block in _FENCED.findall(text) or _UNFENCED.findall(text) if definition.search(block)]
    if not blocks:
        return undefined
    code = textwrap.dedent(blocks[-1])
    try:
        with warnings.catch_warnings(action="ignore"):  # an odd escape would be printed over the screen
            tree = ast.parse(code)
    except SyntaxError as error:
        return Finding(f"the code does not parse ({error.msg}, line {error.lineno})")
    except (ValueError, RecursionError, MemoryError):
        return Finding("the code does not parse")
    if not any(isinstance(n, ast.FunctionDef | ast.AsyncFunctionDef) and n.name == check.name for n in tree.body):
        return undefined
    if missing := [fragment for fragment in check.required if not holds(code, tree, fragment)]:
        return Finding(f"the code lacks `{missing[0]}`")
    if present := [fragment for fragment in check.forbidden if holds(code, tree, fragment)]:
        return Finding(f"the code holds `{present[0]}`, which is forbidden")
    return None
