"""The set-up of a new suite, which `sqljury init` and the home screen both open."""

from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container

from sqljury.core.domain.database import Database
from sqljury.core.engines.local_files import unread_workbooks
from sqljury.core.messages import COMMA, Words, joined, listed, msg, plural, tr
from sqljury.core.tasks.jobs import in_worker
from sqljury.core.workers.pool import Pool
from sqljury.suites.building.joins import Join
from sqljury.suites.building.starter import Choices, sample_values
from sqljury.suites.building.survey import MOST_VALUES, Listable, Survey
from sqljury.suites.checks.time_zone import is_zone, machine_zone
from sqljury.tui.render.marks import colour
from sqljury.tui.render.text import inset, plain
from sqljury.tui.screens import keys
from sqljury.tui.screens.base import KeyHints, KeyScreen
from sqljury.tui.screens.base_app import KeyApp
from sqljury.tui.screens.dialogs import AskText, Choose, Option
from sqljury.tui.widgets.lines import Caption, Lines
from sqljury.tui.widgets.look import frame, named_title_bar
from sqljury.tui.widgets.menu import Item, Menu

T = TypeVar("T")

ABOUT_ZONE = msg("It decides on which day, and in which month, a time falls. A wrong zone makes wrong golds.")
_SHORT = 24  # lines, at which a blank one would push a choice out of view


def ask_zone(zone: str) -> AskText:
    def check(name: str) -> tuple[Words, bool]:
        is_known = is_zone(name.strip())
        return "" if is_known else msg("There is no time zone named {name}.", name=repr(name)), is_known

    return AskText(msg("Time zone"), zone, msg("A name such as Asia/Tokyo, Europe/Berlin or UTC."), check)


class Start(NamedTuple):
    """What set-up begins from."""

    suite: Path
    database: Database
    found: Survey
    chosen: Choices
    pool: Pool


