"""Writes a person's labels, golds and judgements back into the suite's file."""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

import yaml
from rapidfuzz.distance import Levenshtein

from sqljury.core.domain.suite import Case, Suite
from sqljury.core.errors import SqlJuryError
from sqljury.core.files.text import read_as_saved, write_text
from sqljury.core.files.yaml_file import parse_model
from sqljury.core.messages import Words, msg
from sqljury.suites.editing.case_merge import KEYS, changed_fields, merge, wordings
from sqljury.suites.editing.suite_text import case_values, gold_value, judgement_values
from sqljury.suites.editing.yaml_edits import YamlEdits, block_items, entry
from sqljury.suites.format.file import UNVERSIONED, CaseEntry, SuiteFile
from sqljury.suites.format.load import builtin_suites
from sqljury.suites.format.opened_file import OpenedFile
from sqljury.suites.format.sql import cases_from
from sqljury.suites.judgements import subject


class _Matcher(SequenceMatcher[str]):
    """difflib's grouping into hunks, over rapidfuzz's alignment."""

    def __init__(self, old: list[str], new: list[str]) -> None:
        self._steps = Levenshtein.opcodes(old, new).as_list()

    def get_opcodes(self) -> list[Any]:
        return self._steps


def unified_diff(before: str, after: str, source: Path, target: Path) -> str:
    if before == after:
        return ""
    old, new = (text.replace("\r\n", "\n").removesuffix("\n").split("\n") for text in (before, after))
    lines = [f"--- {source}", f"+++ {target}"]
    for hunk in _Matcher(old, new).get_grouped_opcodes():
        (_, old_start, _, new_start, _), (_, _, old_end, _, new_end) = hunk[0], hunk[-1]
        lines.append(f"@@ -{old_start + 1},{old_end - old_start} +{new_start + 1},{new_end - new_start} @@")
        for step, old_from, old_to, new_from, new_to in hunk:
            lines += [(" " if step == "equal" else "-") + line for line in old[old_from:old_to]]
            lines += ["+" + line for line in new[new_from:new_to] if step != "equal"]
    return "\n".join([*lines, ""])


@dataclass(frozen=True)
class WriteBack:
    target: Path
    suite_id: str  # as the target has it
    diff: str  # empty when there is nothing to write
    conflicts: tuple[Words, ...]  # the edits that are left out, each with its reason
    _source: Path  # the target, or the built-in suite that it is about to be copied from
    _before: str
    _after: str
    _encoding: str

    def write(self) -> None:
        now = read_as_saved(self.target, self._encoding)[0] if self.target.exists() else None
        if not self.diff or now == self._after:
            return
        if now != (self._before if self._source == self.target else None):
            cause = msg("{target} has changed since this diff was made.", target=self.target)
            raise SqlJuryError(cause, msg("Nothing was written. Ask for the diff again."))
        if self._source != self.target:
            _copy_companions(self._source, self.target)
        write_text(self.target, self._after, self._encoding)


def plan_write_back(suite: Suite, edited: Sequence[Case]) -> WriteBack:
    """Plans writing the `edited` cases into the file of `suite`, which is as the run saw it."""
    if not suite.has.golds:
        message = msg(
            "Edits are written back only to SQL suites, and {suite} is of the kind {kind}.",
            suite=suite.id,
            kind=suite.kind,
        )
        raise SqlJuryError(
            message, msg("They are kept in the session. To change the suite, edit {path}.", path=suite.path)
        )
    source = target = Path(suite.path)
    if suite.builtin:
        source = builtin_suites().get(suite.id, source)
        target = Path.cwd() / source.parent.name / source.name
        source = target if target.exists() else source
    before, encoding = read_as_saved(source, suite.encoding)
    text = before.removeprefix("\ufeff")
    file = parse_model(text, source, SuiteFile)
    if file.id not in (None, suite.id, target.parent.name if suite.builtin else None):
        raise SqlJuryError(
            msg(
                "{source} now holds the suite {file}, not {suite}.",
                source=source,
                file=repr(file.id),
                suite=repr(suite.id),
            ),
            msg("Move it away."),
        )
    in_file = _cases(file, source, suite)
    # Nobody has edited a built-in file. Where it differs from the run, that is the demo's doing.
    merged = merge(suite.cases, edited, in_file, mine_win=source != target)
    after = before
    if (wanted := list(merged.cases.values())) != in_file:
        changed = _edit(text, source, file, in_file, wanted)
        _verify(changed, source, file, suite, wanted)
        after = before.removesuffix(text) + changed
    diff = unified_diff(before, after, source, target)
    return WriteBack(target, file.id or suite.id, diff, tuple(merged.conflicts), source, before, after, encoding)


