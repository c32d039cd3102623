"""Prompt templates. They fill in text and can do nothing else."""

import re
from collections.abc import Mapping

from sqljury.core.domain.context import Prompt

PLACEHOLDERS = ("question", "evidence", "schema", "context", "dialect", "today")

DEFAULT_PROMPT = Prompt(
    system="""\
You write {dialect} SQL. Answer the user's question with one read-only query, in a ```sql block.
Select only the columns that the question asks for.

{schema}

{context}""",
    user="""\
{question}

Hint: {evidence}""",
)

# {name}, or {{ name }} for those used to Jinja. Other braces, as in a JSON example, are just text.
_PLACEHOLDER = re.compile(r"\{\{ *(\w+) *\}\}|\{([^\W\d]\w*)\}")
_JINJA = re.compile(r"\{%.{0,60}|\{\{ *\w+ *[.|(\[].{0,60}")


def placeholders_in(template: str) -> list[str]:
    """The names that the template asks for, and any Jinja logic, which is never a known name."""
    return [match[1] or match[2] for match in _PLACEHOLDER.finditer(template)] + _JINJA.findall(template)


def fill(template: str, values: Mapping[str, str]) -> str:
    """Fill in the template, without any line whose placeholders are all empty. Values are never templates."""
    lines: list[str] = []
    after_gap = False
    for line in template.split("\n"):
        names = placeholders_in(line)
        if names and not any(values[name] for name in names):
            after_gap = not lines or not lines[-1]
        elif line or not after_gap:
            lines.append(_PLACEHOLDER.sub(lambda match: values[match[1] or match[2]], line))
            after_gap = False
    return "\n".join(lines).strip()
