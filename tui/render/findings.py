"""What `check` finds, as lines for the command line and for the review screen."""

from collections import Counter
from collections.abc import Sequence

from rich.text import Text

from sqljury.core.domain.cells import counted
from sqljury.core.messages import msg, plural
from sqljury.suites.checks.gold import Finding
from sqljury.tui.render.marks import colour
from sqljury.tui.render.text import plain

_KINDS = {
    "fails": msg("fails"),
    "empty": msg("empty"),
    "cut tie": msg("cut tie"),
    "unordered limit": msg("unordered limit"),
    "unasked order": msg("unasked order"),
    "clock": msg("clock"),
    "chance": msg("chance"),
    "text sort": msg("text sort"),
    "absent value": msg("absent value"),
    "total row": msg("total row"),
    "footnote": msg("footnote"),
    "time zone": msg("time zone"),
    "deleted rows": msg("deleted rows"),
    "unknown name": msg("unknown name"),
    "hidden table": msg("hidden table"),
    "table pattern": msg("table pattern"),
    "repeated id": msg("repeated id"),
    "repeated question": msg("repeated question"),
    "unversioned change": msg("unversioned change"),
}


def finding_text(finding: Finding, dark: bool = True) -> Text:
    tone = "bad" if finding.kind == "fails" else "faint" if finding.is_advice else "warning"
    kind = _KINDS.get(finding.kind, finding.kind)
    label = msg("{kind} (advice)", kind=kind) if finding.is_advice else kind
    return Text.assemble(plain(f"{label}: ", f"bold {colour(tone, dark)}"), plain(finding.cause))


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
