"""The dialogs in which the grid's filter is typed or chosen."""

from collections import Counter

from sqljury.core.domain.cells import counted
from sqljury.core.errors import SqlJuryError
from sqljury.sessions.filter import ANSWER_KEYS, MODEL_KEYS, NONE, QUESTION_KEYS, STATES, Filter, term
from sqljury.tui.screens.dialogs import AskText, Choose, Option
from sqljury.tui.widgets.selection import Selection

_HINT = (
    "Words search questions and SQL. A leading - excludes.\n"
    f"{' '.join(f'{key}:' for key in ('model', *ANSWER_KEYS, *QUESTION_KEYS, *MODEL_KEYS) if key != 'is')}\n"
    f"is:{'|'.join(STATES)}"
)


def typed_filter(selection: Selection) -> AskText:
    state = selection.state

    def check(text: str) -> tuple[str, bool]:
        try:
            return counted(sum(map(Filter(state, text).shows, state.rows.values())), "question"), True
        except SqlJuryError as error:
            return error.message, False

    return AskText("Filter", selection.filter.text, _HINT, check)


def listed_filters(selection: Selection) -> Choose[str]:
    """Returns a dialog whose options each narrow the filter that is in force."""
    state, rows, models = selection.state, selection.rows, selection.models
    terms = {term("is", name): meaning for name, meaning in STATES.items()}
    terms |= {term("model", model): "" for model in models if len(models) > 1}
    for key in ("outcome", "rule", "cause"):
        found = Counter(value for row in rows for model in models for value in ANSWER_KEYS[key](row, model))
        terms |= {term(key, value): counted(count, "answer") for value, count in found.most_common()}
    for key in ("difficulty", "type", "tag"):
        found = Counter(value for row in rows for value in QUESTION_KEYS[key](state, row) if value != NONE)
        terms |= {term(key, value): counted(count, "question") for value, count in found.most_common()}
    options = [Option(f"{selection.filter.text} {text}", f"{text:28} {note}") for text, note in terms.items()]
    return Choose("Narrow the grid to", options)
