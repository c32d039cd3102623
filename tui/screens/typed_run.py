"""Reads what is typed on the home screen to start a run: the models, and some options of `sqljury run`."""

import re
from pathlib import Path

from sqljury.core.errors import SqlJuryError, suggestion
from sqljury.core.messages import msg
from sqljury.sessions.run.start import RunOptions

OPTIONS_HINT = msg("You may add --context FILE, --prompt FILE, --reuse SESSION, --case ID, --tag TAG and --limit N.")
_FLAGS = ("--context", "--prompt", "--reuse", "--case", "--tag", "--limit")


def typed_run(suite: str, text: str) -> RunOptions:
    # Not a shell's rules, under which a Windows path would lose its backslashes.
    words = (quoted or bare for quoted, bare in re.findall(r'"([^"]+)"|(\S+)', text))
    names, given = [], {flag: list[str]() for flag in _FLAGS}
    for word in words:
        if not word.startswith("--"):
            names.append(word)
        elif word not in given:
            raise SqlJuryError(msg("There is no option {flag} here.", flag=word), suggestion(word, _FLAGS))
        elif (value := next(words, "--")).startswith("--"):
            raise SqlJuryError(msg("{flag} needs a value after it.", flag=word))
        else:
            given[word].append(value)
    if not all(limit.isdecimal() and int(limit) for limit in given["--limit"]):
        raise SqlJuryError(msg("--limit takes a whole number, from 1 up."))
    files = [Path(name) for name in names if Path(name).is_file()]
    return RunOptions(
        suite,
        [name for name in names if Path(name) not in files],
        files,
        contexts=given["--context"],
        prompts=given["--prompt"],
        reuse=given["--reuse"],
        cases=given["--case"],
        tags=given["--tag"],
        limit=min(map(int, given["--limit"]), default=None),
    )
