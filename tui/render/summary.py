"""The scores at the end of a headless run."""

import shlex
import statistics
from collections.abc import Iterator

from rich import box
from rich.table import Table
from rich.text import Text

from sqljury.core.domain.cells import counted, listed
from sqljury.core.domain.model import ModelKind
from sqljury.core.domain.outcome import Outcome
from sqljury.sessions.doubts import gold_doubt
from sqljury.sessions.session import Session
from sqljury.sessions.state import Row, State
from sqljury.sessions.tally import Tally, common_rows, metric_mean, ranking, scored_rows, tally
from sqljury.tui.render.console import console, plain


def print_summary(session: Session) -> None:
    out = console()
    out.print(plain(title(session.state), "bold"), _table(session.state))
    for note in _notes(session):
        out.print(plain(note), soft_wrap=True)  # so that a command can be copied whole


def title(state: State) -> str:
    plan = state.plan
    parts = [f"{plan.suite.id} v{plan.suite.version}", counted(len(state.rows), "question")]
    parts.append(counted(len(state.models), "model"))
    if any(profile.kind is ModelKind.SCRIPTED for profile in plan.models):
        parts.append("scripted answers")
    if dialects := {database.source.transpile_from for database in plan.databases.values()} - {None}:
        parts.append(f"transpiled from {dialects.pop()}")
    return " · ".join(parts)


def _table(state: State) -> Table:
    rows, is_sql = scored_rows(state), state.plan.suite.kind == "sql"
    ranked = [found.model for found in ranking(state)]
    tallies = [tally(rows, model) for model in dict.fromkeys(ranked + state.models)]
    columns = {"model": [plain(found.model).plain for found in tallies]}
    columns["custom EX" if is_sql else "passed"] = [_share(found.custom_ex, found.judged) for found in tallies]
    if is_sql:
        columns["EX"] = [_share(found.ex, found.judged) for found in tallies]
    if any(found.overrides for found in tallies):
        columns["reviewed"] = [_share(found.reviewed, found.reviewed_of) for found in tallies]
    for name in state.plan.metrics:
        means = (metric_mean(rows, found.model, name) for found in tallies)
        columns[name] = ["–" if mean is None else f"{mean:.1f}" for mean in means]
    if any(profile.kind not in (ModelKind.PREDICTIONS, ModelKind.SCRIPTED) for profile in state.plan.models):
        columns["cost"] = [_cost(rows, found.model) for found in tallies]
        columns["latency"] = [_latency(rows, found.model) for found in tallies]
    columns["not passed"] = list(map(_others, tallies))

    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for name in columns:
        is_text = name in ("model", "not passed")
        table.add_column(name, justify="left" if is_text else "right", no_wrap=name != "not passed", overflow="fold")
    for cells in zip(*columns.values(), strict=True):
        table.add_row(*map(Text, cells))
    return table


def _share(passes: int, of: int) -> str:
    return f"{100 * passes / of:.1f}% ({passes}/{of})" if of else "–"


def _others(found: Tally) -> str:
    parts = [f"{n} {outcome.label}" for outcome, n in found.outcomes.most_common() if outcome is not Outcome.PASS]
    return ", ".join(parts + [f"{found.waiting} waiting"] * bool(found.waiting))


def _cost(rows: list[Row], model: str) -> str:
    costs = [answer.usage.cost for row in rows if (answer := row.answers.get(model)) and not answer.fault]
    known = [cost for cost in costs if cost is not None]
    return f"{'' if len(known) == len(costs) else '≥ '}${sum(known):.4f}" if known else "unknown" if costs else "–"


def _latency(rows: list[Row], model: str) -> str:
    seconds = [s for row in rows if (answer := row.answers.get(model)) and (s := answer.usage.seconds) is not None]
    return f"{statistics.median(seconds):.2f} s" if seconds else "–"


def _notes(session: Session) -> Iterator[str]:
    state, path = session.state, shlex.quote(str(session.path))
    rows, (models, common) = scored_rows(state), common_rows(state)
    if len(models) > 1 and len(common) < len(rows):
        order = ", ".join(f"{found.model} {found.custom_ex}" for found in ranking(state))
        yield f"Ranked on the {counted(len(common), 'question')} judged for every model{order and ': '}{order}."
    if doubted := [row.case.id for row in rows if gold_doubt(state, row)]:
        yield f"Check the gold of {listed(doubted, 8)}: it fails, or most models agree against it."
    if any(answer.fault for row in rows for answer in row.answers.values()):
        yield f"Unreachable answers are not judged. Ask again: sqljury retry {path}"
    yield f"Browse it: sqljury open {path}"
