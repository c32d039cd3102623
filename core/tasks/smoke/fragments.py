"""Whether Python code holds a fragment: by whole tokens, so never inside a name, a string or a comment."""

import ast
import io
import re
import tokenize
from collections.abc import Iterator
from contextlib import suppress

_IMPORT = re.compile(r"import +([\w.]+)")


def holds(code: str, tree: ast.AST, fragment: str) -> bool:
    if wanted := _IMPORT.fullmatch(fragment.strip()):
        return any(f"{name}.".startswith(f"{wanted[1]}.") for name in _imported(tree))
    # Before Python 3.12, the code within an f-string is part of one token.
    inner = [ast.unparse(node.value) for node in ast.walk(tree) if isinstance(node, ast.FormattedValue)]
    needle, *parts = ("\0".join(["", *tokens(text), ""]) for text in (fragment, code, *inner))
    return any(needle in part for part in parts)


def tokens(code: str) -> list[str]:
    """A string is one token, whichever its quotes."""
    found = []
    with suppress(tokenize.TokenError, SyntaxError):  # a fragment may leave a bracket open
        for token in tokenize.generate_tokens(io.StringIO(code).readline):
            if token.string.strip() and token.type != tokenize.COMMENT:
                mark = '"' * (tokenize.tok_name[token.type] == "FSTRING_MIDDLE")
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
