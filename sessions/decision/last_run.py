"""What changed since the last run of the same suite."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from itertools import islice
from pathlib import Path

from sqljury.core.errors import SqlJuryError
from sqljury.core.messages import Words, listed, msg, plural
from sqljury.sessions.catalog import SUFFIX, stored_paths
from sqljury.sessions.compare_runs.runs import RunComparison, compare_runs, paired_models
from sqljury.sessions.history import read_state
from sqljury.sessions.scores.chance import LEVEL
from sqljury.sessions.session import Session

_MOST_RUNS_READ = 5
# Only the topic of a change is named. Its details may quote a prompt, and so a row.
_TOPICS = {
    "model": msg("the model"),
    "context": msg("the context"),
    "prompt": msg("the prompt"),
    "suite": msg("questions or correct answers"),
    "data": msg("the data"),
    "rules": msg("how answers are judged"),
    "judge": msg("how answers are judged"),
}


def since_last_run(session: Session, model: str) -> Iterator[Words]:
    """Holds the model against the latest earlier run that judged it on half of these questions, or else on any."""
    state, earlier = session.state, _earlier_runs(session)
    candidates = []
    for path in islice(earlier, _MOST_RUNS_READ):
        with suppress(SqlJuryError):  # a damaged session must not stop the report of another
            before = read_state(path)
            found = compare_runs(before, state, paired_models(before, state))
            if own := next((one for one in found if one.new_model == model and one.before.of), None):
                candidates.append((before, own, found))
                if 2 * own.before.of >= len(state.rows):
                    break
    if not candidates:
        none = msg("No earlier run of this suite was found.")
        yield msg("No recent run judged {model} on these questions.", model=model) if earlier else none
        return
    before, own, found = max(candidates, key=lambda candidate: candidate[1].before.of)
    yield plural(
        own.before.of,
        "{model}: {before} on {date}, and {after} now, on the {count} question in both runs.",
        "{model}: {before} on {date}, and {after} now, on the {count} questions in both runs.",
        model=own.name,
        before=own.before.as_percent,
        after=own.after.as_percent,
        date=before.plan.started[:10],
    )
    yield _result(own)
    if topics := list(dict.fromkeys(_TOPICS.get(topic, msg("other settings")) for topic in own.changes)):
        yield msg("What was changed: {things}.", things=listed(topics, len(_TOPICS)))
    else:
        yield msg("No recorded setting was changed.")
    if worse := [one.name for one in found if one is not own and one.p < LEVEL and one.broken > one.fixed]:
        yield msg("Clearly worse than before: {models}.", models=listed(worse))


def _result(compared: RunComparison) -> Words:
    if not compared.flips:
        return msg("It gets the same questions right.")
    if compared.p >= LEVEL:
        meaning = msg("which could be chance")
    elif compared.broken > compared.fixed:
        meaning = msg("which is clearly worse")
    elif compared.flattered_after:
        meaning = msg("which is better, but the score is flattered")
    else:
        meaning = msg("which is clearly better")
    return msg(
        "{fixed} became right and {broken} wrong, {meaning}.",
        fixed=f"{compared.fixed:,}",
        broken=f"{compared.broken:,}",
        meaning=meaning,
    )


def _earlier_runs(session: Session) -> list[Path]:
    """The suite's runs in this language that are stored or lie in the session's folder, the latest first."""
    suite, own, found = session.state.plan.suite, _began(session), {}
    for path in {path.resolve() for path in (*stored_paths(), *session.path.parent.glob(f"*{SUFFIX}"))}:
        if path != session.path.resolve():
            with suppress(SqlJuryError), Session.open(path, from_start=True) as other:
                theirs = other.state.plan.suite
                if (theirs.id, theirs.language) == (suite.id, suite.language) and (began := _began(other)) < own:
                    found[path] = began
    return sorted(found, key=lambda path: (found[path], path), reverse=True)


def _began(session: Session) -> tuple[datetime, float]:
    """The time of the first event tells apart runs of the same second. A copy has the same, and so is no earlier."""
    return datetime.fromisoformat(session.state.plan.started).astimezone(), next(session.store.entries(most=1)).time
