"""What differs between two runs. Every field counts unless it is listed as noise, so a new setting shows by itself."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from typing import Any

import msgspec
from msgspec.structs import replace

from sqljury.core.domain.cells import contrasted
from sqljury.core.domain.gold import text_of
from sqljury.core.domain.model import ModelKind, Profile
from sqljury.core.domain.suite import Case
from sqljury.core.messages import Words, joined, listed, msg
from sqljury.sessions.compare_runs.sides import ExportedState
from sqljury.sessions.state import GridRow, State

# When, where and how fast a run was made, and what is only reported of it.
_NOISE = {
    *("started", "metrics", "gated", "part", "context_files"),
    "suite.context.learnt_from",
    *("suite.path", "suite.builtin", "suite.encoding"),
    *("source.location", "source.password_env", "source.read_only_role", "source.encoding"),
    "database.marks",  # the fingerprint covers them
    *("case.database", "case.difficulty", "case.type", "case.tags", "case.drafted_by", "case.translations"),
    *("case.added_from", "case.judgements", "case.gold_confirmed"),
    *("profile.name", "profile.key_env", "profile.concurrency"),
    *("profile.input_price", "profile.output_price"),
}
# These are compared in their parts, as they stand after any edits.
_APART = {"columns", "prompts", "contexts", "synonyms", "model_files", "databases"}
_APART |= {"suite.cases", "suite.sources", "suite.content_hash"}
_APART |= {"suite.rules_off", "suite.rules_on", "case.rules_off", "case.rules_on", "database.source"}
# Fields that are changed as one thing. Any other is a thing of its own.
_TOPICS = {
    "model": ("profile.model", "profile.kind", "profile.api_base"),
    "suite": (
        *("suite.id", "suite.version", "suite.kind", "suite.language"),
        *("case.question", "case.golds", "case.ordered", "case.turns", "case.smoke"),
        *("case.then", "case.unanswerable", "suite.may_decline"),
    ),
    "context": ("case.evidence",),
    "semantic models": ("suite.semantic_models",),
    "rules": ("suite.synonyms",),
    "data": ("database.fingerprint", "database.schema"),
}
_TOPIC_OF = {field: topic for topic, fields in _TOPICS.items() for field in fields}
# Exports keep the English keys. A setting that is not here goes by its name in the suite or the profile.
_TOPIC_LABELS = {
    "model": msg("model"),
    "sampling": msg("sampling"),
    "prompt": msg("prompt"),
    "context": msg("context"),
    "suite": msg("suite"),
    "semantic models": msg("semantic models"),
    "rules": msg("rules"),
    "judge": msg("judge"),
    "data": msg("data"),
}
_LONGEST_VALUE = 60

Changes = dict[str, list[Words]]  # each thing that changed, with the details
_Difference = tuple[tuple[str, ...], Any, Any]


def changes(before: State, after: State, old_model: str, new_model: str) -> Changes:
    """Returns what differs. An export records no settings, so beside one only the suite and the judge are compared."""
    if has_export(before, after):
        parts = [_judges(before, after, old_model, new_model), _exported_cases(before, after)]
    else:
        parts = [_models(before, after, old_model, new_model), _judges(before, after, old_model, new_model)]
        parts += [_cases(before, after), _rules(before, after)]
    found: Changes = defaultdict(list)
    for topic, detail in chain(*parts):
        found[topic].append(detail)
    return {topic: list(dict.fromkeys(details)) for topic, details in found.items()}


def topic_label(topic: str) -> Words:
    return _TOPIC_LABELS.get(topic, topic)


def has_export(*states: State) -> bool:
    return any(isinstance(state, ExportedState) for state in states)


def golds_differ(old: Case, new: Case, *, exported: bool) -> bool:
    """Whether the golds changed. An export has only those that answers were held against, and no table's cells."""
    if not exported:
        return [one.golds for one in old.each_turn] != [one.golds for one in new.each_turn]
    was, now = ({text_of(gold, rows=False) for gold in case.golds} for case in (old, new))
    return not (was <= now or now <= was)


