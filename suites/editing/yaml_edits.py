"""Changes values in YAML or JSON text in place. Dumping the whole file again would reflow its other lines."""

import json
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import yaml

from sqljury.core.errors import SqlJuryError
from sqljury.core.files.yaml_values import compose, is_json
from sqljury.core.messages import msg
from sqljury.suites.editing.suite_text import indented, yaml_text

_ALIAS = re.compile(r"\s*:\s*\*[^\s,\]}]+")
_LINE_END = re.compile(r"[\r\n]")
_COMMENT_LINE = re.compile(r"\s*\n( *)#[^\r\n]*")
_COMMENT = re.compile(r"[ \t]*#[^\r\n]*")


class YamlEdits:
    def __init__(self, text: str, path: Path) -> None:
        root = compose(text, path)
        if not isinstance(root, yaml.MappingNode):
            raise SqlJuryError(
                msg("{path} is laid out in a way that cannot be edited.", path=path), msg("Change it by hand.")
            )
        self.root = root
        self._text = text
        self._json = is_json(path)
        self._newline = "\r\n" if "\r\n" in text else "\n"
        self._splices: list[tuple[int, int, str]] = []

    def result(self) -> str:
        pieces, done = [], 0
        for start, end, new in sorted(self._splices, key=lambda splice: splice[:2]):
            pieces += [self._text[done:start], new.replace("\n", self._newline)]
            done = end
        return "".join([*pieces, self._text[done:]])

    def set(self, mapping: yaml.Node, name: str, value: object, *, after: int = -1) -> None:
        """Sets a key, or with None removes it. A new key follows the entry at `after`."""
        key, old = entry(mapping, name) or (None, None)
        if key is None or old is None:
            self._add(mapping, name, value, after)
        elif _is_flow(mapping):
            start, new = key.start_mark.index, self._flow_entry(name, value)
            if value is None and _is_removable(mapping, key):
                previous = self._end(*mapping.value[mapping.value.index((key, old)) - 1])
                # The comma goes with the key, unless a comment stands between them.
                if self._text[previous:start].strip() == ",":
                    start, new = previous, ""
            self._splices.append((start, self._end(key, old), new))
        else:
            self._replace(key, old, "" if value is None and _is_removable(mapping, key) else yaml_text({name: value}))

    def append(self, mapping: yaml.Node, name: str, items: list[object], whole: object) -> None:
        """Add items to the list under a key. `whole` is the value with them, for where there is no list yet."""
        key, old = entry(mapping, name) or (None, None)
        if key is None or not isinstance(old, yaml.SequenceNode) or not old.value or _is_alias(key, old):
            self.set(mapping, name, whole)
            return
        last = old.value[-1]
        end = self._end(None, last)
        if _is_flow(old):
            self._splices.append((end, end, "".join(self._comma(last) + self._flow(item) for item in items)))
        else:
            spaced = isinstance(last, yaml.MappingNode) and not _is_flow(last)
            line = self._text[self._line_start(last.start_mark.index) : last.start_mark.index]
            column = len(line) - len(line.lstrip(" ")) if "-" in line else old.start_mark.column
            self._insert_lines(end, "".join("\n" * spaced + yaml_text([item]) for item in items), column)

    def remove_item(self, item: yaml.Node) -> None:
        """Removes an item of a list that has a line for each, with the comments on its own lines."""
        dash = self._text.rfind("-", 0, item.start_mark.index)
        self._splices.append((self._line_start(dash) - len(self._newline), self._line_end(self._end(None, item)), ""))

    def _add(self, mapping: yaml.Node, name: str, value: object, after: int) -> None:
        key, last = mapping.value[after]
        end = self._end(key, last)
        if _is_flow(mapping):
            self._splices.append((end, end, self._comma(key) + self._flow_entry(name, value)))
        else:
            self._insert_lines(end, yaml_text({name: value}), key.start_mark.column)

    def _replace(self, key: yaml.Node, old: yaml.Node, lines: str) -> None:
        """Replaces a value. Its comments move beside the key, where a `|` block cannot swallow them."""
        start, column = key.start_mark.index, key.start_mark.column
        end = self._line_end(self._end(key, old))
        comments = "".join(self._comments(key, old, end))
        if key.value in ("gold", "question"):
            # After a gold that needs no quotes, #note would be refused as a part of it that YAML cuts off.
            comments = re.sub(r"^(\s*#+)(?=[^\s#])", r"\1 ", comments)
        first, newline, rest = lines.removesuffix("\n").partition("\n")
        # A `|` block would take in a comment below it, unless the block is indented further.
        depth = max([column, *(len(found[1]) for found in self._hanging_comments(end, column))])
        new = (first + comments).lstrip() + newline + indented(rest, depth)
        if not new:
            start = self._line_start(start) - len(self._newline)
        self._splices.append((start, end, new))

    def _insert_lines(self, offset: int, lines: str, column: int) -> None:
        end = self._line_end(offset)
        end = max([end, *(found.end() for found in self._hanging_comments(end, column))])
        self._splices.append((end, end, "\n" + indented(lines.removesuffix("\n"), column)))

    def _hanging_comments(self, end: int, column: int) -> Iterator[re.Match[str]]:
        """The comment lines after `end` that are indented past the column."""
        while (found := _COMMENT_LINE.match(self._text, end)) and len(found[1]) > column:
            yield found
            end = found.end()

    def _comments(self, key: yaml.Node, value: yaml.Node, end: int) -> Iterator[str]:
        offset = key.end_mark.index
        for scalar in () if _is_alias(key, value) else _scalars(value):
            start = scalar.start_mark.index
            if start >= offset:
                yield from self._comments_in(offset, self._line_end(start) if scalar.style in ("|", ">") else start)
                offset = self._end(None, scalar)
        yield from self._comments_in(offset, end)

    def _comments_in(self, start: int, end: int) -> list[str]:
        return [" " * (found[0] == "#") + found for found in _COMMENT.findall(self._text, start, end)]

    def _end(self, key: yaml.Node | None, value: yaml.Node) -> int:
        """Where a value's own text stops. The parser's mark runs on over blank lines and comments."""
        if key and (alias := _ALIAS.match(self._text, key.end_mark.index)):
            return alias.end()
        if isinstance(value, yaml.MappingNode) and not _is_flow(value):
            return self._end(*value.value[-1])
        if isinstance(value, yaml.SequenceNode) and not _is_flow(value):
            return self._end(None, value.value[-1])
        start: int = value.start_mark.index
        return start + len(self._text[start : value.end_mark.index].rstrip(" \t\r\n"))

    def _comma(self, previous: yaml.Node) -> str:
        """What comes before a new neighbour: a new line if the previous one has its own."""
        before = self._text[max(0, previous.start_mark.index - 200) : previous.start_mark.index]
        indent = re.search(r"\n[ \t]*\Z", before)
        return f",{indent[0] if indent else ' '}"

    def _flow_entry(self, name: str, value: object) -> str:
        return f"{self._flow(name)}: {self._flow(value)}"

    def _flow(self, value: object) -> str:
        return json.dumps(value, ensure_ascii=False) if self._json else yaml_text((value,)).strip()[1:-1]

    def _line_start(self, offset: int) -> int:
        return self._text.rfind("\n", 0, offset) + 1

    def _line_end(self, offset: int) -> int:
        return found.start() if (found := _LINE_END.search(self._text, offset)) else len(self._text)


