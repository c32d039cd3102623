"""JUnit XML, for a CI server: a test suite for each model, and a test case for each answer.

CI pages are widely read, so it never holds a reason, a note or SQL, any of which may quote a cell.
"""

from collections import defaultdict
from typing import TextIO
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from sqljury.core.domain.outcome import Outcome
from sqljury.core.messages import tr
from sqljury.core.printable import printable
from sqljury.sessions.reports.lines import Line, lines
from sqljury.sessions.session import Session
from sqljury.sessions.wording import ENDINGS, review_label, title

_NOT_IN_XML = dict.fromkeys([0xFFFE, 0xFFFF], "\ufffd")  # besides what `printable` replaces
_LONGEST_NAME = 200


def write(session: Session, out: TextIO, rows: bool) -> None:
    state, by_model = session.state, defaultdict(list)
    for line in lines(state, False):
        by_model[line["model"]].append(line)
    root = Element("testsuites", name=_text(title(state)))
    for model, answers in by_model.items():
        name = _text(f"{state.plan.suite.id}.{model}")
        suite = SubElement(root, "testsuite", name=name, timestamp=_text(state.plan.started[:19]))
        suite.extend([_testcase(line, name) for line in answers])
        _count(suite)
    _count(root)
    indent(root)
    out.write(f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, "unicode")}\n')


def _testcase(line: Line, suite: str) -> Element:
    name = f"{line['case']}: {' '.join(line['question'].split())[:_LONGEST_NAME]}"
    case = Element("testcase", classname=suite, name=_text(name), time=f"{line['seconds'] or 0:.3f}")
    outcome = line["outcome"]
    if outcome == Outcome.NO_GOLD:
        SubElement(case, "skipped", message=str(ENDINGS[outcome]))
    elif not line["custom_ex"]:
        said = [str(ENDINGS[outcome])]
        if line["causes"]:
            said.append(tr("Causes: {causes}", causes=", ".join(line["causes"])))
        if line["reviewed"]:
            said.append(review_label(True, outcome))
        tag = "error" if line["custom_ex"] is None else "failure"
        fault = SubElement(case, tag, type=outcome, message=_text(" · ".join(said)))
        fault.text = "\n".join(map(_text, [*line["question"].splitlines(), *said]))
    return case


def _count(parent: Element) -> None:
    tags = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}
    for attribute, tag in tags.items():
        parent.set(attribute, str(sum(1 for _ in parent.iter(tag))))
    parent.set("time", f"{sum(float(case.attrib['time']) for case in parent.iter('testcase')):.3f}")


def _text(text: str) -> str:
    return printable(text).translate(_NOT_IN_XML)