def _models(before: State, after: State, old_model: str, new_model: str) -> Iterator[tuple[str, Words]]:
    for path, old, new in _settings(before, after, old_model, new_model):
        yield _topic(path), _detail(path, old, new)
    profiles = before.columns[old_model].profile, after.columns[new_model].profile
    old_files, new_files = _files(before, old_model), _files(after, new_model)
    for name, content in old_files.items():
        if new_files.get(name, content) != content:
            yield "model", msg("{name} differs", name=name)
    if _are_other_answers(*profiles):
        shared = shared_rows(before, after)
        answers = [(old.answers.get(old_model), new.answers.get(new_model)) for old, new in shared]
        if differing := sum(1 for old, new in answers if old and new and old.sql != new.sql):
            yield (
                "model",
                msg(
                    "the given answers differ in {some} of {all} questions",
                    some=f"{differing:,}",
                    all=f"{len(shared):,}",
                ),
            )


def _judges(before: State, after: State, old_model: str, new_model: str) -> Iterator[tuple[str, Words]]:
    judges = before.judges(old_model), after.judges(new_model)
    if all(judges) and judges[0] != judges[1]:
        was, now = (listed(list(map(str, versions))) for versions in judges)
        yield (
            "judge",
            msg(
                "version {was} → {now}. To compare under one judge, `sqljury rescore` the older run.", was=was, now=now
            ),
        )


def is_opaque(state: State, model: str) -> bool:
    """Whether it is a program of the user's, which can change in ways that a session does not record."""
    return state.columns[model].profile.kind in (ModelKind.PYTHON, ModelKind.HTTP, ModelKind.CORTEX)


def lacks_files(state: State, model: str) -> bool:
    """Whether it is a function or a script, and the session has no digests of its files."""
    has_files = state.columns[model].profile.kind in (ModelKind.PYTHON, ModelKind.SCRIPTED)
    return has_files and not _files(state, model)


def _settings(before: State, after: State, old_model: str, new_model: str) -> Iterator[_Difference]:
    columns = before.columns[old_model], after.columns[new_model]
    plans = (replace(s.plan, suite=s.plan.suite_for(c)) for s, c in zip((before, after), columns, strict=True))
    yield from _differences((), *plans)
    yield from _differences(("suite", "semantic_models", "split"), columns[0].split, columns[1].split)
    yield from _differences(("suite", "explore"), columns[0].explores, columns[1].explores)
    profiles = columns[0].profile, columns[1].profile
    for difference in _differences(("profile",), *profiles):
        # The path of a file of answers says nothing: its answers are compared instead.
        if not (_are_other_answers(*profiles) and difference[0] == ("profile", "model")):
            yield difference
    # A database's name may be its path, so databases are paired by the questions that use them.
    names = {(old.case.database, new.case.database) for old, new in shared_rows(before, after)}
    for old_name, new_name in sorted(names):
        if (old := before.plan.databases.get(old_name)) and (new := after.plan.databases.get(new_name)):
            yield from _differences(("source",), old.source, new.source)
            yield from _differences(("database",), old, new)


def _differences(path: tuple[str, ...], old: Any, new: Any) -> Iterator[_Difference]:
    if old == new or (name := ".".join(path)) in _NOISE or name in _APART:
        return
    if isinstance(old, msgspec.Struct) and type(old) is type(new):
        for field in old.__struct_fields__:
            yield from _differences((*path, field), getattr(old, field), getattr(new, field))
    elif isinstance(old, dict) and isinstance(new, dict):
        for key in old | new:
            yield from _differences((*path, str(key)), old.get(key), new.get(key))
    else:
        yield path, old, new


def _topic(path: tuple[str, ...]) -> str:
    return _TOPIC_OF.get(".".join(path[:2])) or path[:2][-1].replace("_", " ")


