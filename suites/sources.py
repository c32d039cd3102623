"""Where a run finds its data: what the suite names, or what the user puts in its place."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path, PurePosixPath

from msgspec.structs import replace

from sqljury.core.config import consent
from sqljury.core.config.profiles import Config
from sqljury.core.config.url_secrets import holds_secret, without_sign_in
from sqljury.core.domain.database import Source
from sqljury.core.errors import SqlJuryError
from sqljury.core.messages import msg
from sqljury.core.option_names import option


@dataclass(frozen=True)
class DatabaseChoice:
    """What the user said about the database on the command line."""

    database: str | None = None  # a path, a URL or a name in the config; {name} stands for the suite's own
    password_env: str | None = None
    read_only_role: bool = False
    transpile_from: str | None = None


def chosen_sources(sources: dict[str, Source], choice: DatabaseChoice, config: Config) -> dict[str, Source]:
    if choice.database and len(sources) > 1 and "{name}" not in choice.database:
        message = msg(
            "The suite has {count} databases, and {database} names one.",
            count=len(sources),
            database=option("--database"),
        )
        raise SqlJuryError(message, msg("Write {name} in it where each database's own name goes.", name="{name}"))
    if choice.password_env and not choice.database:
        message = msg(
            "{password} needs {database}: a password goes only to a URL that you give yourself.",
            password=option("--password-env"),
            database=option("--database"),
        )
        raise SqlJuryError(message, msg("Or list the URL with its password_env under databases in the config."))
    chosen = {name: _chosen(source, choice, config) for name, source in sources.items()}
    for source in chosen.values():
        consent.grant(source)
    return chosen


def _chosen(source: Source, choice: DatabaseChoice, config: Config) -> Source:
    location = checked = source.location
    if choice.database:
        name = short_names(source)[0]
        location, checked = (url.replace("{name}", name) for url in (choice.database, without_sign_in(choice.database)))
    if holds_secret(checked):
        hint = msg("Put it in a variable: --password-env.")
        raise SqlJuryError(msg("The database's URL holds a password, a key or a plugin."), hint)
    entries = config.databases
    entry = entries.get(location) or next((entry for entry in entries.values() if entry.url == location), None)
    location = entry.url if entry else location
    return replace(
        source,
        location=location if "://" in location else str(Path(location).absolute()),
        password_env=choice.password_env or (entry.password_env if entry else None),
        read_only_role=choice.read_only_role or bool(entry and entry.read_only_role),
        transpile_from=choice.transpile_from or source.transpile_from,
    )


URL_HINT = msg("A suite is shared, so it holds no secret. Give the password in the environment when you run it.")


@lru_cache(maxsize=1024)  # each file of predictions asks again
def short_names(source: Source) -> tuple[str, str]:
    """The file's stem, then its folder's name, as in concert_singer/concert_singer.sqlite."""
    path = PurePosixPath(source.location.replace("\\", "/").partition("?" if source.is_url else "\0")[0])
    return path.stem, path.parent.name
