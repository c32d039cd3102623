"""What `check` finds, as lines for the command line and for the review screen."""

from collections import Counter
from collections.abc import Sequence

from rich.text import Text

from sqljury.core.domain.cells import counted
from sqljury.core.messages import plural
from sqljury.suites.checks.gold import Finding
from sqljury.tui.render.marks import colour
from sqljury.tui.render.text import plain


def finding_text(finding: Finding, dark: bool = True) -> Text:
    tone = "bad" if finding.kind == "fails" else "faint" if finding.is_advice else "warning"
    return Text.assemble(
        plain(f"{finding.kind}{' (advice)' * finding.is_advice}: ", f"bold {colour(tone, dark)}"), plain(finding.cause)
    )


def located(finding: Finding, file: str) -> Text:
    """Begins with file:line, which editors and terminals can jump to."""
    place = plain(f"{file}:{finding.line}: {finding.case}{': ' if finding.case else ''}", "bold")
    return Text.assemble(place, finding_text(finding), "\n    ", plain(finding.fix))


def closing_line(findings: Sequence[Finding], cases: int, golds: int) -> Text:
    checked = f"Checked {counted(cases, 'case')} and ran {counted(golds, 'gold')}"
    faults = [finding.kind for finding in findings if not finding.is_advice]
    points = plural(
        len(findings) - len(faults), "There is advice on {count} point.", "There is advice on {count} points."
    )
    advice = f" {points}" * (len(findings) > len(faults))
    if not faults:
        return plain(f"{checked}: nothing is wrong.{advice}", colour("good"))
    kinds = ", ".join(f"{kind} {number:,}" for kind, number in Counter(faults).most_common())
    return plain(f"{checked}: {counted(len(faults), 'finding')} ({kinds}).{advice}", "bold")
