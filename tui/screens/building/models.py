"""Dialogs that choose models, enter a new one, ask for a missing key, and show what the calls would cost."""

import os
from collections.abc import Callable, Mapping
from functools import partial

from rich.cells import cell_len
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Input, Static

from sqljury.core.domain.model import Profile
from sqljury.core.errors import SqlJuryError
from sqljury.core.messages import Words, joined, msg, plural, tr
from sqljury.sessions.known_models import Entered, forget, known_models, missing_key, remember, typed_models
from sqljury.sessions.run.estimate import REPLY_TOKENS, Estimate
from sqljury.sessions.wording import dollars
from sqljury.tui.render.marks import colour
from sqljury.tui.render.text import fitted, key_hints, plain, wrapped
from sqljury.tui.screens.base_app import KeyApp
from sqljury.tui.screens.dialogs import CANCEL, Dialog
from sqljury.tui.widgets.menu import Item, Menu

Models = dict[str, Profile]


class ChooseModels(Dialog[Models]):
    """Gives the ticked models in the order of ticking, once each has its key."""

    BINDINGS = [Binding("enter,space", "choose"), Binding("ctrl+s,f5", "go_on"), Binding("delete", "forget")]

    def __init__(
        self, app: KeyApp[None], title: Words, ticked: list[str], type_instead: Callable[[], object] | None = None
    ) -> None:
        """It changes `ticked`, so that the next such dialog begins from the same choice."""
        hints = ("enter", msg("tick or choose")), ("delete", msg("forget it")), CANCEL
        super().__init__(title, key_hints(*hints))
        self._jury, self._ticked, self._type_instead = app, ticked, type_instead
        self._known = known_models()
        ticked[:] = [key for key in ticked if key in self._known]
        self._menu = Menu(self._items)

    def body(self) -> ComposeResult:
        yield self._menu

    def on_mount(self) -> None:
        self._reload(to_end=bool(self._ticked))

    def action_choose(self) -> None:
        self._menu.choose()

    def action_forget(self) -> None:
        with self._jury.reporting():
            if (key := next(iter(list(self._known)[self._menu.cursor :]), None)) and forget(key):
                self._ticked[:] = [other for other in self._ticked if other != key]
                self._known = known_models()
                self._reload()

    def action_go_on(self) -> None:
        chosen = {key: self._known[key] for key in self._ticked}
        if lacking := next((profile for profile in chosen.values() if missing_key(profile)), None):
            self._jury.ask(AskKey(lacking), lambda _: self.call_next(self.action_go_on))
        elif chosen:
            self.dismiss(chosen)

    def _reload(self, *, to_end: bool = False) -> None:
        self._menu.reload()
        self._menu.styles.height = min(len(self._menu.items), max(1, self.app.size.height - 5))
        if to_end:
            self._menu.go_to(len(self._menu.items))

    def _items(self) -> list[Item]:
        items = []
        for key, profile in self._known.items():
            lacks = msg("needs a key in {variable}", variable=name) if (name := missing_key(profile)) else ""
            note = joined(" · ", [lacks, profile.model, profile.api_base or ""])
            items.append(Item(profile.name, note, partial(self._flip, key), ticked=key in self._ticked))
        items += [Item("")] if items else []
        items.append(Item(msg("Add a model…"), msg("by its name, address and key"), self._add))
        if self._type_instead:
            items.append(Item(msg("Type it instead…"), msg("a file of predictions, or options of a run"), self._type))
        if self._ticked:
            go_on = plural(len(self._ticked), "▶ Go on with {count} model", "▶ Go on with {count} models")
            items.append(Item(go_on, msg("the cost is shown first"), self.action_go_on))
        return items

    def _flip(self, key: str) -> None:
        self._ticked[:] = [one for one in self._ticked if one != key] if key in self._ticked else [*self._ticked, key]
        self._reload()

    def _add(self) -> None:
        def added(models: list[Entered]) -> None:
            self._known = known_models()
            self._ticked[:] = dict.fromkeys([*self._ticked, *(model.key for model in models)])
            self._reload(to_end=True)

        self._jury.ask(EnterModel(), added)

    def _type(self) -> None:
        self.dismiss(None)
        if self._type_instead:
            self._type_instead()


