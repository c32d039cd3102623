"""Drafts, and the file beside the suite that keeps them. It holds no query result."""

import os
import shlex
from codecs import BOM_UTF8
from enum import StrEnum
from pathlib import Path

import msgspec
from msgspec.structs import replace

from sqljury.core.domain.model import Usage
from sqljury.core.domain.record import Record
from sqljury.core.domain.suite import Case, Suite
from sqljury.core.errors import SqlJuryError, os_cause
from sqljury.core.messages import Words, msg, plural
from sqljury.suites.format.load import load_suite


class Agreement(StrEnum):
    """How a draft's queries compare, in the order in which they need a person."""

    DISPUTED = "disputed"
    WARNED = "warned"
    BROKEN = "no working SQL"
    ALONE = "one opinion"
    AGREED = "agreed"

    @property
    def label(self) -> Words:
        """What is shown. The value is only the code that a drafts file stores."""
        labels = msg("disputed"), msg("warned"), msg("no working SQL"), msg("one opinion"), msg("agreed")
        return dict(zip(Agreement, labels, strict=True))[self]


class Status(StrEnum):
    OPEN = "open"
    DEFERRED = "deferred"
    REJECTED = "rejected"
    ACCEPTED = "accepted"
    WRITTEN = "written"  # accepted, and since put into the suite


class SqlReply(Record, frozen=True):
    """One reply to a request for SQL."""

    model: str
    reply: str
    sql: str = ""
    corrects: bool = False  # whether it answers the error of the attempt before
    cut_at: int | None = None  # if the reply was cut off, the limit on tokens; 0 for the server's own
    usage: Usage = Usage()


class Candidate(Record, frozen=True):
    sql: str
    models: tuple[str, ...]  # those that wrote it; for an edit, those that wrote what was edited
    edited: bool = False


class Draft(Record, frozen=True, tag="draft", tag_field="is"):
    key: str
    question: str
    database: str
    difficulty: str | None = None
    type: str | None = None
    attempts: tuple[SqlReply, ...] = ()
    edit: Candidate | None = None
    agreement: Agreement = msgspec.field(default=Agreement.BROKEN, name="standing")
    status: Status = Status.OPEN
    gold: Candidate | None = None
    turn: int = 0  # a deferred draft waits behind those with a lower one

    @property
    def waits(self) -> bool:
        return self.status in (Status.OPEN, Status.DEFERRED)

    @property
    def case(self) -> Case:
        return Case(self.key, self.question, database=self.database, difficulty=self.difficulty, type=self.type)

    @property
    def latest(self) -> dict[str, SqlReply]:
        return {attempt.model: attempt for attempt in self.attempts}

    @property
    def candidates(self) -> list[Candidate]:
        """The distinct queries, in the order of their models' names. A correction without SQL changes none."""
        writers: dict[str, list[str]] = {}
        for model, sql in sorted({attempt.model: attempt.sql for attempt in self.attempts if attempt.sql}.items()):
            writers.setdefault(sql, []).append(model)
        written = [Candidate(sql, tuple(models)) for sql, models in writers.items()]
        return [self.edit, *written] if self.edit else written


class Proposal(Record, frozen=True, tag="proposal", tag_field="is"):
    """One reply to a request for questions."""

    model: str
    reply: str
    usage: Usage = Usage()


