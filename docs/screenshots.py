"""Draws the manual's pictures from the demo and the sample data: `uv run python docs/screenshots.py`.

The decision page is drawn only if `chromium` is on the PATH. In Japanese it needs a font such as Noto Sans CJK JP.
"""

import asyncio
import html
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from msgspec.structs import replace
from rich.cells import cell_len
from rich.color import Color
from rich.style import Style
from textual._box_drawing import BOX_CHARACTERS
from textual.color import Color as Shade
from textual.pilot import Pilot
from textual.strip import Strip

from sqljury.core.domain.database import Source
from sqljury.core.messages import language
from sqljury.core.workers.pool import Pool
from sqljury.sessions.reports.export import export
from sqljury.sessions.run.diagnosing import diagnose, undiagnosed
from sqljury.sessions.run.runner import AskFor, Runner
from sqljury.sessions.run.start import described, prepare_demo
from sqljury.suites.building.starter import proposed_choices
from sqljury.suites.building.survey import survey
from sqljury.tui.app import JuryApp
from sqljury.tui.screens.building.setup import SetupApp, Start

DOCS = Path(__file__).resolve().parent
BEST = "scripted-heron"
ANSWERS = {"repair": ("q04", "scripted-otter"), "lenient": ("q03", BEST), "lucky": ("q02", "scripted-otter")}

WIDE, HIGH, MARGIN = 9, 19, 8  # a cell, and the picture's margin, in pixels
FONT = 'font-family="DejaVu Sans Mono,Menlo,Consolas,Noto Sans CJK JP,monospace" font-size="15"'
# Lines and blocks are drawn as shapes, since they join up only in some fonts.
ARMS = {character: arms for arms, character in BOX_CHARACTERS.items() if max(arms) in (1, 2)}  # up, right, down, left
ARMS |= {rounded: ARMS[square] for rounded, square in zip("╭╮╰╯", "┌┐└┘", strict=True)}
BLOCKS = {"█": (0, 0, WIDE, HIGH), "▇": (0, 3, WIDE, HIGH - 3), "▌": (0, 0, 4, HIGH), "▐": (5, 0, 4, HIGH)}

Box = tuple[int, int, int, int]  # left, top, width, height


def boxes_of(character: str) -> Iterator[Box]:
    if character in BLOCKS:
        yield BLOCKS[character]
        return
    x, y = WIDE // 2, HIGH // 2
    up, right, down, left = ARMS[character]
    arms = (x, 0, up, y + 1), (x, y, WIDE - x, right), (x, y, down, HIGH - y), (0, y, x + 1, left)
    yield from (box for box in arms if all(box[2:]))


def path_of(boxes: list[Box]) -> str:
    """Returns the boxes as an SVG path, with those that touch side by side as one."""
    joined: list[Box] = []
    for x, y, width, height in sorted(boxes, key=lambda box: (box[1], box[3], box[0])):
        if joined and (last := joined[-1])[1::2] == (y, height) and x <= last[0] + last[2]:
            joined[-1] = (last[0], y, x + width - last[0], height)
        else:
            joined.append((x, y, width, height))
    return "".join(f"M{x} {y}h{width}v{height}h-{width}z" for x, y, width, height in joined)


def colours(style: Style, page: str) -> tuple[str, str]:
    def named(colour: Color | None, default: str) -> str:
        return colour.get_truecolor().hex if colour and not colour.is_default else default

    ink, paper = named(style.color, "#e0e0e0"), named(style.bgcolor, page)
    ink, paper = (paper, ink) if style.reverse else (ink, paper)
    return Shade.parse(ink).blend(Shade.parse(paper), 0.35).hex if style.dim else ink, paper


def parts_of(text: str) -> Iterator[str]:
    """Splits text into parts that can be spaced evenly: plain words, wide characters, and each sign alone."""
    for is_wide, characters in groupby(text, lambda one: cell_len(one) == 2):
        run = "".join(characters)
        yield from [run] if is_wide else re.findall(r"[!-~]+(?: [!-~]+)*|.", run)


def svg_of(lines: Sequence[Strip], page: str) -> str:
    """Returns a picture of a screen in which every character keeps to its cells, whatever the reader's fonts."""
    papers, shapes, texts = defaultdict(list), defaultdict(list), []
    for row, line in enumerate(lines):
        x, y = 0, row * HIGH
        for text, style, _ in line.simplify():
            style = style or Style()
            ink, paper = colours(style, page)
            if paper != page:
                papers[paper].append((x, y, cell_len(text) * WIDE, HIGH))
            for part in parts_of(text):
                if part in ARMS or part in BLOCKS:
                    shapes[ink] += [(x + box[0], y + box[1], *box[2:]) for box in boxes_of(part)]
                elif not part.isspace():
                    look = ' font-weight="bold"' * bool(style.bold) + ' font-size="17"' * (cell_len(part[0]) == 2)
                    place = f'x="{x}" y="{y + 15}" textLength="{cell_len(part) * WIDE}"'
                    texts.append(f'<text {place} fill="{ink}"{look}>{html.escape(part, quote=False)}</text>')
                x += cell_len(part) * WIDE
    width, height = lines[0].cell_length * WIDE + 2 * MARGIN, len(lines) * HIGH + 2 * MARGIN
    paths = [f'<path fill="{fill}" d="{path_of(boxes)}"/>' for fill, boxes in (*papers.items(), *shapes.items())]
    head = f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}"'
    head += f' {FONT}><rect width="100%" height="100%" rx="8" fill="{page}"/>'
    return "\n".join([head, f'<g transform="translate({MARGIN} {MARGIN})">', *paths, *texts, "</g></svg>\n"])