def entry(mapping: yaml.Node, name: str) -> tuple[yaml.Node, yaml.Node] | None:
    return next(((key, value) for key, value in mapping.value if key.value == name), None)


def block_items(mapping: yaml.Node, name: str) -> list[yaml.Node]:
    """Returns the items under a key, if they are written out there, each on lines of its own."""
    key, value = entry(mapping, name) or (None, None)
    is_block = key and isinstance(value, yaml.SequenceNode) and not _is_flow(value) and not _is_alias(key, value)
    return list(value.value) if value and is_block else []


def _scalars(node: yaml.Node) -> Iterator[yaml.ScalarNode]:
    if isinstance(node, yaml.ScalarNode):
        yield node
        return
    for child in chain.from_iterable(node.value) if isinstance(node, yaml.MappingNode) else node.value:
        yield from _scalars(child)


def _is_removable(mapping: yaml.Node, key: yaml.Node) -> bool:
    # The first key shares its line with the dash, and a merged value would show through.
    return key is not mapping.value[0][0] and not entry(mapping, "<<")


def _is_flow(node: yaml.Node) -> bool:
    return isinstance(node, yaml.CollectionNode) and bool(node.flow_style)


def _is_alias(key: yaml.Node, value: yaml.Node) -> bool:
    # An alias is given as the node of its anchor, which stands further up.
    return bool(value.start_mark.index < key.start_mark.index)
