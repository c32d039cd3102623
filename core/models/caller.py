"""Calls models from child processes, so that neither litellm nor a user's function can stall the screen."""

import os
from collections.abc import Sequence
from typing import Self, cast

from sqljury.core.domain.model import Fault, FaultKind, ModelKind, Profile, Reply, Request
from sqljury.core.models.worker_link import WorkerLostError, WorkerProcess

# With more calls than this in flight, one process cannot keep up with a quick endpoint.
_CALLS_FOR_ONE_PROCESS = 32


class Caller:
    def __init__(self, profiles: Sequence[Profile]) -> None:
        in_flight = sum({one.name: one.concurrency for one in profiles if one.kind is ModelKind.LITELLM}.values())
        self._litellm_workers = 2 if in_flight > _CALLS_FOR_ONE_PROCESS and (os.cpu_count() or 1) > 1 else 1
        self._litellm_profiles: dict[str, int] = {}
        self._links: dict[tuple[ModelKind, object], WorkerProcess] = {}
        self._closed = False
        for profile in profiles:
            if profile.kind is not ModelKind.PREDICTIONS:
                self._link(profile)

    async def ask(self, profile: Profile, request: Request) -> Reply:
        """The model's reply, or a reply that holds only a fault. Cancelling this cancels the call."""
        try:
            return cast(Reply, await self._link(profile).call("ask", profile, request))
        except WorkerLostError as error:
            return Reply(fault=Fault(FaultKind.SERVER, error.words))

    async def served(self, profile: Profile) -> Fault | None:
        """Why the model cannot be reached, or None when nothing shows that it cannot."""
        try:
            return cast(Fault | None, await self._link(profile).call("served", profile))
        except WorkerLostError as error:
            return Fault(FaultKind.SERVER, error.words)

    async def prices(self, profile: Profile) -> tuple[float, float] | None:
        """US dollars for a million tokens in and out. Nothing is sent anywhere."""
        if profile.prices or profile.kind is not ModelKind.LITELLM:
            return profile.prices
        try:
            return cast(tuple[float, float] | None, await self._link(profile).call("prices", profile))
        except WorkerLostError:
            return None

    def close(self) -> None:
        self._closed = True
        for link in self._links.values():
            link.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _link(self, profile: Profile) -> WorkerProcess:
        if self._closed:
            raise WorkerLostError
        place = (profile.kind, self._share(profile))
        if place not in self._links or self._links[place].lost:
            self._links[place] = WorkerProcess(profile.kind)
        return self._links[place]

    def _share(self, profile: Profile) -> object:
        """Profiles of one kind with the same share use the same process."""
        if profile.kind is ModelKind.PYTHON:
            return profile.name  # A user's code may block or crash its whole process.
        if profile.kind is ModelKind.LITELLM:
            position = self._litellm_profiles.setdefault(profile.name, len(self._litellm_profiles))
            return position % self._litellm_workers
        return None
