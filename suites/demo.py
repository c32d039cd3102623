"""The demo: thelook with a few planted flaws, and four scripted models that answer it."""

from pathlib import Path

import msgspec
from msgspec.structs import replace

from sqljury.core.domain.model import ModelKind, Profile
from sqljury.core.domain.record import Record, digest_of
from sqljury.core.domain.suite import Case, Suite

_FOLDER = Path(__file__).parent / "builtin" / "thelook" / "demo"
_MODELS = ("scripted-heron", "scripted-otter", "scripted-lynx", "scripted-moth")


class _Override(Record, frozen=True, forbid_unknown_fields=True):
    question: dict[str, str] = msgspec.field(default_factory=dict)  # by language
    gold: str = ""
    difficulty: str = ""
    rules_on: tuple[str, ...] = ()


def demo_suite(language: str | None = None) -> Suite:
    from sqljury.core.yaml_file import read_yaml
    from sqljury.suites.load import load_suite

    suite = load_suite("thelook", language=language)
    overrides = msgspec.convert(read_yaml(_FOLDER / "overrides.yaml"), dict[str, _Override])
    cases = tuple(
        _overridden(case, overrides.get(case.id, _Override()), suite.language or "en") for case in suite.cases
    )
    return replace(suite, id="thelook-demo", cases=cases, content_hash=digest_of((suite.content_hash, overrides)))


def demo_profiles(delay: float) -> tuple[Profile, ...]:
    return tuple(
        Profile(name, str(_FOLDER / f"{name}.yaml"), ModelKind.SCRIPTED, sampling={"delay": delay}) for name in _MODELS
    )


def _overridden(case: Case, override: _Override, language: str) -> Case:
    others = tuple(text for code, text in override.question.items() if code != language)
    return replace(
        case,
        question=override.question.get(language, case.question),
        translations=others or case.translations,
        golds=(override.gold.strip(),) if override.gold else case.golds,
        difficulty=override.difficulty or case.difficulty,
        rules_on=override.rules_on or case.rules_on,
    )
