"""What a list of sessions shows of each. It is cached, since a score takes reading the whole session."""

import os
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import msgspec

from sqljury.core.domain.model import ModelKind
from sqljury.core.domain.record import Record
from sqljury.core.errors import SqlJuryError
from sqljury.core.files.home import home, home_folder
from sqljury.core.files.text import write_text
from sqljury.core.messages import COMMA, Words, joined, msg, plural
from sqljury.sessions.scores.chance import Share
from sqljury.sessions.scores.remarks import flattery
from sqljury.sessions.scores.tally import Tally, scored_rows
from sqljury.sessions.session import Session

_CACHE = "summaries.json"
_LAYOUT = 3  # raised when a summary gains a field, so that cached ones are read again
_MOST_MODELS = 4

_Stamp = tuple[int, ...]


class Summary(Record, frozen=True):
    file: str
    name: str = ""
    suite: str = ""  # its id
    version: int = 0
    started: str = ""
    questions: int = 0
    scores: dict[str, Share] = {}  # custom EX, by column
    unjudged: int = 0
    is_scripted: bool = False
    created: float = 0  # the time of its first event, which is finer than `started`
    flattered: tuple[str, ...] = ()  # the columns whose score is
    is_part: bool = False  # whether it took only some of its suite's questions
    error: str = ""  # why it does not open
    suite_file: str = ""
    is_builtin: bool = False

    @property
    def path(self) -> Path:
        return Path(self.file)

    @property
    def label(self) -> str:
        return self.name or self.path.stem

    @property
    def time(self) -> datetime:
        return datetime.fromisoformat(self.started).astimezone()

    @property
    def is_whole(self) -> bool:
        """Whether every question of its suite was judged for every model, so that it belongs in a trend."""
        return bool(self.scores) and not (self.is_part or self.unjudged)

    @property
    def facts(self) -> list[Words]:
        """Its name, what its scores must be read with, and its size."""
        return [*self._before_scores, *self._after_scores]

    @property
    def description(self) -> Words:
        """Its name, scores and size in one line. What a narrow screen may cut off comes last."""
        if self.error:
            return self.error
        scores: list[Words] = [self._score(model) for model in self.scores]
        if len(scores) > _MOST_MODELS:
            scores[_MOST_MODELS:] = [msg("{count} more", count=len(scores) - _MOST_MODELS)]
        return joined(" · ", [*self._before_scores, joined(COMMA, scores), *self._after_scores])

    def is_of_suite_of(self, other: "Summary") -> bool:
        return (self.suite_file, self.is_scripted) == (other.suite_file, other.is_scripted)

    def model_label(self, model: str) -> Words:
        return msg("{score} (flattered)", score=model) if model in self.flattered else model

    @property
    def _before_scores(self) -> list[Words]:
        return [
            f"“{self.name}”" if self.name else "",
            msg("scripted answers") if self.is_scripted else "",
            msg("a part of the suite") if self.is_part else "",
        ]

    @property
    def _after_scores(self) -> list[Words]:
        return [
            plural(self.unjudged, "{count} not judged", "{count} not judged") if self.unjudged else "",
            f"{self.suite} v{self.version}",
            plural(self.questions, "{count} question", "{count} questions"),
        ]

    def _score(self, model: str) -> Words:
        score = f"{model} {self.scores[model].as_whole_percent}"
        return msg("{score} (flattered)", score=score) if model in self.flattered else score


def summaries(paths: Iterable[Path]) -> list[Summary]:
    """Returns one for each path, even if it does not open. Only files that have changed are read."""
    cached, found, is_stale = _read_cache(), [], False
    for path in paths:
        # Taken first, so that a write during the reading shows as a change next time.
        key, stamp = str(path.absolute()), _stamp(path)
        if key in cached and cached[key][0] == stamp:
            found.append(cached[key][1])
            continue
        found.append(summary := _summary(path.absolute()))
        if not summary.error:
            cached[key], is_stale = (stamp, summary), True
    kept = {key: entry for key, entry in cached.items() if os.path.lexists(key)}
    if is_stale or len(kept) < len(cached):
        with suppress(OSError, SqlJuryError, UnicodeError):  # a list is only slower without it
            write_text(home_folder("cache") / _CACHE, msgspec.json.encode(kept).decode(), private=True)
    return found


def _read_cache() -> dict[str, tuple[_Stamp, Summary]]:
    try:
        return msgspec.json.decode((home() / "cache" / _CACHE).read_bytes(), type=dict[str, tuple[_Stamp, Summary]])
    except (OSError, ValueError):
        return {}


def _stamp(path: Path) -> _Stamp:
    """What any write to the session changes. An empty -wal comes and goes with each reader."""
    stamp = [_LAYOUT]
    for file in (path, Path(f"{path.resolve()}-wal")):
        with suppress(OSError):
            if (stat := file.stat()).st_size:
                stamp += [stat.st_size, stat.st_mtime_ns, stat.st_ino]
    return tuple(stamp)


def _summary(path: Path) -> Summary:
    try:
        with Session.open(path) as session:
            state, created = session.state, next(session.store.entries(most=1)).time
    except SqlJuryError as error:
        return Summary(str(path), error=error.message)
    plan, rows = state.plan, scored_rows(state)
    tallies = [Tally(rows, model) for model in state.models]
    return Summary(
        str(path),
        state.name,
        plan.suite.id,
        plan.suite.version,
        plan.started,
        len(state.rows),
        {tally.model: Share(tally.custom_ex, tally.judged) for tally in tallies},
        sum(tally.unjudged + tally.waiting for tally in tallies),
        any(profile.kind is ModelKind.SCRIPTED for profile in plan.profiles),
        created,
        tuple(flattery(state)),
        plan.part is not None,
        suite_file=plan.suite.path,
        is_builtin=plan.suite.builtin,
    )
