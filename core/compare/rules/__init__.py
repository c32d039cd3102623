"""The rules of custom EX, one to a module. core/domain/names.py lists them."""

from importlib import import_module

from sqljury.core.compare.rule import Rule
from sqljury.core.domain.names import RULE_NAMES

RULES: tuple[Rule, ...] = tuple(import_module(f"{__name__}.{name}").RULE for name in RULE_NAMES)
