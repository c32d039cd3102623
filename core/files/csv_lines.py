"""Splits CSV text into rows of cells, each with the line that it begins on."""

import csv
import io
from collections.abc import Iterator
from pathlib import Path

from sqljury.core.errors import SqlJuryError
from sqljury.core.files.text import MAX_BYTES
from sqljury.core.messages import msg

SEPARATORS = ",;\t|"
Lines = Iterator[tuple[int, list[str]]]


def csv_lines(text: str, separator: str, path: Path, *, spaced: bool = True) -> Lines:
    """With `spaced`, the spaces after a separator are no part of the next cell."""
    csv.field_size_limit(MAX_BYTES)
    # A quote that is never closed swallows the rows below it. It then swallows this last line too.
    source = io.StringIO(f"{text}\n\0", newline=None)
    reader = csv.reader(source, delimiter=separator, skipinitialspace=spaced)
    number = 1
    for cells in reader:
        if cells == ["\0"]:
            return
        if cells and cells[-1].endswith("\0"):
            raise SqlJuryError(
                msg("{path}, line {line}: a quote is never closed.", path=path, line=number),
                msg('Write " inside a cell as "".'),
            )
        yield number, cells
        number = reader.line_num + 1
