"""The one place where a user's file becomes text, and where text replaces a file."""

import codecs
import os
import re
import shutil
from itertools import islice
from pathlib import Path

from sqljury.core.errors import SqlJuryError, os_cause
from sqljury.core.messages import either, msg

MAX_BYTES = 256 * 2**20
# Among all code pages, a short Shift-JIS file is often taken for Big5 or Central European.
_CANDIDATES = ["cp932", "cp1252"]
# The library reads a few short stretches of what it is given, so it is given only the words that are not ASCII.
_WORD = re.compile(rb"(?<![@-\x7f])[@-\x7f]*+[\x80-\xff][@-\xff]*")
_WORDS_READ = 5000
_CLEAR_LEAD = 0.45  # in the library's measure of how garbled a reading is
_ENCODING_HINT = msg("Save it as UTF-8, or name its encoding with --encoding (cp932 for Shift-JIS).")


def read_text(path: Path, encoding: str | None = None) -> str:
    """The file's text without its BOM, and with LF for its line ends."""
    text, _ = read_as_saved(path, encoding)
    return text.removeprefix("\ufeff").replace("\r\n" if "\n" in text else "\r", "\n")


def read_as_saved(path: Path, encoding: str | None = None) -> tuple[str, str]:
    """The text with its own line ends, and the encoding that writes it back.

    One encoding is named for files of mixed origin, so it is for those that are not UTF-8.
    """
    content = read_bytes(path)
    try:
        "".encode(encoding or "utf-8")  # a misspelt name is refused even where it is not needed
        encoding = "utf-8" if is_utf_8(content) else encoding or _detected(content, path)
        text = content.decode(encoding)
    except LookupError:
        raise SqlJuryError(
            msg("{path}: there is no encoding named {encoding}.", path=path, encoding=repr(encoding)), _ENCODING_HINT
        ) from None
    except UnicodeError as error:
        line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise SqlJuryError(
            msg("{path}, line {line}: this is not {encoding} text.", path=path, line=line, encoding=encoding),
            _ENCODING_HINT,
        ) from None
    if "\0" in text:
        raise SqlJuryError(msg("{path} is not a text file, or is UTF-16 without a BOM.", path=path), _ENCODING_HINT)
    return text, encoding


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            # A pipe has no size to ask for, so the read is bounded as well.
            too_large = os.fstat(file.fileno()).st_size > MAX_BYTES
            content = b"" if too_large else file.read(MAX_BYTES + 1)
    except OSError as error:
        raise SqlJuryError(
            msg("{path} cannot be read: {cause}.", path=path, cause=os_cause(error)), msg("Check the path.")
        ) from None
    if too_large or len(content) > MAX_BYTES:
        raise SqlJuryError(
            msg("{path} is larger than the limit of {max_bytes} MB.", path=path, max_bytes=MAX_BYTES >> 20),
            msg("Split the file."),
        )
    return content


def is_utf_8(content: bytes) -> bool:
    try:
        content.decode()
    except UnicodeError:
        return False
    # UTF-16 and ISO-2022-JP can pass for UTF-8, but for these bytes.
    return b"\0" not in content and not (b"\x1b$" in content and content.isascii())


def _detected(content: bytes, path: Path) -> str:
    """The encoding of a file that is not UTF-8. One that the library cannot tell clearly is refused."""
    from charset_normalizer import from_bytes

    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    words = dict.fromkeys(word[0] for word in islice(_WORD.finditer(content), _WORDS_READ))
    readings = from_bytes(b" ".join(words), cp_isolation=_CANDIDATES, threshold=99, preemptive_behaviour=False)
    if not readings or readings[0].chaos >= 1:
        raise SqlJuryError(msg("{path} is not text in an encoding that can be recognised.", path=path), _ENCODING_HINT)
    if len(readings) > 1 and readings[1].chaos - readings[0].chaos <= _CLEAR_LEAD:
        choices = either(f"--encoding {name}" for name in sorted(one.encoding for one in readings))
        hint = msg("Save it as UTF-8, or say which with {choices}. Shift-JIS is cp932.", choices=choices)
        raise SqlJuryError(msg("{path} can be read in more than one encoding.", path=path), hint)
    return readings[0].encoding


def draft_path(path: Path) -> Path:
    """A hidden name beside the file, which no other thread or process will choose."""
    return path.parent / f".{path.name}.{os.urandom(6).hex()}.tmp"


def write_text(path: Path, text: str, encoding: str = "utf-8", *, private: bool = False) -> None:
    """Replace the file in one step, so that a crash or a full disk leaves the old one whole.

    Only its owner can read a `private` file. Any other keeps the permissions that it had.
    """
    target = path.resolve()
    draft = draft_path(target)
    try:
        content = text.encode(encoding)
    except UnicodeEncodeError as error:
        character = error.object[error.start]
        raise SqlJuryError(
            msg("{path}: {encoding} cannot hold {character}.", path=path, encoding=encoding, character=repr(character)),
            msg("Save it as UTF-8."),
        ) from None
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.touch(0o600 if private else 0o666, exist_ok=False)
            with draft.open("wb") as file:
                if target.exists() and not private:
                    shutil.copymode(target, draft)
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise SqlJuryError(
            msg("{path} cannot be written: {cause}.", path=path, cause=os_cause(error)), msg("Nothing was changed.")
        ) from None
