"""What every kind of model offers. A new kind is a subclass and a line in the table."""

import pkgutil
from typing import cast

from sqljury.core.domain.model import Fault, FaultKind, ModelKind, Profile, Reply, Request
from sqljury.core.messages import msg
from sqljury.core.models.window import TokenCounts

REPLY_LIMIT = 4_000_000  # bytes; several times the longest reply that a model can write
TOO_LARGE = Fault(
    FaultKind.MALFORMED, msg("The reply is larger than the limit of {size} MB.", size=REPLY_LIMIT // 10**6)
)
PROBE = Request(({"role": "user", "content": "Reply with OK."},))

# Named rather than imported, so that a worker loads only its own kind.
_CLASSES = {
    ModelKind.LITELLM: "sqljury.core.models.providers.litellm:LitellmModel",
    ModelKind.PYTHON: "sqljury.core.models.providers.python:PythonModel",
    ModelKind.HTTP: "sqljury.core.models.providers.http:HttpModel",
    ModelKind.CORTEX: "sqljury.core.models.providers.cortex:CortexModel",
    ModelKind.SCRIPTED: "sqljury.core.models.providers.scripted:ScriptedModel",
}


class CallError(Exception):
    """A fault that may pass on another try, or may hold for the model's other calls too."""

    def __init__(self, fault: Fault, *, retry_after: float | None = None, connected: bool = True) -> None:
        super().__init__(fault.message)
        self.fault = fault
        self.retry_after = retry_after
        self.connected = connected


class Model:
    """Makes single tries. Queueing, retries, time limits and the hiding of keys are the queue's work."""

    def __init__(self, profile: Profile) -> None:
        self.profile = profile

    async def ask(self, request: Request) -> Reply:
        """Makes one try, or raises CallError. A fault that is returned is final, and concerns this call alone."""
        raise CallError(Fault(FaultKind.NO_SUCH_MODEL, msg("A {kind} model cannot be called.", kind=self.profile.kind)))

    async def check(self) -> None:
        """Raises CallError if the model is not there."""
        await self.ask(PROBE)

    def prices(self) -> tuple[float, float] | None:
        return None

    def count_tokens(self, texts: list[str]) -> TokenCounts | None:
        """The tokens in each text, or None if this kind of model has no tokenizer."""
        return None

    def defaults(self) -> dict[str, object] | None:
        """The settings that are sent without the user's asking. None if they vary, or are unknown."""
        return {}


def model_class(kind: ModelKind) -> type[Model]:
    return cast(type[Model], pkgutil.resolve_name(_CLASSES[kind])) if kind in _CLASSES else Model