def target(name: str, suffix: str) -> Path:
    return DOCS / "images" / f"{name}{'.ja' * (language() == 'ja')}{suffix}"


@dataclass
class Camera:
    pilot: Pilot

    def lines(self) -> list[Strip]:
        return list(self.pilot.app.screen._compositor.render_strips())

    def shows(self, text: str) -> bool:
        return any(text in line.text for line in self.lines())

    async def until(self, condition: Callable[[], object]) -> None:
        async with asyncio.timeout(600):
            while not condition():
                await self.pilot.pause(0.5)

    async def take(self, name: str, *keys: str, showing: str = "") -> None:
        """Presses the keys, and draws the screen once it shows that text and has stopped changing."""
        await self.pilot.press(*keys)
        await self.until(lambda: self.shows(showing))
        before = None
        while before != (before := [line.text for line in self.lines()]):
            await self.pilot.pause(2)
        picture = svg_of(self.lines(), self.pilot.app.screen.background_colors[1].hex.lower())
        target(name, ".svg").write_text(picture, encoding="utf-8")
        print(target(name, ".svg").name, flush=True)


async def played_demo(pool: Pool) -> Runner:
    """Runs the demo, and diagnoses the answers that the pictures tell of."""
    prepared = prepare_demo(pool, "sql", language(), 0)
    prepared.plan = replace(prepared.plan, started="2025-01-06T09:00:00+00:00")  # the decision page shows the date
    runner = prepared.start()
    await runner.run(AskFor())
    state = runner.session.state
    for answer in [*ANSWERS.values(), *((case, BEST) for case in state.rows)]:
        row, model = state.rows[answer[0]], answer[1]
        if undiagnosed(state, row, model, lucky=answer in ANSWERS.values()):
            await diagnose(runner, row, model, pool)
    return runner


def draw_decision(session: Path) -> None:
    if not (chromium := shutil.which("chromium")):
        print("chromium is not on the PATH, so the decision page is left as it was.")
        return
    page = Path("decision.html").resolve()
    export(session, "html", page, rows=False, page_only=True)
    options = ["--headless", "--hide-scrollbars", "--window-size=960,1200", f"--user-data-dir={Path('chromium')}"]
    options += ["--disable-background-networking", *["--no-sandbox"] * (os.geteuid() == 0)]
    command = [chromium, *options, f"--screenshot={target('decision', '.png')}", page.as_uri()]
    subprocess.run(command, check=True, capture_output=True)


async def draw_set_up(pool: Pool) -> None:
    database = described({"": Source(str(DOCS / "sample" / "sales"))}, pool)[""]
    found = pool.submit(survey, database).result()
    app = SetupApp(Start(Path("suite.yaml"), database, found, proposed_choices(found), pool))
    async with app.run_test(size=(100, 24)) as pilot:
        await Camera(pilot).take("set-up", showing="+09:00")


async def draw_session(runner: Runner) -> None:
    app = JuryApp(runner)
    async with app.run_test(size=(110, 28)) as pilot:
        camera, opened = Camera(pilot), app.open_sessions[0]

        async def go_to(case: str, model: str) -> None:
            opened.selection.reveal(opened.state.rows[case], model)
            app.state_changed()
            await pilot.pause()

        await go_to(*ANSWERS["repair"])
        await camera.take("grid")
        await camera.take("repair", "enter", showing="FROM")
        await pilot.press("escape")
        await go_to(*ANSWERS["lenient"])
        await camera.take("lenient", "enter", showing="FROM")
        if language() == "ja":
            return
        await pilot.press("escape")
        await go_to(*ANSWERS["lucky"])
        await camera.take("lucky", "enter", showing="FROM")
        await pilot.press("escape")
        await go_to("q06", BEST)
        await pilot.resize_terminal(110, 18)
        await camera.take("editor", "g", "e", "ctrl+r", showing="1 row")
        await pilot.press("escape")
        await pilot.resize_terminal(150, 40)
        await camera.take("scores", "s")
        await pilot.press("escape")
        await pilot.resize_terminal(110, 22)
        await pilot.press("i")
        await camera.until(lambda: camera.shows("[x]"))
        await pilot.press("t")
        await camera.until(lambda: camera.shows("at no cost"))
        await camera.take("lessons", "enter", showing="Tried on")


async def draw_all() -> None:
    with Pool(2) as pool:
        await draw_set_up(pool)
        runner = await played_demo(pool)
        draw_decision(runner.session.path)
        await draw_session(runner)


if __name__ == "__main__" and sys.argv[1:] == ["--here"]:
    asyncio.run(draw_all())
elif __name__ == "__main__":
    for code in sys.argv[1:] or ("en", "ja"):  # a process for each, since keys are worded when their modules load
        with tempfile.TemporaryDirectory() as folder:
            given = os.environ | {"SQLJURY_HOME": folder, "SQLJURY_LANG": code}
            given.pop("NO_COLOR", None)
            subprocess.run([sys.executable, DOCS / "screenshots.py", "--here"], cwd=folder, env=given, check=True)
