"""Sentences as a template with its arguments, worded in the reader's language only when they are shown.

Build one with `msg` or `plural`, whose literal templates Babel extracts, and word it with `str`. `tr` does both.
In a template, `{name}` stands for an argument, and `{Name}` for the same with a capital first letter.
"""

import gettext
import os
import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache
from pathlib import Path

import msgspec

CATALOGUES = Path(__file__).with_name("locale")
# Not str.format: a template may come from someone else's session, and must not reach attributes or set widths.
_PLACEHOLDER = re.compile(r"( ?)\{(\w+)\}( ?)")
_ENGLISH = gettext.NullTranslations()


class Message(msgspec.Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    template: str
    arguments: "tuple[tuple[str, str | Message], ...]" = ()
    plural: str = ""  # the template for any count but one
    count: int = 0

    def __str__(self) -> str:
        return _translated(self, CATALOGUES, language())

    def __format__(self, spec: str) -> str:
        return format(str(self), spec)


# A plain str is somebody else's text, such as a name, a value or an engine's error, and is never translated.
Words = str | Message


def msg(template: str, /, **arguments: object) -> Message:
    """A sentence or a phrase. Arguments that are not messages become text at once."""
    return Message(template, _pairs(arguments))


def plural(count: int, one: str, many: str, /, **arguments: object) -> Message:
    """A message that depends on a number, which its templates name as `{count}`."""
    return Message(one, _pairs(arguments), many, count)


def tr(template: str, /, **arguments: object) -> str:
    """A sentence in the reader's language, for text that is shown at once and never stored."""
    return str(Message(template, _pairs(arguments)))


def language() -> str:
    """The reader's language, such as "ja": SQLJURY_LANG, or else the locale's. English if it has no catalogue."""
    return _language(os.environ.get("SQLJURY_LANG"))


def joined(separator: Words, parts: Iterable[Words]) -> Words:
    """The parts that are not empty, with the separator between them."""
    kept = [part for part in parts if part]
    if len(kept) < 2:
        return kept[0] if kept else ""
    if isinstance(separator, str) and all(isinstance(part, str) for part in kept):
        return separator.join(map(str, kept))
    names = list(map(str, range(len(kept))))
    return Message("{_}".join(f"{{{name}}}" for name in names), (("_", separator), *zip(names, kept, strict=True)))


def listed(items: Sequence[Words], most: int = 3) -> Words:
    """The items as "a, b and c", or past `most` of them as "a, b, c and 2 more"."""
    if len(items) > most:
        return msg("{items} and {rest} more", items=joined(COMMA, items[:most]), rest=f"{len(items) - most:,}")
    if len(items) > 1:
        return msg("{items} and {last}", items=joined(COMMA, items[:-1]), last=items[-1])
    return items[0] if items else ""


def either(items: Iterable[Words]) -> Words:
    """The items as "a or b or c"."""
    return joined(msg(" or "), items)


def english(words: Words) -> str:
    """The words in English whatever the reader's language, for what is sent to a model."""
    return _worded(words, _ENGLISH)


def plain_text(words: Words) -> str:
    """Only what is not ours in the words, such as a provider's error, for logic that has to search it."""
    return words if isinstance(words, str) else "\n".join(plain_text(value) for _, value in words.arguments)


def map_plain_text(words: Words, change: Callable[[str], str]) -> Words:
    """The words with `change` applied to all that is not ours, however deep, as when a key is hidden."""
    if isinstance(words, str):
        return change(words)
    arguments = tuple([(name, map_plain_text(value, change)) for name, value in words.arguments])
    return msgspec.structs.replace(words, arguments=arguments)


def _pairs(arguments: dict[str, object]) -> tuple[tuple[str, Words], ...]:
    return tuple([(name, value if isinstance(value, Message) else str(value)) for name, value in arguments.items()])


@cache
def _language(chosen: str | None) -> str:
    names = [chosen, *map(os.environ.get, ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"))]  # in gettext's order
    code = next(filter(None, names), "en")[:2].lower()
    return code if code.isalpha() and (CATALOGUES / code).is_dir() else "en"


@lru_cache(maxsize=4096)  # a session says the same few things thousands of times
def _translated(message: Message, folder: Path, language: str) -> str:
    return _worded(message, _catalogue(folder, language))


def _worded(words: Words, catalogue: gettext.NullTranslations) -> str:
    if isinstance(words, str):
        return words
    values = {name: _worded(value, catalogue) for name, value in words.arguments}
    if words.plural:
        template = catalogue.ngettext(words.template, words.plural, words.count)
        values["count"] = f"{words.count:,}"
    else:
        template = catalogue.gettext(words.template)

    def filled(placeholder: re.Match[str]) -> str:
        before, name, after = placeholder.groups()
        text = values.get(name.lower(), f"{{{name}}}")
        text = text[:1].upper() + text[1:] if name[0].isupper() else text
        # A Japanese template leaves spaces for a Latin name, and has no need of them around Japanese.
        before = "" if _are_japanese(template[: placeholder.start()][-1:], text[:1]) else before
        after = "" if _are_japanese(text[-1:], template[placeholder.end() :][:1]) else after
        return before + text + after

    return _PLACEHOLDER.sub(filled, template)


def _are_japanese(one: str, other: str) -> bool:
    return all("\u3001" <= letter <= "\u9fff" or "\uff01" <= letter <= "\uff60" for letter in (one, other))


@cache
def _catalogue(folder: Path, language: str) -> gettext.NullTranslations:
    return gettext.translation("sqljury", folder, [language], fallback=True)


COMMA = msg(", ")
SEMICOLON = msg("; ")
