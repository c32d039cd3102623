"""Works the page out as records, which the HTML and the Markdown report each draw."""

from typing import NamedTuple

from sqljury.core.messages import Words, joined, msg, plural
from sqljury.sessions.decision.failures import Failures, failures
from sqljury.sessions.decision.grounds import cautions, gold_origins, real_model, setting
from sqljury.sessions.decision.last_run import since_last_run
from sqljury.sessions.scores.blocks import Plot
from sqljury.sessions.scores.chance import Share
from sqljury.sessions.scores.plots import cost_per_thousand, cost_plot
from sqljury.sessions.scores.recommendation import Recommendation, recommendation, results_by_option
from sqljury.sessions.scores.remarks import flattery
from sqljury.sessions.scores.tally import Measure, Scores
from sqljury.sessions.session import Session
from sqljury.sessions.state import State
from sqljury.sessions.wording import dollars, provenance

_METHOD = msg(
    "An answer is right if its result matches that of the correct answer, apart from harmless differences such as"
    " rounding. Ranges and leads are stated with 95% confidence. This page holds no data from the database."
)


class ModelOption(NamedTuple):
    """A model, as it was asked."""

    number: int
    name: str
    model: Words  # what is behind the name; empty if the name says it
    share: Share
    cost: Words
    is_chosen: bool


class Highlight(NamedTuple):
    label: Words
    figure: Words
    note: Words


class DecisionPage(NamedTuple):
    suite: str
    run: Words
    badges: list[str]
    verdict: Recommendation
    highlights: list[Highlight]
    conclusion: str
    options: list[ModelOption]  # the most accurate first
    plot: Plot | None  # None if no cost is known
    failures: Failures | None
    changes: list[Words]
    golds: list[Words]
    cautions: list[Words]
    setting: list[tuple[Words, Words]]
    method: Words

    @property
    def numbers(self) -> dict[str, int]:
        return {one.name: one.number for one in self.options}


def decision_page(session: Session) -> DecisionPage:
    state = session.state
    scores = Scores(state, Measure.REVIEWED)
    verdict = recommendation(scores)
    options = _options(scores, verdict)
    # Without a choice, the page tells of the most accurate model.
    focus = next(one for one in options if one.name == (verdict.choice or verdict.leader or options[0].name))
    return DecisionPage(
        state.plan.suite.id,
        _run(state, len(scores.rows)),
        provenance(state),
        verdict,
        _highlights(scores, focus) if verdict.leader else [],
        state.conclusion,
        options,
        _plot(scores, options),
        failures(scores, focus.name) if focus.share.of and state.has.ranks else None,
        list(since_last_run(session, focus.name)),
        list(gold_origins(scores)),
        list(cautions(scores, focus.name)),
        list(setting(state)),
        _METHOD if state.has.golds else "",
    )


def _run(state: State, questions: int) -> Words:
    return joined(
        " · ",
        [
            state.name,
            msg("Run on {date}", date=state.plan.started[:10]),
            plural(questions, "{count} question", "{count} questions"),
            msg("suite version {version}", version=state.plan.suite.version),
        ],
    )


def _options(scores: Scores, verdict: Recommendation) -> list[ModelOption]:
    shares = {name: scores.tally(name).share(Measure.REVIEWED) for name in results_by_option(scores)}
    # One that was barely judged comes last, whatever its share.
    compared = {verdict.leader, *verdict.level_with, *verdict.behind}
    order = sorted(shares, key=lambda name: (name not in compared, -(shares[name].percent or 0)))
    return [
        ModelOption(
            number,
            name,
            real_model(scores.state.columns[name]),
            shares[name],
            _cost(scores, name),
            name == verdict.choice,
        )
        for number, name in enumerate(order, 1)
    ]


def _cost(scores: Scores, model: str) -> Words:
    cost = cost_per_thousand(scores, model)
    return msg("unknown") if cost is None else dollars(cost)


def _highlights(scores: Scores, option: ModelOption) -> list[Highlight]:
    share, is_priced = option.share, cost_per_thousand(scores, option.name) is not None
    is_flattered = option.name in flattery(scores.state)
    expected = msg("or less, since the score is flattered") if is_flattered else msg("on questions like these")
    low, high = (f"{bound:.0f}" for bound in share.interval)
    return [
        Highlight(
            msg("Right answers: {model}", model=option.name),
            share.as_percent,
            msg("{right} of {all} questions", right=f"{share.passes:,}", all=f"{share.of:,}"),
        ),
        Highlight(msg("To expect in use"), msg("{low}–{high}%", low=low, high=high), expected),
        Highlight(
            msg("Cost of 1,000 questions"),
            option.cost,
            msg("model fees only, in US dollars") if is_priced else msg("not recorded, which does not mean free"),
        ),
    ]


def _plot(scores: Scores, options: list[ModelOption]) -> Plot | None:
    plot = next((block for block in cost_plot(scores) if isinstance(block, Plot)), None)
    chosen = {one.name: one.is_chosen for one in options}
    if not plot or not (
        dots := [dot._replace(is_marked=chosen[dot.label]) for dot in plot.dots if dot.label in chosen]
    ):
        return None
    x, y = plot.x._replace(title=msg("Cost of 1,000 questions")), plot.y._replace(title=msg("Right answers"))
    return Plot(x, y, dots)
