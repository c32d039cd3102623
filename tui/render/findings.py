"""What `check` finds, as lines for the command line and for the review screen."""

from collections import Counter
from collections.abc import Sequence

from rich.text import Text

from sqljury.core.messages import COMMA, joined, msg, plural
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
    questions = plural(cases, "{count} question", "{count} questions")
    ran = plural(golds, "{count} gold", "{count} golds")
    faults = Counter(finding.kind for finding in findings if not finding.is_advice)
    points = len(findings) - faults.total()
    advice = plural(points, "There is advice on {count} point.", "There is advice on {count} points.") if points else ""
    if not faults:
        fine = msg("Checked {questions} and ran {golds}: nothing is wrong.", questions=questions, golds=ran)
        return plain(joined(" ", [fine, advice]), colour("good"))
    found = plural(
        faults.total(),
        "Checked {questions} and ran {golds}: {count} finding ({kinds}).",
        "Checked {questions} and ran {golds}: {count} findings ({kinds}).",
        questions=questions,
        golds=ran,
        kinds=joined(COMMA, [joined(" ", [_KINDS.get(kind, kind), f"{n:,}"]) for kind, n in faults.most_common()]),
    )
    return plain(joined(" ", [found, advice]), "bold")
