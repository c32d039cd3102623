"""Keys that several screens have, so that each has one name and one line of help everywhere."""

from dataclasses import replace

from textual.binding import Binding

from sqljury.core.messages import Words, tr

OPEN = Binding("enter", "open", tr("open"), tooltip=tr("Open this answer"))
UNDO = Binding("u", "undo", tr("undo"), tooltip=tr("Undo the last change"))
NEXT_PANE = Binding("tab", "app.focus_next", tr("pane"), tooltip=tr("Focus the next pane"))
TAGS = Binding("t", "tag", tr("tags"), tooltip=tr("Edit the tags of this question, or of all that are shown"))
TYPE = Binding("T", "type", tr("type"), tooltip=tr("Set the type of this question, or of all that are shown"))
WRITE_BACK = Binding(
    "W", "write_back", tr("write back"), tooltip=tr("Write labels, golds and judgements back to the suite")
)
NAME = Binding("ctrl+n,f2", "name", tr("name"), tooltip=tr("Name this run"))
HISTORY = Binding("H", "history", tr("history"), tooltip=tr("Chart this suite's runs, and what changed between them"))
DIAGNOSE = Binding(
    "D", "diagnose", tr("diagnose all"), tooltip=tr("Find the cause of every failure, and check every pass for luck")
)
NEXT_FAILURE = Binding(
    "n,ctrl+down", "failure(1)", tr("next failure"), tooltip=tr("The next answer to review, or unreviewed failure")
)
PREVIOUS_FAILURE = Binding(
    "N,ctrl+up", "failure(-1)", tr("previous"), show=False, tooltip=tr("The previous unreviewed failure")
)
NEXT_DIFFERENCE = Binding("full_stop", "difference(1)", tr("next difference"), tooltip=tr("The next row that differs"))
PREVIOUS_DIFFERENCE = Binding(
    "comma", "difference(-1)", tr("previous difference"), show=False, tooltip=tr("The previous row that differs")
)
LABELS = [
    Binding("1", "label(1)", tr("difficulty"), key_display="1-9", tooltip=tr("Set the difficulty; 1 is the easiest")),
    *(Binding(str(n), f"label({n})", show=False) for n in range(2, 10)),
    Binding("0", "label(0)", tr("original"), show=False, tooltip=tr("Put back the suite's own difficulty")),
]


def unhinted(binding: Binding) -> Binding:
    """Returns the binding without its hint, for a screen whose last line has no room."""
    return replace(binding, show=False)


def sideways(action: str, thing: Words) -> list[Binding]:
    """Returns left and right as one hint and one line of help."""
    about = tr("The previous or the next {thing} (also h and l)", thing=thing)
    left = Binding("left,h", f"{action}(-1)", str(thing), key_display="←→", tooltip=about)
    return [left, Binding("right,l", f"{action}(1)", show=False)]
