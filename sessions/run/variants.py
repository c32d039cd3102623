"""The prompts, contexts and tools that a run puts side by side, and the grid's columns for them."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import combinations, product
from os.path import realpath
from pathlib import Path
from typing import Literal, NamedTuple, TypeVar

from msgspec.structs import replace

from sqljury.core.domain.context import Context, Prompt
from sqljury.core.domain.database import Database
from sqljury.core.domain.events import Plan
from sqljury.core.domain.model import EXPLORE, OWN, TAKE_OUR_TOOLS, Column, ModelKind, Profile
from sqljury.core.domain.suite import Suite
from sqljury.core.errors import SqlJuryError
from sqljury.core.messages import Words, listed, msg
from sqljury.core.option_names import option
from sqljury.core.tasks.task import Task

T = TypeVar("T", Prompt, Context)

# A file, the text `suite` for the suite's own, or a name with one that is in no file.
PromptChoice = Path | str | tuple[str, Prompt]
ContextChoice = Path | str | tuple[str, Context]
Explore = bool | Literal["both"]  # with `both`, a model has a column without tools and one with them


class Variants(NamedTuple):
    """Prompts and contexts by name, in the order of their columns. The suite's own is None, and has no name."""

    prompts: Mapping[str, Prompt | None] = {"": None}
    contexts: Mapping[str, Context | None] = {"": None}
    explore: Explore = False


def load_variants(
    suite: Suite, prompts: Sequence[PromptChoice], contexts: Sequence[ContextChoice], encoding: str | None = None
) -> Variants:
    from sqljury.suites.format.context import load_context, load_prompt

    def checked_context(path: Path) -> Context:
        context = load_context(path, encoding)
        _require_tables(suite, context, path)
        return context

    return Variants(
        _by_name(option("--prompt"), prompts, lambda path: load_prompt(path, encoding)),
        _by_name(option("--context"), contexts, checked_context),
    )


def require_matching_patterns(
    suite: Suite,
    variants: Variants,
    choices: Sequence[ContextChoice],
    databases: Mapping[str, Database],
    encoding: str | None,
) -> None:
    """Refuses a pattern that matches no table, since a slip in one shows a model the wrong tables."""
    from sqljury.suites.checks.scope import require_patterns

    for choice, context in zip(choices or [OWN], variants.contexts.values(), strict=True):
        file = None if isinstance(choice, tuple) or choice == OWN else Path(choice)
        require_patterns(suite, context or suite.context, file, databases, encoding)


def with_variants(plan: Plan, variants: Variants) -> Plan:
    """The plan with these prompts and contexts. One that every column has also replaces the suite's own."""
    from sqljury.suites.format.context import with_context

    prompts = {name: prompt for name, prompt in variants.prompts.items() if prompt}
    contexts = {name: context for name, context in variants.contexts.items() if context}
    synonyms = {name: with_context(plan.suite, context).synonyms for name, context in contexts.items()}
    suite = plan.suite
    if len(variants.prompts) == len(prompts) == 1:
        suite = replace(suite, prompt=next(iter(prompts.values())))
    if len(variants.contexts) == len(contexts) == 1:
        suite = with_context(suite, next(iter(contexts.values())))
    added = {name: found for name, found in synonyms.items() if found != suite.synonyms}
    return replace(plan, suite=suite, prompts=prompts, contexts=contexts, synonyms=added)


def columns_of(suite: Suite, profile: Profile, repeats: int, variants: Variants) -> Iterator[Column]:
    """A model's columns. With `both`, one that is given the analyst tools has a second column for each repeat."""
    split = suite.semantic_models == "split"
    if profile.kind is ModelKind.PREDICTIONS:  # its answers were made elsewhere, with whatever it was told there
        yield Column(profile.name, profile, split=split)
        return
    for context, prompt, repeat in product(variants.contexts, variants.prompts, range(1, repeats + 1)):
        varied = [
            key or OWN for key, keys in ((context, variants.contexts), (prompt, variants.prompts)) if len(keys) > 1
        ]
        stem, number = " + ".join([profile.name, *varied]), f" #{repeat}" if repeat > 1 else ""
        name, explore = stem + number, profile.kind in TAKE_OUR_TOOLS and variants.explore
        yield Column(name, profile, prompt, context, split, repeat, explores=explore is True)
        if explore == "both":
            yield Column(f"{stem} + {EXPLORE}{number}", profile, prompt, context, split, repeat, explores=True)
        if suite.semantic_models == "both" and profile.kind in TAKE_OUR_TOOLS:
            yield Column(f"{name} split", profile, prompt, context, True, repeat)


