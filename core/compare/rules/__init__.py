"""The rules that the matcher applies, one to a module. core/domain/names.py lists them."""

from importlib import import_module

from sqljury.core.compare.rule import Rule
from sqljury.core.domain.names import FORM_NAMES, RULE_NAMES

RULES: tuple[Rule, ...] = tuple(
    import_module(f"{__name__}.{name}").RULE for name in RULE_NAMES if name not in FORM_NAMES
)
