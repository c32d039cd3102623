"""Text from users, models and databases, made harmless to a terminal."""

_CONTROLS = {code: chr(0x2400 + code) for code in range(0x20)} | {0x7F: "␡"}
# C1 controls start escape sequences too, direction overrides reorder what follows them,
# and a lone surrogate cannot be written at all.
_INVISIBLE = [*range(0x80, 0xA0), *range(0x2028, 0x202F), *range(0x2066, 0x206A), *range(0xD800, 0xE000)]
_ONE_LINE = _CONTROLS | dict.fromkeys(_INVISIBLE, "\ufffd")
_LINES = _ONE_LINE | {ord("\n"): "\n", ord("\t"): " ", ord("\r"): " "}


def printable(text: str, *, lines: bool = False) -> str:
    """Each control character becomes one visible character, so offsets into the text still hold."""
    return text if text.isprintable() else text.translate(_LINES if lines else _ONE_LINE)
