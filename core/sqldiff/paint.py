"""Turns marked words into the tokens of a diff, formatted or as they were written."""

import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import groupby

from sqljury.core.sqldiff.format import WordLine
from sqljury.core.sqldiff.records import Kind, Line, Mark, Token
from sqljury.core.sqldiff.words import Word, read_words, spaced

Marks = dict[Word, Mark]
_BY_WEIGHT = (Mark.SAME, Mark.HARMLESS, Mark.CHANGED, Mark.CULPRIT, Mark.ERROR)


def formatted(line: WordLine, marks: Marks, qualify: set[str]) -> Line:
    shown: Marks = {}
    for alias, group in groupby(line.words, lambda word: word.folds_to):
        if alias:
            shown[alias] = _heaviest(group, marks)
        else:
            shown |= {word: marks.get(word, Mark.SAME) for word in group}
    keyed = {shown[word] for word in shown if word.key}
    tokens = [Token("  " * line.indent, Kind.SPACE)] if line.indent else []
    for space, word in spaced(shown):
        # Commas and aliases go with a line that is marked throughout.
        mark = next(iter(keyed)) if not word.key and len(keyed) == 1 else shown[word]
        text = replace(word, qualified=True).shown if word.key in qualify else word.shown
        tokens += [Token(" ", Kind.SPACE)] * space + [Token(text, word.kind, mark)]
    return _bridged(tokens)


def as_typed(sql: str, dialect: str, lines: list[WordLine], marks: Marks) -> list[tuple[WordLine, Line]]:
    """Each line of the text, with the normal form's words that start on it."""
    starting: dict[int, list[Word]] = {}
    for line in lines:
        for word in line.words:
            starting.setdefault(word.start, []).append(word)
    result: list[tuple[WordLine, list[Token]]] = [(WordLine(0), [])]

    def add(text: str, kind: Kind, mark: Mark = Mark.SAME) -> None:
        for n, piece in enumerate(re.split(r"\r?\n", text)):
            if n:
                result.append((WordLine(0), []))
            if piece:
                result[-1][1].append(Token(piece.replace("\t", "    "), kind, mark))

    end = 0
    for raw in read_words(sql, dialect):
        if raw.start < end:
            continue
        add(sql[end : raw.start], Kind.SPACE)
        words = starting.get(raw.start, [])
        result[-1][0].words += words
        end = words[0].end if words else raw.end
        add(sql[raw.start : end], words[0].kind if len(words) == 1 else raw.kind, _heaviest(words, marks))
    return [(words, _bridged(tokens)) for words, tokens in result] if end else []


def _heaviest(words: Iterable[Word], marks: Marks) -> Mark:
    return max((marks.get(word, Mark.SAME) for word in words), key=_BY_WEIGHT.index, default=Mark.SAME)


def _bridged(tokens: list[Token]) -> Line:
    """A space between two words with one mark takes that mark."""
    for n in range(1, len(tokens) - 1):
        if tokens[n].kind is Kind.SPACE and tokens[n - 1].mark is tokens[n + 1].mark is not Mark.SAME:
            tokens[n] = Token(tokens[n].text, Kind.SPACE, tokens[n + 1].mark)
    return tuple(tokens)
