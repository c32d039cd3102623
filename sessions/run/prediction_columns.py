"""The columns of answers that were made elsewhere. Several samples of one model become its repeats."""

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from sqljury.core.domain.model import Column, ModelKind, Profile
from sqljury.core.errors import SqlJuryError
from sqljury.core.messages import listed, msg

_NUMBERED = re.compile(r"(.+?)[-_ .#]*(\d+)")


Answers = dict[str, str]  # SQL by case


def prediction_columns(
    paths: Sequence[Path], repeats: int, models: Sequence[Profile], read: Callable[[Path, int], list[Answers]]
) -> Iterator[tuple[Column, Answers]]:
    """Each column with its answers. `read` gives a file's samples, of which it may hold so many."""
    names = {profile.name for profile in models}
    # Beside a model that is asked, the repeats may be meant for it alone, and llama-2 and llama-3 for two others.
    for model, files in _by_model(paths, 1 if models else repeats):
        samples = [(file, answers) for file in files for answers in read(file, repeats // len(files))]
        for repeat, (file, answers) in enumerate(samples, 1):
            name = f"{model} #{repeat}" if repeat > 1 else model
            if name in names:
                hint = msg("Rename {file}, which names the model.", file=file)
                raise SqlJuryError(msg("Two models would be named {name}.", name=name), hint)
            names.add(name)
            yield Column(name, Profile(model, str(file), ModelKind.PREDICTIONS), repeat=repeat), answers


def _model_name(path: Path) -> str:
    return path.resolve().name if path.is_dir() else path.stem


def _by_model(paths: Sequence[Path], repeats: int) -> list[tuple[str, list[Path]]]:
    """Each model's name and its files. Those of one model differ only in a last number, as qwen-1 and qwen-2 do."""
    groups: dict[str | int, list[tuple[int, Path]]] = {}
    for position, path in enumerate(paths):
        found = _NUMBERED.fullmatch(_model_name(path)) if repeats > 1 else None
        groups.setdefault(found[1] if found else position, []).append((int(found[2]) if found else 0, path))
    models = []
    for name, group in groups.items():
        files = [path for _, path in sorted(group)]
        if len(files) > 1 and len(dict(group)) < len(files):
            message = msg("Two of these files have the same number: {files}.", files=listed(list(map(str, files)), 6))
            raise SqlJuryError(message, msg("Name each file once, and number the files of one model apart."))
        if len(files) not in (1, repeats):
            message = msg(
                "{model} has {found} numbered files, but the number of repeats is {repeats}.",
                model=name,
                found=len(files),
                repeats=repeats,
            )
            raise SqlJuryError(message, msg("Give each model as many files as there are repeats."))
        models.append((str(name) if len(files) > 1 else _model_name(files[0]), files))
    return models