class SetupScreen(KeyScreen[Choices | None]):
    DEFAULT_CSS = """
    SetupScreen #tables { height: auto; max-height: 5; }
    SetupScreen #about { height: 4; }
    SetupScreen.wide #panes { layout: horizontal; }
    SetupScreen.wide #choices { width: 3fr; }
    SetupScreen.wide #tables { width: 2fr; height: 1fr; max-height: 100%; }
    """
    HORIZONTAL_BREAKPOINTS = [(0, "narrow"), (120, "wide")]
    AUTO_FOCUS = "#choices"
    BINDINGS = [
        Binding("enter,space", "choose", tr("change"), tooltip=tr("Tick this line, or change its value")),
        Binding("ctrl+s,f5", "create", tr("create the suite"), tooltip=tr("Write the suite with these choices")),
        keys.NEXT_PANE,
        Binding("escape,q", "dismiss(None)", tr("cancel"), tooltip=tr("Leave without writing anything")),
    ]

    def __init__(self, app: KeyApp[None], start: Start) -> None:
        super().__init__()
        self._jury = app
        self._suite, self._database, self._found, self._chosen, self._pool = start
        self._reading: set[str] = set()
        self._menu = Menu(self._items, id="choices")
        self._tables = Lines(self._table_lines, id="tables")
        self._about = Caption(lambda width, _: inset([plain(self._menu.about)], width), id="about")

    def compose(self) -> ComposeResult:
        yield named_title_bar(msg("Set-up"), Path(self._database.source.location).name)
        with Container(id="panes"):
            yield from (self._menu, self._tables)
        yield from (self._about, KeyHints())

    def on_mount(self) -> None:
        frame(self._menu, msg("What the golds and the models go by"))
        count = plural(len(self._found.tables), "{count} table", "{count} tables")
        frame(self._tables, msg("Your data, as it was read"), count)
        frame(self._about, msg("Why it matters"))
        self._tables.styles.min_height = 5

    def on_lines_moved(self) -> None:
        self._about.redraw()

    def action_choose(self) -> None:
        self._menu.choose()

    def action_create(self) -> None:
        if self._reading:
            self.say(msg("The values are still being read."))
        else:
            self.dismiss(self._chosen)

    def _items(self) -> list[Item]:
        found, chosen = self._found, self._chosen
        asked = plain(msg("When does your fiscal year begin?"), colour("warning", self.app.current_theme.dark))
        month = plain(_month(chosen.fiscal_month), "bold") if chosen.fiscal_month else asked
        zone = Text.assemble(plain(chosen.zone, "bold"), "  ", plain(self._zone_reason(), "dim"))
        year_about = msg("Models are told this, so that “last fiscal year” means the same to them as to you.")
        items = [
            Item(msg("Time zone"), zone, self._ask_zone, ABOUT_ZONE),
            Item(msg("Fiscal year"), month, self._ask_month, year_about),
        ]
        if found.joins:
            items += [Item(msg("Joins to tell the models")), *map(self._join_item, found.joins)]
        if found.deletions:
            items.append(Item(msg("Deleted rows: tick to count only these rows")))
        about = msg("Models are told to leave the other rows out. Tick it only if your golds will do the same.")
        for one in found.deletions:
            flip = partial(self._flip, chosen.deletions, one)
            items.append(Item(one.table.full_name, one.kept, flip, about, one in chosen.deletions))
        offered = {column.name for column in found.listable}
        named = [Listable(name, values, False) for name, values in chosen.samples.items() if name not in offered]
        if columns := [*found.listable, *named]:
            items += [Item(msg("Values that may be sent to models")), *map(self._values_item, columns)]
        sent = plural(len(chosen.samples), "values of {count} column are sent", "values of {count} columns are sent")
        about = msg("Writes {path} and its context file. No model is called yet.", path=self._suite.absolute())
        note = sent if chosen.samples else msg("no value of any row is sent")
        return [
            *items,
            *([Item("")] if self.app.size.height > _SHORT else []),
            Item(msg("▶ Create the suite"), note, self.action_create, about),
        ]

    def _zone_reason(self) -> Words:
        if zone := self._found.zone:
            if zone.agrees_with(self._chosen.zone):
                return msg("(as {offset} in {columns})", offset=zone.offset, columns=listed(zone.columns, 1))
            return msg("(but the data has {offset})", offset=zone.offset)
        return msg("(this machine's)") if self._chosen.zone == machine_zone() else ""

    def _join_item(self, join: Join) -> Item:
        if join.tried:
            note = msg("{found} of {tried} values match", found=join.found, tried=join.tried)
        else:
            note = msg("by name only")
        about = msg("Models are told the ticked joins, so that they need not guess. No value is sent with them.")
        return Item(str(join), note, partial(self._flip, self._chosen.joins, join), about, join in self._chosen.joins)

    def _values_item(self, column: Listable) -> Item:
        about = msg(
            "A model that knows the values spells its filters rightly."
            " Ticking reads the {most} commonest, which go to the model's provider.",
            most=MOST_VALUES,
        )
        if self._found.billed_by:
            about = msg(
                "Ticking runs a query that {server} bills. Its values go to models.", server=self._found.billed_by
            )
        values = self._chosen.samples.get(column.name)
        note = msg("reading…") if column.name in self._reading else joined(COMMA, values or column.seen)
        return Item(column.name, note, partial(self._flip_values, column.name), about, values is not None)

    def _flip(self, chosen: list[T], one: T) -> None:
        if one in chosen:
            chosen.remove(one)
        else:
            chosen.append(one)
        self._menu.reload()

    def _flip_values(self, name: str) -> None:
        async def read() -> None:
            with self._jury.reporting():
                self._chosen.samples |= await in_worker(self._pool, sample_values, self._database, (name,))
            self._reading.discard(name)
            self._menu.reload()

        if self._chosen.samples.pop(name, None) is None and name not in self._reading:
            self._reading.add(name)
            self.run_worker(read())
        self._menu.reload()

    def _ask_zone(self) -> None:
        def answered(zone: str) -> None:
            self._chosen.zone = zone
            self._menu.reload()

        self._jury.ask(ask_zone(self._chosen.zone), answered)

    def _ask_month(self) -> None:
        def answered(month: int) -> None:
            self._chosen.fiscal_month = month or None
            self._menu.reload()

        dialog = Choose(msg("When does your fiscal year begin?"), [Option(n, _month(n)) for n in range(13)])
        dialog.list.cursor = self._chosen.fiscal_month or 0
        self._jury.ask(dialog, answered)

    def _table_lines(self, width: int, dark: bool) -> list[Text]:
        lines = [plain(note, colour("warning", dark)) for note in unread_workbooks(self._database.source)]
        for table in self._found.tables:
            columns = (Text.assemble(plain(c.name), " ", plain(c.type, "dim")) for c in table.info.columns)
            head = Text.assemble(plain(table.info.full_name, "bold"), "  ", plain(table.size))
            lines += [head, Text.assemble("  ", Text(", ").join(columns))]
            lines += [Text.assemble("  ", plain(note, colour("warning", dark))) for note in table.notes]
        return inset(lines, width, 2)


def _month(month: int | None) -> Words:
    return msg("begins in month {month}", month=month) if month else msg("not stated")


class SetupApp(KeyApp[None]):
    def __init__(self, start: Start) -> None:
        super().__init__()
        self._begin = start
        self.chosen: Choices | None = None

    def on_mount(self) -> None:
        def done(chosen: Choices | None) -> None:
            self.chosen = chosen
            self.exit()

        self.push_screen(SetupScreen(self, self._begin), done)
