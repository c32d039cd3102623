"""A smoke suite's file, and the built-in tasks that another suite can require."""

from collections.abc import Iterable
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from sqljury.core.domain.context import Prompt
from sqljury.core.domain.record import digest_of
from sqljury.core.domain.suite import Case, SmokeCheck, Suite
from sqljury.core.errors import BadValueError, suggestion
from sqljury.core.messages import msg
from sqljury.core.tasks.smoke.scoring import tokens
from sqljury.suites.format.file import Section, SmokeTask, SuiteHead, Text, Texts
from sqljury.suites.format.opened_file import BUILTIN, OpenedFile

_OWN_KEYS = {"coding": {"function", "forbidden"}, "json_schema": set(), "tool_call": {"tools", "tool", "tool_choice"}}


class _Tool(Section):
    name: str = Field(pattern=r"^[A-Za-z0-9_-]{1,64}$")
    description: str = ""
    parameters: dict[str, Any] = Field({"type": "object", "properties": {}}, description="A JSON Schema.")


class _Case(Section):
    id: Text
    scorer: SmokeTask
    prompt: Text
    system: str = ""
    required: Texts = Field([], description="Fragments of code, keys or arguments, by scorer.")
    function: str = ""
    forbidden: Texts = Field([])
    tools: list[_Tool] = Field([])
    tool: str = ""
    tool_choice: Literal["auto", "required"] = "auto"
    difficulty: str | None = None
    tags: Texts = Field([])

    @model_validator(mode="after")
    def _suits_its_scorer(self) -> Self:
        for scorer, keys in _OWN_KEYS.items():
            if scorer != self.scorer and (stray := keys & self.model_fields_set):
                raise BadValueError(
                    msg(
                        "`{stray}` is for the scorer {scorer}, not {other_scorer}.",
                        stray=min(stray),
                        scorer=scorer,
                        other_scorer=self.scorer,
                    ),
                    msg("Remove it."),
                )
        if self.scorer == "coding" and not self.function.isidentifier():
            raise BadValueError(msg("a coding task needs the name of its function."), msg("Add `function: NAME`."))
        if self.scorer == "coding" and (odd := [text for text in self.required + self.forbidden if not tokens(text)]):
            raise BadValueError(
                msg("{odd} holds no code, and comments are not searched.", odd=repr(odd[0])),
                msg("Name a piece of Python."),
            )
        names = [tool.name for tool in self.tools]
        if self.scorer == "tool_call" and self.tool not in names:
            hint = suggestion(self.tool, names) if names else msg("Add `tools:`, each with its name and parameters.")
            raise BadValueError(msg("`tool` must name the one of `tools` that should be called."), hint)
        return self

    def case(self) -> Case:
        required = (tool.parameters.get("required") for tool in self.tools if tool.name == self.tool)
        needed = [str(name) for names in required if isinstance(names, list) for name in names]
        wanted, choice = tuple(dict.fromkeys([*needed, *self.required])), self.tool_choice if self.tools else None
        tools = tuple({"type": "function", "function": tool.model_dump()} for tool in self.tools)
        name = self.function or self.tool
        check = SmokeCheck(self.scorer, self.system, name, wanted, tuple(self.forbidden), tools, choice)
        return Case(self.id, self.prompt, difficulty=self.difficulty, tags=tuple(self.tags), smoke=check)


class _File(SuiteHead):
    cases: list[_Case] = Field(min_length=1)


def load(file: OpenedFile, language: str | None) -> Suite:
    entry = file.parse(_File)
    cases = tuple(case.case() for case in entry.cases)
    return Suite(
        id=entry.id or file.path.stem,
        version=entry.version,
        path=str(file.path.resolve()),
        content_hash=digest_of(cases),
        cases=cases,
        sources={},
        prompt=Prompt("", ""),
        kind="smoke",
        encoding=file.encoding,
    )


def builtin_tasks(names: Iterable[str]) -> tuple[Case, ...]:
    wanted = set(names)
    return tuple(case for case in load(OpenedFile(BUILTIN / "smoke" / "suite.yaml"), None).cases if case.id in wanted)
