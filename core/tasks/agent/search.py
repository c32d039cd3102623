"""Ranks a collection's documents with SQLite's FTS5, by BM25."""

import re
import sqlite3
import threading
import unicodedata
from collections.abc import Sequence

from sqljury.core.domain.agent import Document

_MOST_QUERY_TERMS = 200
_KANJI = "\u3005\u3400-\u9fff\uf900-\ufaff"
# Japanese has no spaces, so a run of kanji, of katakana or of hiragana is the nearest thing to a word.
_RUN = re.compile(f"([{_KANJI}]+)|([\u30a1-\u30fa\u30fc]+)|([\u3041-\u3096]+)")


class Index:
    """Built by the first search. Safe to share between threads."""

    def __init__(self, documents: Sequence[Document]) -> None:
        self._documents = documents
        self._connection: sqlite3.Connection | None = None
        self._lock = threading.Lock()

    def search(self, query: str, most: int) -> list[Document]:
        words = list(dict.fromkeys(re.findall(r"\w+", terms(query))))[:_MOST_QUERY_TERMS]
        if not words:
            return []
        with self._lock:
            self._connection = self._connection or self._build()
            # Quoted, so that no word is read as one of FTS5's operators.
            found = self._connection.execute(
                "SELECT rowid FROM documents(?) ORDER BY bm25(documents, 2, 1), rowid LIMIT ?",
                (" OR ".join(f'"{word}"' for word in words), most),
            )
            return [self._documents[position] for (position,) in found]

    def _build(self) -> sqlite3.Connection:
        connection = sqlite3.connect(":memory:", check_same_thread=False)
        connection.execute("CREATE VIRTUAL TABLE documents USING fts5(title, text, content='', tokenize='porter')")
        rows = ((position, terms(d.title), terms(d.text)) for position, d in enumerate(self._documents))
        with connection:
            connection.executemany("INSERT INTO documents (rowid, title, text) VALUES (?, ?, ?)", rows)
        return connection


def terms(text: str) -> str:
    """Japanese as pairs of characters, and each kanji alone too. FTS5's own trigrams would miss 返品."""
    return _RUN.sub(_pairs, unicodedata.normalize("NFKC", text))


def _pairs(run: re.Match[str]) -> str:
    text = run[0]
    pairs = [text[start : start + 2] for start in range(len(text) - 1)]
    return f" {' '.join([*pairs, *(run[1] or '')])} "
