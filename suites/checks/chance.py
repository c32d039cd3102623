"""A gold that draws random numbers or samples, which no answer can draw again."""

from collections.abc import Iterator

from sqlglot import exp

from sqljury.suites.checks.gold import Finding, Gold

_NAMES = {"random", "randomblob", "gen_random_uuid", "newid", "uuidv4", "uuidv7", "uuid_generate_v4"}


def check(gold: Gold) -> Iterator[Finding]:
    for node in gold.nodes(exp.Expr):
        is_named = isinstance(node, exp.Anonymous) and node.name.lower() in _NAMES
        if is_named or isinstance(node, exp.Rand | exp.Randn | exp.Uuid | exp.TableSample):
            cause = f"{gold.text(node).strip()} makes the result depend on chance."
            yield Finding("chance", cause, "Ask for particular rows, such as the first by id.")
            return
