"""sqljury check"""

from pathlib import Path
from typing import Any

import click

from sqljury.core.messages import tr
from sqljury.tui.cli import options


@click.command(
    "check",
    help=tr(
        "Run every gold, and report those that a score should not rest on.\n\nSUITE is a file, or a "
        "built-in name such as thelook. Exits 1 if anything is found, other than advice."
    ),
)
@click.argument("name", metavar="SUITE", type=click.Path(), shell_complete=options.suite_names)
@options.encoding
@options.database
@options.config
def command(name: str, encoding: str | None, config: Path | None, **given: Any) -> None:

    pool = options.started_pool()

    from sqljury.core.config.profiles import load_config
    from sqljury.core.engines.local_files import unread_workbooks
    from sqljury.sessions.run.start import described
    from sqljury.suites.building.drafts import load_for_checking
    from sqljury.suites.checks.suite import check_suite, golds_to_run
    from sqljury.suites.sources import chosen_sources
    from sqljury.tui.render.findings import closing_line, located
    from sqljury.tui.render.text import console, plain

    suite = load_for_checking(name, encoding)
    databases = described(chosen_sources(suite.sources, options.take_database(given), load_config(config)), pool)
    findings = check_suite(suite, databases, pool)
    out, file = console(), name if Path(name).is_file() else suite.path
    for finding in findings:
        out.print(located(finding, file), soft_wrap=True)
    for database in databases.values():
        for note in unread_workbooks(database.source):
            out.print(plain(note), soft_wrap=True)
    out.print(closing_line(findings, len(suite.cases), len(golds_to_run(suite))), soft_wrap=True)
    if not all(finding.is_advice for finding in findings):
        raise SystemExit(1)
