"""YAML or JSON text as plain values, without YAML 1.1's surprises and within fixed bounds."""

import json
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import yaml

from sqljury.core.errors import SqlJuryError, error_on_line, line_of
from sqljury.core.messages import Words, msg

MAX_DEPTH = 64
Loader: Any = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
# How an unquoted scalar is read.
Reading = Callable[[str], object]
# Sees each YAML scalar as it is parsed, and may refuse it. It gets the text, its path, the keys above and the event.
Check = Callable[[str, Path, Sequence[str], Any], None]

_WORDS: dict[str, object] = {
    **dict.fromkeys(["", "~", "null", "Null", "NULL"]),
    **dict.fromkeys(["true", "True", "TRUE"], True),
    **dict.fromkeys(["false", "False", "FALSE"], False),
}
_WHOLE = re.compile(r"[-+]?[0-9]{1,100}")
_DECIMAL = re.compile(r"[-+]?([0-9]{1,100}(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]{1,2})?")
_TAGS = {None, "!", *(f"tag:yaml.org,2002:{name}" for name in ("str", "seq", "map"))}
_FULL_WIDTH_SYNTAX = re.compile(r"^[ -]*(\u3000|[a-z_]+(：|:\u3000))", re.MULTILINE)
_QUOTE_HINT = msg(
    "Indent with spaces, not tabs. Put text that holds ': ' or starts with a symbol in quotes, or under `|`."
)
# The parser's errors have no codes, so they are told apart by their text, in which its C and Python forms differ.
_PROBLEMS = {
    "unknown escape|hexa?decimal": msg("a backslash between double quotes must be written twice"),
    "quoted scalar": msg("a quote is never closed"),
    "a flow (sequence|mapping|node)": msg("a bracket is not closed, or a comma is missing"),
    "mapping values are not allowed": msg("the line is indented too far, or its text holds ': '"),
    "expected ':'": msg("a key has no ': ' after it"),
    "a block (mapping|collection)": msg("the indentation does not line up, or text follows a closing quote"),
    "cannot start any token": msg("a value starts with a symbol"),
}


def as_value(text: str) -> object:
    if text in _WORDS:
        return _WORDS[text]
    return int(text) if _WHOLE.fullmatch(text) else float(text) if _DECIMAL.fullmatch(text) else text


def as_typed(text: str) -> object:
    """A number only where nothing is lost by it: 7 and 1.5, but not 007 or 1.10."""
    value = as_value(text)
    return value if text in _WORDS or str(value) == text else text


def is_json(path: Path) -> bool:
    return path.suffix.lower() == ".json"


def parse_values(text: str, path: Path, reading: Reading = as_typed, check: Check | None = None) -> object:
    return parse_json(text, path, reading) if is_json(path) else _parse_yaml(text, path, reading, check)


def parse_json(text: str, path: Path, reading: Reading = as_typed, *, line: int = 1) -> object:
    """Parses JSON that begins on this `line`."""

    def unique(pairs: list[tuple[str, object]]) -> dict[str, object]:
        mapping = dict(pairs)
        if len(mapping) < len(pairs):
            seen: set[str] = set()
            for key, _ in pairs:
                if key in seen:
                    places = [match.start() for match in re.finditer(rf'"{re.escape(key)}"\s*:', text)]
                    # With more than two, only a parser that keeps places could say which one it is.
                    at = line + text.count("\n", 0, places[1]) if len(places) == 2 else None
                    raise _repeated(path, at, key)
                seen.add(key)
        return mapping

    try:
        return json.loads(text, object_pairs_hook=unique, parse_int=reading, parse_float=reading, strict=False)
    except json.JSONDecodeError as error:
        place = line_of(path, line + error.lineno - 1)
        hint = msg("Look for a missing or extra comma, quote or bracket near column {colno}.", colno=error.colno)
        raise SqlJuryError(msg("{place}: this is not valid JSON ({msg}).", place=place, msg=error.msg), hint) from None
    except RecursionError:
        raise _too_deep(path, line) from None


def compose(text: str, path: Path) -> yaml.Node | None:
    """The nodes, with their places, of text that parse_values has accepted."""
    if is_json(path):
        # JSON is YAML but for these, which are masked without moving anything.
        text = re.sub(r"[\x7f-\x9f\u2028\u2029\ufffe\uffff]", "?", re.sub(r"\\u[dD]", r"\\u0", text))
        text = text.replace("\t", " ")
    try:
        return yaml.compose(text, Loader)
    except yaml.YAMLError:
        return None


