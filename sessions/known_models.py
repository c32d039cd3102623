"""The models that the screens offer: the config's profiles, and those that the user has entered before."""

import os
from contextlib import suppress

import msgspec

from sqljury.core.config.profiles import Config, load_config, resolve_profiles
from sqljury.core.domain.model import ModelKind, Profile
from sqljury.core.domain.record import Record
from sqljury.core.errors import SqlJuryError
from sqljury.core.files.home import home, home_folder
from sqljury.core.files.text import write_text

_FILE = "models.json"
# Where litellm looks for the key of a model whose name begins so, if it has no address or variable of its own.
_USUAL_KEYS = {
    ("openai/", "gpt-"): "OPENAI_API_KEY",
    ("anthropic/", "claude-"): "ANTHROPIC_API_KEY",
    ("gemini/",): "GEMINI_API_KEY",
}


class Entered(Record, frozen=True):
    """A model as the user entered it. It holds the name of the key's variable, never the key."""

    model: str
    address: str = ""
    key_env: str = ""

    @property
    def key(self) -> str:
        return f"{self.model}@{self.address}" if self.address else self.model

    def profile(self) -> Profile:
        return resolve_profiles([self.key], Config(), key_env=self.key_env or None)[0]


def known_models() -> dict[str, Profile]:
    """Returns each model by a name that is unique among them."""
    entered = {}
    for one in _entered():
        with suppress(SqlJuryError):
            entered[one.key] = one.profile()
    profiles = load_config(None).profiles
    return profiles | {key: profile for key, profile in entered.items() if key not in profiles}


def remember(model: Entered) -> None:
    model.profile()  # which refuses a key in the address or in place of its variable
    _store([*(one for one in _entered() if one.key != model.key), model])


def forget(key: str) -> bool:
    """Returns whether it was an entered model. A profile stays in the config."""
    before = _entered()
    _store(kept := [one for one in before if one.key != key])
    return len(kept) < len(before)


def missing_key(profile: Profile) -> str:
    """Returns the variable that should hold this model's key and is empty, if there is one."""
    usual = (variable for starts, variable in _USUAL_KEYS.items() if profile.model.startswith(starts))
    has_usual = profile.kind is ModelKind.LITELLM and not profile.api_base
    variable = profile.key_env or (next(usual, "") if has_usual else "")
    return variable if variable and not os.environ.get(variable, "").strip() else ""


def _entered() -> list[Entered]:
    try:
        return msgspec.json.decode((home() / "settings" / _FILE).read_bytes(), type=list[Entered])
    except (OSError, ValueError):
        return []


def _store(models: list[Entered]) -> None:
    write_text(home_folder("settings") / _FILE, msgspec.json.encode(models).decode(), private=True)
