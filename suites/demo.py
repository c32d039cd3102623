"""The demos: thelook with a few planted flaws, the smoke and support suites, and scripted models that answer them."""

from collections.abc import Sequence

import msgspec
from msgspec.structs import replace

from sqljury.core import messages
from sqljury.core.domain.model import ModelKind, Profile
from sqljury.core.domain.record import Record, digest_of
from sqljury.core.domain.suite import Case, Suite
from sqljury.core.files.yaml_file import read_yaml
from sqljury.suites.format.load import load_suite
from sqljury.suites.format.opened_file import BUILTIN

_SQL_DEMO = "thelook-demo"
_FOLDERS = {"sql": BUILTIN / "thelook", "smoke": BUILTIN / "smoke", "agent": BUILTIN / "support"}
_MODELS = {
    "sql": ("scripted-heron", "scripted-otter", "scripted-lynx", "scripted-moth"),
    "smoke": ("scripted-finch", "scripted-gecko", "scripted-sloth", "scripted-dodo"),
    "agent": ("scripted-wren", "scripted-newt"),
}


class _Override(Record, frozen=True, forbid_unknown_fields=True):
    question: dict[str, str] = msgspec.field(default_factory=dict)  # by language
    gold: str = ""
    difficulty: str = ""
    rules_on: tuple[str, ...] = ()


def demo_suite(language: str | None = None, kind: str = "sql") -> Suite:
    """By default its questions are in the reader's language. The smoke tasks have only one."""
    if language is None and kind != "smoke" and messages.language() == "ja":
        language = "ja"
    suite = load_suite(_FOLDERS[kind], language=language)
    if kind != "sql":
        return replace(suite, semantic_models="both") if kind == "agent" else suite
    overrides = msgspec.convert(read_yaml(_FOLDERS[kind] / "demo" / "overrides.yaml"), dict[str, _Override])
    language = suite.language or "en"
    cases = tuple(_overridden(case, overrides.get(case.id, _Override()), language) for case in suite.cases)
    return replace(suite, id=_SQL_DEMO, cases=cases, content_hash=digest_of((suite.content_hash, overrides)))


def demo_profiles(delay: float, kind: str = "sql", language: str | None = None) -> tuple[Profile, ...]:
    # An agent searches and answers in the suite's language, and takes several replies over a case.
    suffix, delay = (f".{language}.yaml", delay / 4) if kind == "agent" else (".yaml", delay)
    return tuple(
        Profile(name, str(_FOLDERS[kind] / "demo" / (name + suffix)), ModelKind.SCRIPTED, sampling={"delay": delay})
        for name in _MODELS[kind]
    )


def prepared_questions(suite: Suite, profiles: Sequence[Profile]) -> dict[str, str]:
    """Returns, by id, the further questions that the SQL demo's scripts answer. Any other run has none."""
    if suite.id != _SQL_DEMO or not all(profile.kind is ModelKind.SCRIPTED for profile in profiles):
        return {}
    questions = msgspec.convert(read_yaml(_FOLDERS["sql"] / "demo" / "prepared.yaml"), dict[str, dict[str, str]])
    return {name: wordings[suite.language or "en"] for name, wordings in questions.items()}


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