def _cases(file: SuiteFile, path: Path, suite: Suite) -> list[Case]:
    cases = list(cases_from(file, OpenedFile(path, suite.encoding), suite.language))
    if len({case.id for case in cases}) < len(cases):
        raise SqlJuryError(
            msg("{path} now repeats an id.", path=suite.path), msg("Run `sqljury check` on it to see where.")
        )
    return cases


def _edit(text: str, path: Path, file: SuiteFile, in_file: list[Case], wanted: list[Case]) -> str:
    edits = YamlEdits(text, path)
    listed = entry(edits.root, "cases")
    is_new_version = len(wanted) > len(in_file)
    for node, said, old, new in zip(listed[1].value if listed else (), file.cases, in_file, wanted, strict=False):
        if old == new:
            continue
        is_new_version |= wordings(old) != wordings(new) or not UNVERSIONED.issuperset(changed_fields(old, new))
        _reword(edits, node, said, dict(zip(wordings(old), wordings(new), strict=True)))
        _edit_fields(edits, node, old, new, file.database)
    if added := list[object](case_values(case, file.database) for case in wanted[len(in_file) :]):
        edits.append(edits.root, "cases", added, added)
    if is_new_version:
        edits.set(edits.root, "version", file.version + 1, after=0)
    return edits.result()


def _edit_fields(edits: YamlEdits, node: yaml.Node, old: Case, new: Case, database: str | None) -> None:
    values = case_values(new, database)
    # Lines that join a list come before the keys that are added below it.
    lists = {"then", "judgements"} if old.judgements else {"then"}
    for name in sorted(changed_fields(old, new), key=lambda name: name not in lists):
        if name == "judgements":
            _edit_judgements(edits, node, old, new)
        elif name == "then":
            listed = entry(node, "then")
            for turn, item in enumerate(listed[1].value if listed else (), 1):
                _edit_fields(edits, item, old.at(turn), old.with_turn(turn, new.at(turn)).at(turn), database)
        elif name == "golds" and new.golds[: len(old.golds)] == old.golds:
            edits.append(node, "gold", list(map(gold_value, new.golds[len(old.golds) :])), values["gold"])
        else:
            edits.set(node, KEYS[name], values.get(KEYS[name]))


def _reword(edits: YamlEdits, node: yaml.Node, said: CaseEntry, new_wording: dict[str, str]) -> None:
    """Changes the question in the language that was reworded, and leaves the others."""
    found = entry(node, "question")
    for language, text in said.question.items():
        if new_wording[text] != text:
            edits.set(found[1] if found and language else node, language or "question", new_wording[text])


def _edit_judgements(edits: YamlEdits, node: yaml.Node, old: Case, new: Case) -> None:
    """Touches only the judgements that changed, so that the others keep their comments."""
    whole, items = list[object](map(judgement_values, new.judgements)), block_items(node, "judgements")
    left, steps = list(new.judgements), []
    for was in old.judgements:
        steps.append((was, left.pop(0) if left and subject(left[0]) == subject(was) else None))
    if len(items) != len(steps) or not whole:
        edits.set(node, "judgements", whole or None)
        return
    for item, (was, now) in zip(items, steps, strict=True):
        if now is None:
            edits.remove_item(item)
            continue
        before, after = judgement_values(was), judgement_values(now)
        for key in before | after:
            if before.get(key) != after.get(key):
                edits.set(item, key, after.get(key))
    if left:
        edits.append(node, "judgements", list(map(judgement_values, left)), whole)


def _verify(text: str, path: Path, old: SuiteFile, suite: Suite, wanted: list[Case]) -> None:
    """Read the new text back, so that a layout which defeats the edit can never damage the file."""
    hint = msg("Nothing was written. A value that others share by an anchor (&name) has to be changed by hand.")
    try:
        new = parse_model(text, path, SuiteFile)
    except SqlJuryError as error:
        raise SqlJuryError(msg("These edits would break the suite: {cause}", cause=error.words), hint) from None
    found = _cases(new, path, suite)
    same_cases = [case.id for case in found] == [case.id for case in wanted] and not any(
        set(wordings(one)) != set(wordings(other)) or changed_fields(one, other)
        for one, other in zip(found, wanted, strict=True)
    )
    settings = {"cases", "version"}
    if not same_cases or new.model_dump(exclude=settings) != old.model_dump(exclude=settings):
        raise SqlJuryError(msg("{path} cannot take these edits without changing something else.", path=path), hint)


def _copy_companions(source: Path, target: Path) -> None:
    """Copies a built-in suite's data and context: the files beside it."""
    files = [path for path in source.parent.iterdir() if path.is_file() and path != source]
    copies = {target.with_name(path.name): read_as_saved(path, "utf-8")[0] for path in files}
    for copy, text in copies.items():
        if copy.exists() and read_as_saved(copy)[0] != text:
            raise SqlJuryError(
                msg("{copy} is in the way of the suite's copy.", copy=copy), msg("Move it, or work in another folder.")
            )
    for copy, text in copies.items():
        write_text(copy, text)