class EnterModel(Dialog[list[Entered]]):
    DEFAULT_CSS = (
        "EnterModel Input { border-title-color: $foreground; } EnterModel Input:focus { border: round $accent; }"
    )
    BINDINGS = [Binding("down", "app.focus_next"), Binding("up", "app.focus_previous")]

    def __init__(self) -> None:
        super().__init__(msg("Add a model"), key_hints(("enter", msg("next field, then add")), CANCEL))
        self._fields = [
            _field(
                msg("Model, or several with commas"), "openai/gpt-4o, anthropic/claude-sonnet-4-5, ollama_chat/qwen3"
            ),
            _field(msg("Address, if it is a server of your own"), "http://localhost:8000/v1"),
            _field(msg("The variable that holds its key, if it needs one (not the key itself)"), "MY_API_KEY"),
            _field(msg("Dollars for a million tokens in and out, if it has prices of its own"), "2.5 10"),
        ]
        self._trouble = Static()

    def body(self) -> ComposeResult:
        yield from (*self._fields, self._trouble)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        if not self._fields[0].value.strip():
            self._fields[0].focus()
        elif event.input is not self._fields[-1]:
            self.focus_next()
        else:
            try:
                models = typed_models(*(field.value for field in self._fields))
                for model in models:
                    remember(model)
            except SqlJuryError as error:
                self._trouble.update(plain(str(error), colour("bad", self.app.current_theme.dark), lines=True))
            else:
                self.dismiss(models)


def _field(title: Words, example: str) -> Input:
    field = Input(placeholder=example)
    field.border_title = plain(title)
    return field


class AskKey(Dialog[bool]):
    """Takes a key into this process's environment, from which the models' workers inherit it."""

    def __init__(self, profile: Profile) -> None:
        self._variable = missing_key(profile)
        self._why = tr(
            "Its key is read from the environment variable {variable}, which is not set."
            " Paste the key here to use it until you quit; it is not saved."
            " To be spared this, set {variable} before you start sqljury.",
            variable=self._variable,
        )
        hint = key_hints(("enter", msg("confirm")), CANCEL)
        super().__init__(msg("{model} needs a key", model=profile.name), hint)

    def body(self) -> ComposeResult:
        yield from (_paragraphs([plain(self._why)], self.app.size.width), Input(password=True))

    def on_input_submitted(self, event: Input.Submitted) -> None:
        if (key := event.value.strip()) and key.isprintable():
            os.environ[self._variable] = key
            self.dismiss(True)


class ConfirmCost(Dialog[bool]):
    BINDINGS = [Binding("enter", "dismiss(True)")]

    def __init__(self, estimates: Mapping[str, Estimate], *notes: Words) -> None:
        super().__init__(msg("Before any model is called"), key_hints(("enter", msg("start")), CANCEL))
        self._estimates, self._notes = estimates, notes

    def body(self) -> ComposeResult:
        each = self._estimates.values()
        calls = plural(sum(one.calls for one in each), "{count} call", "{count} calls")
        known = dollars(sum(one.cost or 0 for one in each))
        if all(one.cost is not None for one in each):
            total = msg("About {cost} for {calls}", cost=known, calls=calls)
        elif any(one.cost for one in each):
            total = msg("About {cost} and the models with no known price, for {calls}", cost=known, calls=calls)
        else:
            total = msg("{calls}, at a price that is not known", calls=calls)
        cells = min(30, max(map(cell_len, self._estimates)))
        lines = [plain(total, "bold"), Text()]
        for name, one in self._estimates.items():
            size = plural(
                one.calls,
                "{count} call, {tokens} tokens in",
                "{count} calls, {tokens} tokens in",
                tokens=f"{one.tokens:,}",
            )
            cost = plain(msg("price not known") if one.cost is None else dollars(one.cost))
            lines.append(
                Text("  ").join([fitted(plain(name), cells), fitted(cost, 15, right=True), plain(size, "dim")])
            )
        assumed = msg("This is an estimate, with {tokens} tokens for each reply.", tokens=REPLY_TOKENS)
        notes = [plain(note) for note in self._notes if note]
        yield _paragraphs([*lines, Text(), *notes, plain(assumed, "dim"), Text()], self.app.size.width)


def _paragraphs(texts: list[Text], screen_width: int) -> Static:
    """Wraps them for a dialog. Textual would break only at spaces, which Japanese lacks."""
    return Static(Text("\n").join(wrapped(texts, min(100, screen_width) - 4)))
