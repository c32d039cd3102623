"""What a suite may say of a database, and the short name that benchmarks know it by."""

import re
from pathlib import PurePosixPath
from urllib.parse import unquote

from sqljury.core.domain.database import Source

URL_HINT = "A suite is shared, so it holds no secret. Give the password in the environment when you run it."

_PASSWORD = re.compile(r"[^:]*://[^:/]*:[^@]*@")
_SECRET_OPTION = re.compile(r"[?&;][\w.-]{0,40}(pass|pwd|token|secret|key|cred|auth|plugin)[\w.-]{0,40}=", re.I)


def holds_secret(url: str) -> bool:
    """A password, or an option that names a key or loads code."""
    return "://" in url and bool(_PASSWORD.match(url) or _SECRET_OPTION.search(unquote(url)))


def short_names(source: Source) -> list[str]:
    """The file's stem, then its folder's name, as in concert_singer/concert_singer.sqlite."""
    path = PurePosixPath(source.location.replace("\\", "/").partition("?" if source.is_url else "\0")[0])
    return [path.stem, path.parent.name]
