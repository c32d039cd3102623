"""What a model must show before a run is spent on it."""

from sqljury.core.domain.model import Fault, Profile
from sqljury.core.domain.plan import Plan
from sqljury.core.models.caller import Caller


async def shortfall(plan: Plan, profile: Profile, caller: Caller) -> Fault | None:
    """Why the model is held back, or None to let it through."""
    return await caller.served(profile)