def _detail(path: tuple[str, ...], old: Any, new: Any) -> Words:
    name = ".".join(path[2:] or path[-1:])
    if path == ("database", "fingerprint"):
        return msg("the database's content differs")
    is_text = path[0] == "suite" and isinstance(old, str) and isinstance(new, str)  # shown where the two part
    if not (is_text or all(map(_is_short, (old, new)))):
        return msg("{name} differs", name=name)
    one, other = contrasted(old, new)
    unset = msg("the default") if path[-1] == "temperature" else msg("not set")
    return joined(": ", [name, joined(" → ", [unset if old is None else one, unset if new is None else other])])


def _is_short(value: Any) -> bool:
    if isinstance(value, str):
        return "\n" not in value and len(value) <= _LONGEST_VALUE
    return value is None or isinstance(value, int | float)


def _added_and_removed(before: State, after: State) -> Iterator[tuple[str, Words]]:
    for one, other in ((before, after), (after, before)):
        # A question that a run of a part left out is still in its suite.
        known = {*other.rows, *(other.plan.part.left_out if other.plan.part else ())}
        if ids := [case for case in one.rows if case not in known]:
            named = listed(ids, 5)
            yield "suite", msg("removed: {ids}", ids=named) if one is before else msg("added: {ids}", ids=named)


def _exported_cases(before: State, after: State) -> Iterator[tuple[str, Words]]:
    yield from _added_and_removed(before, after)
    cases = [(old.case, new.case) for old, new in shared_rows(before, after)]
    fields = {
        "question": [new.id for old, new in cases if old.question != new.question],
        "golds": [new.id for old, new in cases if golds_differ(old, new, exported=True)],
    }
    yield from (("suite", _changed_in(field, ids)) for field, ids in fields.items() if ids)


def _cases(before: State, after: State) -> Iterator[tuple[str, Words]]:
    yield from _added_and_removed(before, after)
    fields = defaultdict(list)
    for old, new in shared_rows(before, after):
        for path, _, _ in _differences(("case",), _as_judged(old.case), _as_judged(new.case)):
            fields[path[:2]].append(new.case.id)
    for path, ids in fields.items():
        yield _topic(path), _changed_in(path[1], ids)


def _changed_in(field: str, ids: list[str]) -> Words:
    labels = {"question": msg("question"), "golds": msg("golds"), "evidence": msg("evidence")}
    return msg("{field} changed: {ids}", field=labels.get(field, field), ids=listed(ids, 5))


def _as_judged(case: Case) -> Case:
    """Returns the case with its current gold in an agent's first turn, whose copy an edit leaves behind."""
    return replace(case, turns=case.conversation) if case.turns else case


def _rules(before: State, after: State) -> Iterator[tuple[str, Words]]:
    switched = defaultdict(list)
    shared = shared_rows(before, after)
    for old, new in shared:
        now = after.rules_for(new.case)
        for rule in sorted(before.rules_for(old.case) ^ now):
            what = msg("{rule} is now on", rule=rule) if rule in now else msg("{rule} is now off", rule=rule)
            switched[what].append(new.case.id)
    for what, ids in switched.items():
        yield "rules", what if len(ids) == len(shared) else msg("{change} for {ids}", change=what, ids=listed(ids, 5))


def shared_rows(before: State, after: State) -> list[tuple[GridRow, GridRow]]:
    return [(row, after.rows[case]) for case, row in before.rows.items() if case in after.rows]


def _files(state: State, model: str) -> dict[str, str]:
    return state.plan.model_files.get(state.columns[model].profile.name, {})


def _are_other_answers(old: Profile, new: Profile) -> bool:
    """Whether both are files of answers that need not be the same."""
    kinds = {old.kind, new.kind}
    return kinds == {ModelKind.PREDICTIONS} or (kinds == {ModelKind.SCRIPTED} and old.model != new.model)
