"""Suites and cases as YAML that a person would like to review."""

import json
from collections.abc import Mapping
from typing import Any

import yaml
from msgspec.structs import asdict

from sqljury.core.domain.gold import Gold
from sqljury.core.domain.suite import Case, Judgement
from sqljury.core.files.yaml_values import as_value

_NO_FOLDING = 2**30
_JUDGED = ("added_from", "gold_confirmed", "judgements")


def case_values(case: Case, shared_database: str | None) -> dict[str, object]:
    """The case's keys in the file, without those that say nothing."""
    names = ("id", "question", "evidence", "gold", "difficulty", "type", "tags", "ordered", "rules_off", "rules_on")
    fields = asdict(case) | {
        "gold": gold_value(case.golds[0]) if len(case.golds) == 1 else list(map(gold_value, case.golds))
    }
    fields["database"] = "" if case.database == shared_database else case.database
    fields["added_from"] = {number: model for number, model in enumerate(case.added_from, 2) if model}
    fields["judgements"] = list(map(judgement_values, case.judgements))
    values = {name: fields[name] for name in (*names, "database", "tables", "exclude_tables", "drafted_by", *_JUDGED)}
    return {key: value for key, value in values.items() if value or value is False}


def judgement_values(judgement: Judgement) -> dict[str, object]:
    fields = asdict(judgement) | {"verdict": {True: "pass", False: "fail", None: ""}[judgement.passed]}
    return {key: fields[key] for key in ("verdict", "note", "model", "sql", "for_gold") if fields[key]}


def gold_value(gold: Gold) -> object:
    """The gold as the file has it."""
    if isinstance(gold, str):
        return gold
    entry = json.loads(gold.entry)
    if not isinstance(entry, dict):
        return entry
    rows = [tuple(row) if isinstance(row, list) else row for row in entry.get("rows", ())]
    return {
        key: rows if key == "rows" else tuple(value) if isinstance(value, list) else value
        for key, value in entry.items()
    }


def suite_text(settings: Mapping[str, object], cases: list[dict[str, object]]) -> str:
    listed = "\n".join(indented(yaml_text([case]), 2) for case in cases)
    return f"{yaml_text(dict(settings))}\ncases:\n{listed}"


def yaml_text(value: object) -> str:
    """Text of several lines is a `|` block, a tuple is one line, and a list has a line for each item."""
    text: str = yaml.dump(value, Dumper=_Dumper, allow_unicode=True, sort_keys=False, width=_NO_FOLDING)
    return text.removesuffix("...\n") if text.endswith("\n...\n") else text


def indented(text: str, width: int) -> str:
    return "\n".join(" " * width + line if line else line for line in text.split("\n"))


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)

    def text(self, text: str) -> yaml.Node:
        style = None
        if any(mark in text for mark in "\x85\u2028\u2029"):
            style = '"'  # YAML would read these as line ends
        elif "\n" in text or ("'" in text and ": " in text):
            style = "|"
        elif not isinstance(as_value(text), str):
            style = "'"
        return self.represent_scalar("tag:yaml.org,2002:str", text, style)

    def one_line(self, items: tuple[str, ...]) -> yaml.Node:
        return self.represent_sequence("tag:yaml.org,2002:seq", items, flow_style=True)


_Dumper.add_representer(str, _Dumper.text)
_Dumper.add_representer(tuple, _Dumper.one_line)
