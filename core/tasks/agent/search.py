"""The agent's search tool: a full-text search of one collection of documents."""

import asyncio
import re
import sqlite3
import threading
import unicodedata
from collections.abc import Sequence

from sqljury.core.domain.agent import Call, Collection, Document, Need
from sqljury.core.domain.suite import Case
from sqljury.core.tasks.task import Ask
from sqljury.core.tasks.tool_loop import Tool, ToolResult

_MOST_DOCUMENTS = 4
_LONGEST_DOCUMENT = 4000
_MOST_QUERY_TERMS = 200
_KANJI = "\u3005\u3400-\u9fff\uf900-\ufaff"
# Japanese has no spaces, so a run of kanji, of katakana or of hiragana is the nearest thing to a word.
_RUN = re.compile(f"([{_KANJI}]+)|([\u30a1-\u30fa\u30fc]+)|([\u3041-\u3096]+)")


class Search(Tool):
    parameter = "query"

    def __init__(self, collection: Collection) -> None:
        self.name = Need(collection.name).tool(split=False)
        self.description = f"Full-text search that returns the best {_MOST_DOCUMENTS}. {collection.description}"
        self._index = Index(collection.documents)

    async def use(self, query: str, case: Case, ask: Ask) -> ToolResult:
        found = await asyncio.to_thread(self._index.search, query, _MOST_DOCUMENTS)
        text = "\n\n".join(f"[{d.id}] {d.title}\n{d.text[:_LONGEST_DOCUMENT]}" for d in found)
        call = Call(self.name, query, documents=tuple(Document(d.id, d.title) for d in found))
        return ToolResult(call, text or "No document matches.")


class Index:
    """Built by the first search. Safe to share between threads."""

    def __init__(self, documents: Sequence[Document]) -> None:
        self._documents = documents
        self._connection: sqlite3.Connection | None = None
        self._lock = threading.Lock()

    def search(self, query: str, most: int) -> list[Document]:
        words = list(dict.fromkeys(re.findall(r"\w+", _terms(query))))[:_MOST_QUERY_TERMS]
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
        rows = ((position, _terms(d.title), _terms(d.text)) for position, d in enumerate(self._documents))
        with connection:
            connection.executemany("INSERT INTO documents (rowid, title, text) VALUES (?, ?, ?)", rows)
        return connection


def _terms(text: str) -> str:
    """Japanese as pairs of characters, and each kanji alone too. FTS5's own trigrams would miss 返品."""
    return _RUN.sub(_pairs, unicodedata.normalize("NFKC", text))


def _pairs(run: re.Match[str]) -> str:
    text = run[0]
    pairs = [text[start : start + 2] for start in range(len(text) - 1)]
    return f" {' '.join([*pairs, *(run[1] or '')])} "
