"""The user's own config, and the profiles that the names on a command line stand for."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from msgspec.structs import replace

from sqljury.core.config import model_settings
from sqljury.core.domain.model import ModelKind, Profile
from sqljury.core.errors import SqlJuryError
from sqljury.core.files.home import home
from sqljury.core.messages import listed, msg
from sqljury.core.option_names import option

_OWN_ENDPOINT = re.compile(r"(?!https?://)(.+?)@(https?://.*)")


@dataclass(frozen=True)
class DatabaseEntry:
    url: str
    password_env: str | None = None
    read_only_role: bool = False


@dataclass(frozen=True)
class Config:
    profiles: dict[str, Profile] = field(default_factory=dict)
    databases: dict[str, DatabaseEntry] = field(default_factory=dict)


def load_config(path: Path | None) -> Config:
    """Reads the named config, or the user's own. Never the current folder's: a config names code and keys."""
    if path is None:
        path = home() / "config.yaml"
        if not path.exists():
            return Config()
    from sqljury.core.config.file import ConfigFile
    from sqljury.core.files.yaml_file import read_model

    file = read_model(path, ConfigFile)
    profiles = {name: entry.profile(name, path.parent) for name, entry in file.profiles.items()}
    return Config(profiles, {name: DatabaseEntry(**entry.model_dump()) for name, entry in file.databases.items()})


def resolve_profiles(
    names: Sequence[str],
    config: Config,
    *,
    api_base: str | None = None,
    key_env: str | None = None,
    concurrency: int | None = None,
    sampling: Mapping[str, Any] | None = None,
) -> tuple[Profile, ...]:
    """A profile for each name. `api_base` and `key_env` leave the config's profiles as they are."""
    api_base = model_settings.checked_url(api_base) if api_base is not None else None
    key_env = model_settings.checked_variable(key_env) if key_env is not None else None
    given = {name: value for name, value in (sampling or {}).items() if value is not None}
    overrides = model_settings.checked_sampling(given)
    limit = {} if concurrency is None else {"concurrency": model_settings.checked_concurrency(concurrency)}
    bare = {name: _bare(name, api_base) for name in names if name not in config.profiles}
    if api_base and not any(profile.api_base == api_base for profile in bare.values()):
        hint = msg(
            "It is for litellm models named with {model}. A profile's endpoint is its api_base in the config.",
            model=option("-m"),
        )
        raise SqlJuryError(msg("{option} applies to none of these models.", option=option("--api-base")), hint)
    if key_env:
        bare |= {name: replace(bare[name], key_env=key_env) for name in _key_holders(bare, api_base)}
    profiles = [bare.get(name) or config.profiles[name] for name in names]
    return tuple(
        replace(profile, name=name, sampling=profile.sampling | overrides, **limit)
        for profile, name in zip(profiles, _unique_names(profiles, config), strict=True)
    )


def _bare(name: str, api_base: str | None) -> Profile:
    own = _OWN_ENDPOINT.fullmatch(name)
    kind, model = model_settings.kind_and_model(own[1] if own else name, Path.cwd())
    if kind is ModelKind.LITELLM:
        short = model.rstrip("/").rpartition("/")[2]
        return Profile(short or model, model, api_base=model_settings.checked_url(own[2]) if own else api_base)
    if kind is ModelKind.PYTHON:
        return Profile(model.rpartition(":")[2], model, kind)
    url = urlsplit(model)
    return Profile(url.path.rstrip("/").rpartition("/")[2].removesuffix(":run") or url.netloc, model, kind)


def _key_holders(bare: dict[str, Profile], api_base: str | None) -> list[str]:
    """The models that --key-env is for. One key is meant for one place, so several places are refused."""
    if api_base:
        return [name for name, profile in bare.items() if profile.api_base == api_base]
    places = {name: _place(profile) for name, profile in bare.items() if profile.kind is not ModelKind.PYTHON}
    if len(distinct := sorted(set(places.values()))) != 1:
        hint = msg("Give each model a profile with its own key_env in the config.")
        if not distinct:
            raise SqlJuryError(msg("{option} applies to none of these models.", option="--key-env"), hint)
        raise SqlJuryError(msg("--key-env would send one key to {places}.", places=listed(distinct, 30)), hint)
    return list(places)


def _place(profile: Profile) -> str:
    if url := profile.model if profile.kind in (ModelKind.HTTP, ModelKind.CORTEX) else profile.api_base:
        return "://".join(urlsplit(url)[:2])
    # With no prefix, only litellm knows the provider. The family, such as gpt or claude, stands in for it.
    return profile.model.partition("/" if "/" in profile.model else "-")[0]


def _unique_names(profiles: Sequence[Profile], config: Config) -> list[str]:
    names = []
    for profile in profiles:
        rivals = [other for other in profiles if other.name == profile.name and other != profile]
        if not rivals or config.profiles.get(profile.name) is profile:
            names.append(profile.name)
        elif profile.api_base and any(other.model == profile.model for other in rivals):
            names.append(f"{profile.name}@{urlsplit(profile.api_base).netloc}")
        elif profile.kind is ModelKind.PYTHON:
            names.append(Path(profile.model).name)
        else:
            names.append(profile.model.rpartition("://")[2])
    numbers = [names[: position + 1].count(name) for position, name in enumerate(names)]
    return [f"{name} ({number})" if number > 1 else name for name, number in zip(names, numbers, strict=True)]
