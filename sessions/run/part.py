"""Chooses the questions of a run that takes only a part of its suite."""

from collections.abc import Sequence

from msgspec.structs import replace

from sqljury.core.domain.events import Part
from sqljury.core.domain.suite import Suite
from sqljury.core.errors import SqlJuryError, suggestion
from sqljury.core.messages import Words, msg


def part_of(suite: Suite, ids: Sequence[str], tags: Sequence[str], limit: int | None) -> tuple[Suite, Part | None]:
    """The suite with only the cases that have one of the ids or tags, up to the limit. No Part if that is all."""
    _require_known(suite, msg("question"), ids, [case.id for case in suite.cases])
    _require_known(suite, msg("tag"), tags, [tag for case in suite.cases for tag in case.tags])
    named, tagged = set(ids), set(tags)
    cases = [case for case in suite.cases if not (ids or tags) or case.id in named or tagged.intersection(case.tags)]
    chosen = {case.id: case for case in cases[:limit]}
    left_out = tuple(case.id for case in suite.cases if case.id not in chosen)
    return replace(suite, cases=tuple(chosen.values())), Part(left_out, tuple(tags), limit) if left_out else None


def _require_known(suite: Suite, noun: Words, given: Sequence[str], known: Sequence[str]) -> None:
    names = dict.fromkeys(known)
    for name in given:
        if name not in names:
            hint = suggestion(name, names) if names else msg("None of its questions has a tag.")
            if "," in name and all(one.strip() in names for one in name.split(",")):
                hint = msg("Give the option once for each.")
            raise SqlJuryError(msg("{id} has no {noun} named {name}.", id=suite.id, noun=noun, name=f"{name!r}"), hint)