class DraftFile:
    """JSON Lines that only grow, so that no crash loses a reply. A draft's last line is its state."""

    def __init__(self, suite: Suite) -> None:
        if suite.builtin or not suite.has.golds:
            cause = msg("{suite} is a suite of the kind {kind}, and takes no drafts.", suite=suite.id, kind=suite.kind)
            if suite.builtin:
                cause = msg("{suite} is built in, and takes no drafts.", suite=suite.id)
            raise SqlJuryError(cause, msg("Begin your own with `sqljury init DATABASE`."))
        self.path = Path(suite.path).with_suffix(".drafts.jsonl")
        self.drafts: dict[str, Draft] = {}
        self.proposals = 0
        self._bytes_read = self._lines_read = 0
        self._catch_up()

    @property
    def waiting(self) -> list[Draft]:
        return [draft for draft in self.drafts.values() if draft.waits]

    def change(self, key: str, **fields: object) -> None:
        """Save these fields, and leave the others as the file has them: a review may be open while drafting goes on."""
        self._catch_up()
        self.save(replace(self.drafts[key], **fields))

    def save(self, *records: Draft | Proposal) -> None:
        unended = self._catch_up()
        try:
            with self.path.open("ab") as file:
                if unended and not self._take(unended):
                    file.truncate(self._bytes_read)  # a write that was cut short
                elif unended:
                    file.write(b"\n")
                file.write(msgspec.json.Encoder().encode_lines(records))
        except OSError as error:
            cause = msg("{path} cannot be written: {reason}.", path=self.path, reason=os_cause(error))
            raise SqlJuryError(cause, msg("What it holds is kept.")) from None
        self._catch_up()

    def _catch_up(self) -> bytes:
        """Reads the lines that are new, and returns what follows the last line end."""
        try:
            with self.path.open("rb") as file:
                if file.seek(0, os.SEEK_END) < self._bytes_read:
                    self._bytes_read = self._lines_read = 0
                file.seek(self._bytes_read)
                *lines, unended = file.read().split(b"\n")
        except FileNotFoundError:
            self._bytes_read = self._lines_read = 0
            return b""
        except OSError as error:
            cause = msg("{path} cannot be read: {reason}.", path=self.path, reason=os_cause(error))
            raise SqlJuryError(cause, msg("Check the file.")) from None
        for line in lines:
            if line.strip() and not self._take(line):
                cause = msg(
                    "{path}, line {line}: this is not a draft as sqljury saves it.",
                    path=self.path,
                    line=self._lines_read + 1,
                )
                raise SqlJuryError(cause, msg("Mend the line, or remove it."))
            self._bytes_read += len(line) + 1
            self._lines_read += 1
        self._take(unended)  # an editor may have dropped the last line end
        return unended

    def _take(self, line: bytes) -> bool:
        try:
            record = _DECODER.decode(line.removeprefix(BOM_UTF8))
        except (msgspec.DecodeError, UnicodeError):
            return False
        if isinstance(record, Draft):
            self.drafts[record.key] = record
        else:
            self.proposals += 1
        return True


_DECODER: msgspec.json.Decoder[Draft | Proposal] = msgspec.json.Decoder(Draft | Proposal)


def load_for_checking(name: str, encoding: str | None) -> Suite:
    """Loads a suite even if an id is repeated, so that this is one finding among the others."""
    return with_cases(load_suite(name, encoding=encoding, repeated_ids=True), name)


def with_cases(suite: Suite, name: str) -> Suite:
    """Returns the suite, or raises with what to do next if it has no cases. `name` is what the user called it."""
    if suite.cases:
        return suite
    drafts = DraftFile(suite).drafts.values() if suite.has.golds else ()
    quoted = shlex.quote(name)
    if accepted := sum(draft.status is Status.ACCEPTED for draft in drafts):
        cause = plural(
            accepted,
            "{name} has no questions yet: a review ended before it wrote {count} accepted draft.",
            "{name} has no questions yet: a review ended before it wrote {count} accepted drafts.",
            name=name,
        )
        hint = msg("Nothing is lost. Run `sqljury review {suite}`, and finish it with q.", suite=quoted)
        raise SqlJuryError(cause, hint)
    hint = msg(
        "Draft some with `sqljury draft {suite} -m MODEL`, and accept them with `sqljury review {suite}`.", suite=quoted
    )
    if any(draft.waits for draft in drafts):
        hint = msg("Accept its drafts with `sqljury review {suite}`.", suite=quoted)
    raise SqlJuryError(msg("{name} has no questions yet.", name=name), hint)
