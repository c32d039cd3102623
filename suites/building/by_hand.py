"""Changes that a person makes to a suite's file from the screens: questions, their golds, the time zone."""

import re
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from sqljury.core.domain.suite import Case, Suite
from sqljury.core.errors import SqlJuryError
from sqljury.core.files.text import read_as_saved, write_text
from sqljury.core.files.yaml_file import parse_model
from sqljury.core.messages import msg
from sqljury.suites.checks.repeats import question_key
from sqljury.suites.editing.write_back import plan_write_back
from sqljury.suites.editing.yaml_edits import YamlEdits, block_items
from sqljury.suites.format.file import SuiteFile


def add_questions(suite: Suite, cases: Sequence[Case]) -> list[Case]:
    """Appends the questions that the suite does not ask yet, and returns them. A missing or taken id is replaced."""
    asked = {(question_key(case.question), case.evidence) for case in suite.cases}
    ids, added = {case.id for case in suite.cases}, []
    numbers = (int(case.id[1:]) for case in (*suite.cases, *cases) if re.fullmatch(r"q\d{1,9}", case.id))
    last = max(numbers, default=0)
    for case in cases:
        if (key := (question_key(case.question), case.evidence)) not in asked:
            last += (needs_id := not case.id or case.id in ids)
            added.append(replace(case, id=f"q{last:02}" if needs_id else case.id, database=next(iter(suite.sources))))
            asked.add(key)
            ids.add(added[-1].id)
    _write(suite, [*suite.cases, *added])
    return added


def change_gold(suite: Suite, case: Case, sql: str) -> None:
    """Puts the SQL in place of the question's first gold."""
    _write(suite, [replace(one, golds=(sql, *one.golds[1:])) if one.id == case.id else one for one in suite.cases])


def reword(suite: Suite, case: Case, question: str) -> None:
    _write(suite, [replace(one, question=question) if one.id == case.id else one for one in suite.cases])


def remove_question(suite: Suite, case: Case) -> None:
    """Takes the question out with its golds and judgements, and raises the version."""
    path = Path(suite.path)
    saved, encoding = read_as_saved(path, suite.encoding)
    before = saved.removeprefix("\ufeff")
    edits, kept = YamlEdits(before, path), parse_model(before, path, SuiteFile).model_dump()
    items, place = block_items(edits.root, "cases"), suite.cases.index(case)
    by_hand = SqlJuryError(
        msg("{id} cannot be deleted without changing something else in {path}.", id=case.id, path=path),
        msg("Nothing was written. Delete it in an editor."),
    )
    if len(items) != len(suite.cases):
        raise by_hand
    if len(items) > 1:
        edits.remove_item(items[place])
    else:
        edits.set(edits.root, "cases", [])
    edits = YamlEdits(_readable(edits.result(), path, by_hand), path)
    edits.set(edits.root, "version", suite.version + 1, after=0)
    del kept["cases"][place]
    if parse_model(edits.result(), path, SuiteFile).model_dump() != kept | {"version": suite.version + 1}:
        raise by_hand
    write_text(path, saved.removesuffix(before) + edits.result(), encoding)


def _readable(text: str, path: Path, otherwise: SqlJuryError) -> str:
    try:
        parse_model(text, path, SuiteFile)
    except SqlJuryError:  # as when another question shares a value of the one that went
        raise otherwise from None
    return text


def change_zone(suite: Suite, zone: str) -> None:
    """Sets the zone and raises the version, since the golds may now give other results."""
    path = Path(suite.path)
    saved, encoding = read_as_saved(path, suite.encoding)
    text = before = saved.removeprefix("\ufeff")
    for key, value in (("timezone", zone), ("version", suite.version + 1)):
        edits = YamlEdits(text, path)
        edits.set(edits.root, key, value, after=0)
        text = edits.result()
    write_text(path, saved.removesuffix(before) + text, encoding)


def _write(suite: Suite, cases: list[Case]) -> None:
    plan = plan_write_back(suite, cases)
    if plan.conflicts:
        raise SqlJuryError(msg("{path} has changed meanwhile: {how}.", path=suite.path, how=plan.conflicts[0]))
    plan.write()
