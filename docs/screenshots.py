"""Makes the README's pictures by playing the demo: `uv run python docs/screenshots.py`."""

import asyncio
import html
import os
import re
import tempfile
from pathlib import Path

from rich.cells import cell_len

from sqljury.core.workers.pool import Pool
from sqljury.sessions.run.runner import AskFor
from sqljury.sessions.run.start import prepare_demo
from sqljury.tui.app import JuryApp

_CELL_PIXELS = 12.2
# The keys that lead to each picture from the one before.
_TOUR = {
    "grid": ["down", "down"],
    "lenient": ["enter"],
    "repair": ["shift+down", "right"],
    "review": ["n"],
    "scores": ["escape", "s"],
}


def _in_cells(text: re.Match[str]) -> str:
    """Rich gives each character one cell's width, which squeezes Japanese."""
    return f'textLength="{_CELL_PIXELS * cell_len(html.unescape(text[2])):g}"{text[1]}{text[2]}'


async def main() -> None:
    runner = prepare_demo(Pool(2), "sql", None, 0).start()
    await runner.run(AskFor())
    app = JuryApp(runner)
    async with app.run_test(size=(120, 28)) as pilot:
        for name, keys in _TOUR.items():
            await pilot.press(*keys)
            await pilot.pause(3)
            picture = re.sub(r"@font-face \{.*?\}", "", app.export_screenshot(), flags=re.DOTALL)  # no web font
            picture = re.sub(r'textLength="[0-9.]+"([^>]*>)([^<]*)', _in_cells, picture)
            (Path(__file__).parent / "images" / f"{name}.svg").write_text(picture, encoding="utf-8")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["SQLJURY_HOME"] = home
        asyncio.run(main())
