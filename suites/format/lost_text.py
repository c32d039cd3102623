"""Refuses a question or a gold of which YAML would drop a part without a word."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from sqljury.core.errors import SqlJuryError
from sqljury.core.files.yaml_values import Loader
from sqljury.core.sql.lexer import code_only, without_comments

# By a file's top key, the fields that hold a question or SQL. Verified queries are imported as cases.
_FIELDS = {"cases": ("question", "prompt", "gold"), "verified_queries": ("question", "sql")}
_SQL_FIELDS = ("gold", "sql")
_YAML_COMMENT = re.compile(r"[ \t]+(#+(\S?).*)")
_ANCHOR_OR_TAG = re.compile(r"\A([&!]\S*\s+)+")


def refuse_lost_text(text: str, path: Path, keys: Sequence[str], scalar: Any) -> None:
    """`scalar` is the parser's event for a value in `text`, and `keys` lead to it."""
    cut = not scalar.style and _YAML_COMMENT.match(text, scalar.end_mark.index)
    may_fold = scalar.style != "|" and "--" in scalar.value
    if not (cut or may_fold) or not (field := _field(keys)):
        return
    is_sql = field in _SQL_FIELDS
    if cut and (cut[2] or cut[1].startswith("# of ") or (is_sql and _ends_in_a_string(scalar.value))):
        cause = f"YAML takes {cut[1][:40]!r} for a comment, and cuts it from `{field}`"
        hint = "Put the text in quotes, or under `|`. If it is a comment, put a space after the #."
        raise SqlJuryError(f"{path}, line {scalar.end_mark.line + 1}: {cause}.", hint)
    is_folded = may_fold and is_sql and scalar.start_mark.line < scalar.end_mark.line
    if is_folded and _code(_as_written(text, scalar)) != _code(scalar.value):
        cause = f"YAML joins the lines of `{field}` into one, so its -- comment swallows the SQL after it"
        hint = f"Write `{field}: |`, with the SQL on the lines below and no quotes around it."
        raise SqlJuryError(f"{path}, line {scalar.start_mark.line + 1}: {cause}.", hint)


def _field(keys: Sequence[str]) -> str | None:
    # An agent's later turns, and keys that are merged in, are a case's fields too.
    field = next((key for key in keys[1:] if key not in ("then", "<<")), None)
    return field if field and field in _FIELDS.get(keys[0], ()) else None


def _as_written(text: str, scalar: Any) -> str:
    """The value with every line break that its author typed."""
    source = _ANCHOR_OR_TAG.sub("", text[scalar.start_mark.index : scalar.end_mark.index])
    if scalar.style == ">":
        return source.partition("\n")[2]
    if scalar.style:
        # Between quotes a blank line is a line break. One that is escaped was meant to join its lines.
        escape = r"\\.|" if scalar.style == '"' else ""
        spaced = re.sub(rf"(?s){escape}(\n)", lambda found: found[0] + (found[1] or ""), source)
        return str(yaml.load(spaced, Loader))
    return source


def _code(sql: str) -> list[str]:
    return without_comments(sql).split()


def _ends_in_a_string(sql: str) -> bool:
    return "'" in code_only(sql) and "\\" not in sql  # which may escape a quote