def _parse_yaml(text: str, path: Path, reading: Reading, check: Check | None) -> object:
    try:
        return _Builder(text, path, reading, check).document()
    except yaml.MarkedYAMLError as error:
        if wide := _FULL_WIDTH_SYNTAX.search(text):
            line = text.count("\n", 0, wide.start()) + 1
            cause: Words = msg("a full-width space or colon stands where YAML needs a plain one")
            raise error_on_line(path, line, cause, msg("Type it again with the input method off.")) from None
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        start = error.context_mark.line + 1 if error.context_mark else line
        cause = _problem(error, text)
        if start != line:
            cause = msg("{cause}, in the part that starts on line {line}", cause=cause, line=start)
        raise SqlJuryError(
            msg("{path}, line {line}: this is not valid YAML ({cause}).", path=path, line=line, cause=cause),
            _QUOTE_HINT,
        ) from None
    except yaml.reader.ReaderError as error:
        line = text.encode().count(b"\n", 0, error.position) + 1
        raise SqlJuryError(
            msg("{path}, line {line}: YAML allows no control character.", path=path, line=line), msg("Remove it.")
        ) from None


def _problem(error: yaml.MarkedYAMLError, text: str) -> Words:
    """Why the parser stopped. Only a rare cause is left in its own words."""
    if error.problem_mark and text.startswith("\t", error.problem_mark.index):
        return msg("a tab stands where YAML needs spaces")
    said = f"{error.context}: {error.problem}"
    return next((cause for pattern, cause in _PROBLEMS.items() if re.search(pattern, said)), error.problem or "")


class _Builder:
    """Builds values straight from the parser's events: faster than yaml.load, and it can stop early."""

    def __init__(self, text: str, path: Path, reading: Reading, check: Check | None) -> None:
        self.next = Loader(text).get_event
        self.text = text
        self.path = path
        self.reading = reading
        self.check = check
        self.keys: list[str] = []
        self.anchors: dict[str, tuple[object, int]] = {}  # each with its size once aliases are spelt out
        self.size = 0
        self.max_size = 1_000_000 + 10 * len(text)

    def document(self) -> object:
        self.next()
        if isinstance(self.next(), yaml.StreamEndEvent):
            return None
        value = self.value(self.next(), 0)
        self.next()
        if isinstance(self.next(), yaml.DocumentStartEvent):
            following = self.next()
            if getattr(following, "value", None) != "":
                raise self.error(following, msg("a second YAML document starts here"), msg("Remove the `---` line."))
        return value

    def value(self, event: Any, depth: int) -> object:
        kind = type(event)
        if kind is yaml.AliasEvent:
            return self.alias(event)
        if event.tag not in _TAGS:
            raise self.error(
                event, msg("the tag {tag} is not allowed", tag=repr(event.tag)), msg("Remove it, or quote the text.")
            )
        before = self.size
        self.size += 1
        value: object
        if kind is yaml.ScalarEvent:
            self.size += len(event.value)
            if self.check:
                self.check(self.text, self.path, self.keys, event)
            value = event.value if event.style or event.tag else self.reading(event.value)
        elif depth >= MAX_DEPTH:
            raise _too_deep(self.path, event.start_mark.line + 1)
        elif kind is yaml.MappingStartEvent:
            value = self.mapping(depth + 1)
        else:
            value = items = list[object]()
            while type(item := self.next()) is not yaml.SequenceEndEvent:
                items.append(self.value(item, depth + 1))
        if event.anchor:
            self.anchors[event.anchor] = value, self.size - before
        return value

    def mapping(self, depth: int) -> dict[str, object]:
        mapping: dict[str, object] = {}
        while type(key := self.next()) is not yaml.MappingEndEvent:
            line = key.start_mark.line + 1
            if type(key) is not yaml.ScalarEvent:
                raise self.error(key, msg("a key must be plain text"), _QUOTE_HINT)
            if key.value in mapping:
                raise _repeated(self.path, line, key.value)
            self.size += len(key.value)
            self.keys.append(key.value)
            mapping[key.value] = self.value(self.next(), depth)
            self.keys.pop()
        if "<<" in mapping:
            merged = mapping.pop("<<")
            for defaults in merged if isinstance(merged, list) else [merged]:
                if not isinstance(defaults, dict):
                    raise self.error(key, msg("`<<` takes a mapping"), msg("Write `<<: *name`."))
                mapping = defaults | mapping
        return mapping

    def alias(self, event: Any) -> object:
        if event.anchor not in self.anchors:
            raise self.error(event, msg("*{anchor} refers to nothing above it", anchor=event.anchor), _QUOTE_HINT)
        value, size = self.anchors[event.anchor]
        self.size += size
        if self.size > self.max_size:
            raise self.error(event, msg("aliases make this file far larger than it looks"), msg("Use fewer aliases."))
        return value

    def error(self, event: Any, cause: Words, hint: Words) -> SqlJuryError:
        return error_on_line(self.path, event.start_mark.line + 1, cause, hint)


def _repeated(path: Path, line: int | None, key: str) -> SqlJuryError:
    place = line_of(path, line) if line else path
    return SqlJuryError(
        msg("{place}: the key {key} is given twice.", place=place, key=repr(key)), msg("Keep one of them.")
    )


def _too_deep(path: Path, line: int) -> SqlJuryError:
    return SqlJuryError(
        msg(
            "{path}, line {line}: nested more than {max_depth} levels deep.", path=path, line=line, max_depth=MAX_DEPTH
        ),
        msg("Flatten it."),
    )
