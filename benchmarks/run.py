"""Prints the table of docs/reference/speed.md: `uv run python benchmarks/run.py [NAME ...] [--spider FOLDER]`."""

import argparse
import os
import tempfile
from pathlib import Path

import commands
import growth
import large_results
import library
import screens

BENCHMARKS = {
    "help": commands.help_text,
    "score": commands.score,
    "calls": commands.calls,
    "scale": commands.scale,
    "large": commands.large_inputs,
    "questions": growth.questions,
    "samples": growth.samples,
    "variants": growth.variants,
    "history": growth.history,
    "long-query": growth.long_query,
    "tables": growth.tables,
    "refusals": growth.refusals,
    "rows": large_results.judging,
    "rows-open": large_results.opening,
    "open": screens.opening,
    "keys": screens.keys,
    "live": screens.keys_in_a_live_run,
    "rescore": screens.rescoring,
    "judge": library.judging,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(BENCHMARKS))
    parser.add_argument("--spider", type=Path, help="dev.json, database/ and predictions/; else made-up answers")
    given = parser.parse_args()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # else every start would compile its imports
    print("| Work | Time | Against its floor | Note |\n|---|--:|---|---|")
    for name in given.names or BENCHMARKS:
        with tempfile.TemporaryDirectory() as folder:
            os.environ["SQLJURY_HOME"] = f"{folder}/home"
            for figure in BENCHMARKS[name](Path(folder), given.spider):
                print(figure, flush=True)


if __name__ == "__main__":
    main()
