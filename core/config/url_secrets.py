"""Whether a URL holds a secret. Suites are shared and sessions store their URLs, so none may."""

import re
from urllib.parse import unquote

_USER_AND_COLON = re.compile(r"//[^/:]*:")
_OPTION = re.compile(r"[?&;]([^=&]*)(=?)")  # it never fails once begun, which keeps the search linear

# The names of the options that count. A driver takes these as a password or a key, or as a file of them.
DRIVER_SECRET = re.compile("pass|pwd|token|secret|key|base64|service", re.I)
_SIGN_IN = ("authenticator", "private_key_file")
# Only the user's own config may also choose how to sign in, or load code.
_NOT_FOR_SHARING = re.compile(f"{DRIVER_SECRET.pattern}|cred|auth|plugin", re.I)
# By whole words, since a model has harmless settings such as max_tokens.
CREDENTIAL = re.compile(
    r"(^|[?;_-])(key|apikey|token|secret|password|pwd|credentials?|auth|authorization|headers|sig|signature)$"
    r"|(api|access|secret|subscription)[_-]?(key|token)",
    re.I,
)


def without_sign_in(url: str) -> str:
    """The URL without Snowflake's options for how to sign in. They hold no secret, but only the user may give them."""
    place, _, query = url.partition("?")
    if not place.lower().startswith("snowflake"):
        return url
    kept = "&".join(option for option in query.split("&") if option.partition("=")[0] not in _SIGN_IN)
    return f"{place}?{kept}" if kept else place


def holds_secret(url: str, options: re.Pattern[str] = _NOT_FOR_SHARING) -> bool:
    """Whether the URL has a password, or an option with one of these names."""
    if "://" not in url:
        return False
    user = _USER_AND_COLON.search(url)
    names = (name for form in (url, unquote(url)) for name, has_value in _OPTION.findall(form) if has_value)
    return bool(user and "@" in url[user.end() :]) or any(map(options.search, names))
