"""Whether a reply holds the Python function that was asked for. The code is parsed and never run."""

import ast
import io
import re
import textwrap
import tokenize
import warnings
from collections.abc import Iterator
from contextlib import suppress

from sqljury.core.domain.smoke import Attempt, SmokeCheck
from sqljury.core.messages import msg
from sqljury.core.models.replies.reasoning import without_reasoning
from sqljury.core.tasks.smoke.finding import Finding

_IMPORT = re.compile(r"import +([\w.]+)")


def holds(code: str, tree: ast.AST, fragment: str) -> bool:
    if wanted := _IMPORT.fullmatch(fragment.strip()):
        return any(f"{name}.".startswith(f"{wanted[1]}.") for name in _imported(tree))
    # Before Python 3.12, the code within an f-string is part of one token.
    inner = [ast.unparse(node.value) for node in ast.walk(tree) if isinstance(node, ast.FormattedValue)]
    needle, *parts = ("\0".join(["", *tokens(text), ""]) for text in (fragment, code, *inner))
    return any(needle in part for part in parts)


def tokens(code: str) -> list[str]:
    """The code's tokens without its comments. A string is one token, whichever its quotes."""
    found = []
    with suppress(tokenize.TokenError, SyntaxError):  # a fragment may leave a bracket open
        for token in tokenize.generate_tokens(io.StringIO(code).readline):
            if token.string.strip() and token.type != tokenize.COMMENT:
                mark = '"' if tokenize.tok_name[token.type] == "FSTRING_MIDDLE" else ""
                found.append(mark + token.string.replace("'", '"'))
    return found


def _imported(tree: ast.AST) -> Iterator[str]:
    for node in ast.walk(tree):
        match node:
            case ast.Import():
                yield from (alias.name for alias in node.names)
            case ast.ImportFrom():
                yield from (f"{node.module}.{alias.name}" for alias in node.names)
            case ast.Call(
                func=ast.Name(id=called) | ast.Attribute(attr=called), args=[ast.Constant(value=str(name)), *_]
            ) if called in ("__import__", "import_module"):
                yield name


_LONGEST = 50_000
_FENCED = re.compile(r"^[ \t]*```[^\n`]*\n(.*?)(?:^[ \t]*```|\Z)", re.S | re.M)
# Among prose, code is a run of lines that are indented, empty, or begin as top-level Python does.
_START = r"(?:def |async def |class |import |from \S+ import |@)"
_UNFENCED = re.compile(rf"^{_START}.*(?:\n(?:(?:{_START}|[ \t#)]|\w+ *=|\w[\w.]*\().*|$))*", re.M)


def score(check: SmokeCheck, attempt: Attempt) -> Finding | None:
    text = without_reasoning(attempt.reply.text).replace("\r\n", "\n")
    if len(text) > _LONGEST:
        return Finding(msg("the reply is longer than {most} characters", most=f"{_LONGEST:,}"))
    undefined = Finding(msg("the reply defines no function {name}", name=check.name))
    definition = re.compile(rf"\bdef +{re.escape(check.name)}\b")
    blocks = [block for block in _FENCED.findall(text) or _UNFENCED.findall(text) if definition.search(block)]
    if not blocks:
        return undefined
    code = textwrap.dedent(blocks[-1])
    try:
        with warnings.catch_warnings(action="ignore"):  # an odd escape would be printed over the screen
            tree = ast.parse(code)
    except SyntaxError as error:
        return Finding(msg("the code does not parse ({error}, line {line})", error=error.msg, line=error.lineno))
    except (ValueError, RecursionError, MemoryError):
        return Finding(msg("the code does not parse"))
    if not any(isinstance(n, ast.FunctionDef | ast.AsyncFunctionDef) and n.name == check.name for n in tree.body):
        return undefined
    if missing := [fragment for fragment in check.required if not holds(code, tree, fragment)]:
        return Finding(msg("the code lacks `{code}`", code=missing[0]))
    if present := [fragment for fragment in check.forbidden if holds(code, tree, fragment)]:
        return Finding(msg("the code holds `{code}`, which is forbidden", code=present[0]))
    return None
