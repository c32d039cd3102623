"""One HTML file that needs no network and runs no script."""

from typing import Any, TextIO

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from sqljury.core.printable import printable
from sqljury.sessions.heading import provenance, title
from sqljury.sessions.reports.html.cases import Cases
from sqljury.sessions.reports.lines import notice, remarks, verdict_in_words
from sqljury.sessions.reports.replies import transcript
from sqljury.sessions.reports.sections import sections
from sqljury.sessions.session import Session


def write(session: Session, out: TextIO, rows: bool) -> None:
    environment = Environment(
        loader=PackageLoader(__name__, "."),
        autoescape=True,
        finalize=_printable,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"kind": lambda block: type(block).__name__, "remarks": remarks, "verdict": verdict_in_words}
    environment.filters["transcript"] = transcript
    state = session.state
    out.writelines(
        environment.get_template("report.html").generate(
            title=title(state),
            provenance=provenance(state),
            plan=state.plan,
            notice=notice(state, rows),
            sections=list(sections(state)),
            cases=Cases(session, rows),
        )
    )


def _printable(value: Any) -> Any:
    return printable(value, lines=True) if isinstance(value, str) and not isinstance(value, Markup) else value
