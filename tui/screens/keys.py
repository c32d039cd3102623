"""Keys that several screens have, so that each has one name and one line of help everywhere."""

from dataclasses import replace

from textual.binding import Binding

OPEN = Binding("enter", "open", "open", tooltip="Open the case")
UNDO = Binding("u", "undo", "undo", tooltip="Undo the last change")
NEXT_PANE = Binding("tab", "app.focus_next", "pane", tooltip="Focus the next pane")
TAGS = Binding("t", "tag", "tags", tooltip="Edit the tags of this question, or of all that are shown")
TYPE = Binding("T", "type", "type", tooltip="Set the type of this question, or of all that are shown")
WRITE_BACK = Binding("W", "write_back", "write back", tooltip="Write labels, golds and judgements back to the suite")
NAME = Binding("ctrl+n,f2", "name", "name", tooltip="Name this run")
HISTORY = Binding("H", "history", "history", tooltip="Chart this suite's runs, and what changed between them")
DIAGNOSE = Binding(
    "D", "diagnose", "diagnose all", tooltip="Find the cause of every failure, and try to refute every pass"
)
NEXT_FAILURE = Binding(
    "n,ctrl+down", "failure(1)", "next failure", tooltip="The next answer to review, or unreviewed failure"
)
PREVIOUS_FAILURE = Binding(
    "N,ctrl+up", "failure(-1)", "previous", show=False, tooltip="The previous unreviewed failure"
)
NEXT_DIFFERENCE = Binding("full_stop", "difference(1)", "next difference", tooltip="The next row that differs")
PREVIOUS_DIFFERENCE = Binding(
    "comma", "difference(-1)", "previous difference", show=False, tooltip="The previous row that differs"
)
LABELS = [
    Binding("1", "label(1)", "difficulty", key_display="1-9", tooltip="Set the difficulty; 1 is the easiest"),
    *(Binding(str(n), f"label({n})", show=False) for n in range(2, 10)),
    Binding("0", "label(0)", "original", show=False, tooltip="Put back the suite's own difficulty"),
]


def unhinted(binding: Binding) -> Binding:
    """Returns the binding without its hint, for a screen whose last line has no room."""
    return replace(binding, show=False)


def sideways(action: str, thing: str) -> list[Binding]:
    """Returns left and right as one hint and one line of help."""
    about = f"The previous or the next {thing} (also h and l)"
    left = Binding("left,h", f"{action}(-1)", thing, key_display="←→", tooltip=about)
    return [left, Binding("right,l", f"{action}(1)", show=False)]
