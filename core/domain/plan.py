"""All that is fixed when a run begins."""

from msgspec.structs import replace

from sqljury.core.domain.database import Database
from sqljury.core.domain.model import Profile
from sqljury.core.domain.record import Record
from sqljury.core.domain.suite import Suite


class Plan(Record, frozen=True):
    suite: Suite
    models: tuple[Profile, ...]
    databases: dict[str, Database]  # by the keys of suite.sources
    started: str  # ISO 8601, with an offset
    metrics: tuple[str, ...] = ()
    gated: bool = True  # whether a model must pass the smoke gate first
    model_files: dict[str, dict[str, str]] = {}  # by model, the digest of each file behind a function or a script

    def database(self, name: str) -> Database:
        """As queries see it. Unless the suite pins the clock, it stands at the start of the run."""
        database = self.databases[name]
        return replace(database, source=replace(database.source, started=self.started))