def unable_to_explore(profiles: Sequence[Profile]) -> Words:
    """A warning for the models that cannot be given tools. Raises if none can."""
    others = [profile.name for profile in profiles if profile.kind not in TAKE_OUR_TOOLS]
    flag = option("--explore")
    if len(others) == len(profiles):
        cause = msg("{flag} needs a litellm model. A function, an endpoint or a file cannot be given tools.", flag=flag)
        raise SqlJuryError(cause, msg("Leave it out."))
    if not others:
        return ""
    return msg(
        "Asked without {flag}, since only litellm models take tools: {models}.", flag=flag, models=listed(others)
    )


def identical_variants(plan: Plan, task: Task) -> Words:
    """A warning if two variants send the same requests, as when a template has no place for the context."""
    asked = [column for column in plan.columns if column.profile.kind is not ModelKind.PREDICTIONS]
    of_one_model = [column for column in asked if column.profile == asked[0].profile and column.repeat == 1]
    # A context also reaches the tools, which the first request does not show.
    without_tools = [column for column in of_one_model if not (plan.suite.has.tools or column.explores)]
    for one, other in combinations(without_tools, 2):
        if all(task.request(case, one) == task.request(case, other) for case in plan.suite.cases):
            return msg(
                "{one} and {other} are sent the same requests, so any difference between their replies is chance.",
                one=one.name,
                other=other.name,
            )
    return ""


def _by_name(
    flag: str, choices: Sequence[Path | str | tuple[str, T]], load: Callable[[Path], T]
) -> dict[str, T | None]:
    names = _file_names([Path(one) for one in choices if not isinstance(one, tuple) and one != OWN])
    found: dict[str, T | None] = {}
    for one in choices or [OWN]:
        name, value = (
            one if isinstance(one, tuple) else ("", None) if one == OWN else (names[Path(one)], load(Path(one)))
        )
        if name in found:
            hint = msg("To ask the same more than once, use {repeats}.", repeats=option("--repeats"))
            raise SqlJuryError(msg("{flag} names {name} twice.", flag=flag, name=name or OWN), hint)
        found[name] = value
    return found


def spellings_of(path: Path) -> list[str]:
    """Returns the names that a variant from this file may have, the shortest first."""
    return [path.stem, path.name, f"{path.absolute().parent.name}/{path.stem}", realpath(path)]


def _file_names(paths: Sequence[Path]) -> dict[Path, str]:
    """Each file's stem or, where that would not tell it from the others or from the suite's own, more of its path."""
    spellings = {path: spellings_of(path) for path in paths}
    distinct = {names[-1]: names for names in spellings.values()}.values()
    uses = Counter(name for names in distinct for name in set(names)) + Counter([OWN])
    return {path: next((name for name in names if uses[name] == 1), names[-1]) for path, names in spellings.items()}


def _require_tables(suite: Suite, context: Context, path: Path) -> None:
    """Refuses a context that lacks a table which the agent is expected to call."""
    given = {table.name for table in context.semantic.tables} if context.semantic else set()
    needed = {need.name for case in suite.cases for turn in case.turns for need in turn.tools or () if need.is_table}
    if lacking := sorted(needed - given):
        message = msg(
            "{id} expects the table {lacking}, and {path} has no semantic model with it.",
            id=suite.id,
            lacking=lacking[0],
            path=path,
        )
        raise SqlJuryError(message, msg("Add it there, under the same name."))
