"""Checks on a model's settings, for the config and the command line alike.

Each raises BadValueError with the cause and the fix. None repeats a value that may be a key.
"""

import re
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from sqljury.core.config.url_secrets import CREDENTIAL, holds_secret
from sqljury.core.domain.model import ModelKind
from sqljury.core.errors import BadValueError
from sqljury.core.messages import msg

_MOST_IN_FLIGHT = 256
_CORTEX_RUN = re.compile(r"/api/v2/(cortex/agent|databases/[^/]+/schemas/[^/]+/agents/[^/]+):run$")
_NOT_A_CREDENTIAL = re.compile(r"prompt_cache_key|.*(eos|bos|pad|stop)_token|.*_per_token")
# Through these, a sampling setting could redirect a call or its key, or replace the prompt or the reply.
_RESERVED = re.compile(
    r"model|messages|tools|tool_choice|n|stream|timeout|drop_params|client|custom_llm_provider|model_list"
    r"|api_base|base_url|.*_endpoint|.*fallbacks?(_dict)?|.*callbacks?|.*_retries|mock_.*"
)
USE_KEY_ENV = msg(
    "Profiles are stored in sessions. Put the key in an environment variable, named by key_env or --key-env."
)


def kind_and_model(text: str, folder: Path) -> tuple[ModelKind, str]:
    """What a model string names. A function's file is relative to `folder`."""
    if not text.strip():
        raise BadValueError(
            msg("The model's name is empty."), msg("Give a profile or a model, such as hosted_vllm/NAME.")
        )
    if text.startswith("python:"):
        place, _, function = text.removeprefix("python:").rpartition(":")
        if not place or not all(part.isidentifier() for part in function.split(".")):
            raise BadValueError(
                msg("{text} names no function.", text=text),
                msg("Write python:MODULE:FUNCTION or python:FILE.py:FUNCTION."),
            )
        if place.endswith(".py"):
            place = str((folder / Path(place).expanduser()).absolute())
        return ModelKind.PYTHON, f"{place}:{function}"
    if "://" in text:
        return ModelKind.CORTEX if _CORTEX_RUN.search(text) else ModelKind.HTTP, checked_url(text)
    return ModelKind.LITELLM, text


def checked_url(url: str) -> str:
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if holds_secret(url, CREDENTIAL) or (valid and parts.username):
        raise BadValueError(msg("The endpoint's URL holds a credential."), USE_KEY_ENV)
    if not valid or not url.isprintable() or " " in url:
        raise BadValueError(msg("The endpoint is not a URL."), msg("Write it in full, as in http://localhost:8000/v1."))
    return url


def checked_variable(name: str) -> str:
    # Some keys are valid names too, but names do not mix small letters into a long run with digits.
    if not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII) or re.search(r"(?=[^_]*\d)(?=[^_]*[a-z])[^_]{20}", name):
        raise BadValueError(
            msg("That is not an environment variable's name."), msg("Give the name, such as MY_KEY, not its value.")
        )
    return name


def checked_concurrency(number: int) -> int:
    if not 1 <= number <= _MOST_IN_FLIGHT:
        raise BadValueError(
            msg("A concurrency of {number} is out of range.", number=number),
            msg("Choose from 1 to {most_in_flight}.", most_in_flight=_MOST_IN_FLIGHT),
        )
    return number


def checked_sampling(sampling: dict[str, Any]) -> dict[str, Any]:
    _refuse_credentials(sampling)
    for name in sampling:
        if _RESERVED.fullmatch(name):
            raise BadValueError(msg("{name} is not a sampling setting.", name=name), msg("Remove it from sampling."))
    return sampling


def _refuse_credentials(settings: dict[str, Any]) -> None:
    for name, value in settings.items():
        if CREDENTIAL.search(name) and not _NOT_A_CREDENTIAL.fullmatch(name):
            raise BadValueError(msg("The sampling setting {name} can hold a credential.", name=name), USE_KEY_ENV)
        if isinstance(value, dict) and name not in ("response_format", "logit_bias"):
            _refuse_credentials(value)
