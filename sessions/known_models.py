"""The models that the screens offer: the config's profiles, and those that the user has entered before."""

import math
import os
import re
import unicodedata
from contextlib import suppress

import msgspec
from msgspec.structs import replace

from sqljury.core.config.profiles import Config, load_config, resolve_profiles
from sqljury.core.domain.model import ModelKind, Profile
from sqljury.core.domain.record import Record
from sqljury.core.errors import SqlJuryError
from sqljury.core.files.home import home, home_folder
from sqljury.core.files.text import write_text
from sqljury.core.messages import msg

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
    prices: tuple[float, float] | None = None  # US dollars for a million tokens in, and for a million out

    @property
    def key(self) -> str:
        return f"{self.model}@{self.address}" if self.address else self.model

    def profile(self) -> Profile:
        profile = resolve_profiles([self.key], Config(), key_env=self.key_env or None)[0]
        return replace(profile, input_price=self.prices[0], output_price=self.prices[1]) if self.prices else profile


def typed_models(names: str, address: str, key_env: str, prices: str) -> list[Entered]:
    """Reads the fields of the form, which an input method may have filled with full-width letters."""
    address, key_env = (unicodedata.normalize("NFKC", text).strip() for text in (address, key_env))
    listed, priced = _parts(names), _prices(_parts(prices))
    if priced and len(listed) > 1:
        raise SqlJuryError(msg("Prices are for one model. Add these models one at a time."))
    return [Entered(_with_provider(name) if address else name, address, key_env, priced) for name in listed]


def _parts(text: str) -> list[str]:
    return re.findall(r"[^\s,、]+", unicodedata.normalize("NFKC", text))


def _with_provider(name: str) -> str:
    """A server of one's own mostly speaks OpenAI's protocol, and litellm refuses a name that it cannot place."""
    is_placed = "/" in name or any(name.startswith(starts) for starts in _USUAL_KEYS)
    return name if is_placed else f"hosted_vllm/{name}"


def _prices(parts: list[str]) -> tuple[float, float] | None:
    if not parts:
        return None
    with suppress(ValueError):
        sent, received = (float(part.removeprefix("$")) for part in parts)
        if 0 <= sent < math.inf and 0 <= received < math.inf:
            return sent, received
    raise SqlJuryError(msg("Give two prices, for input and for output, as in 2.5 10."))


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
