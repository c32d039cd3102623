"""A process's one connection to a server, which its engines share whatever their limits."""

import threading
from typing import TYPE_CHECKING

from sqljury.core.domain.table import QueryFailure

if TYPE_CHECKING:
    import sqlalchemy


class Link:
    def __init__(self) -> None:
        self.lock = threading.RLock()  # an idle engine is closed from another thread
        self.connection: sqlalchemy.Connection | None = None
        self.in_snapshot = False
        self.lost: QueryFailure | None = None  # why the snapshot's rows can no longer be read

    def drop(self) -> None:
        connection, self.connection = self.connection, None
        if connection is not None:
            connection.invalidate()  # closes without the rollback that a dropped connection would fail
            connection.close()


_links: dict[object, Link] = {}


def link_for(*identity: object) -> Link:
    return _links.setdefault(identity, Link())
