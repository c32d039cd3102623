"""A suite's latest scores and their trend, from the summaries of its runs, which come newest first."""

from collections.abc import Sequence

from rich.cells import cell_len
from rich.text import Text

from sqljury.core.messages import Words, joined, msg, plural
from sqljury.sessions.scores.chance import Share
from sqljury.sessions.summaries import Summary
from sqljury.tui.render.marks import colour
from sqljury.tui.render.text import fitted, plain, progress_bar

_HEIGHTS = "▁▂▃▄▅▆▇█"
_RUNS_IN_A_TREND = 8


def standing(runs: Sequence[Summary], dark: bool) -> Text:
    """The best model of the latest whole run, with its scores in the runs before."""
    if not (whole := [run for run in runs if run.is_whole]):
        return plain(msg("no finished run yet") if runs else msg("not run yet"), colour("faint", dark))
    model, share = _ranked(whole[0])[0]
    facts: list[Words] = [f"{whole[0].time:%Y-%m-%d}", plural(len(runs), "{count} run", "{count} runs")]
    parts = [fitted(Text(share.as_whole_percent, "bold"), 4, right=True), _trend(model, whole, dark)]
    return Text(" ").join(
        [*parts, plain(whole[0].model_label(model)), plain(joined(" · ", facts), colour("faint", dark))]
    )


def score_chart(run: Summary, runs: Sequence[Summary], width: int, dark: bool) -> list[Text]:
    """A bar for each model of the run, with its trend over `runs`."""
    head = plain(msg("Custom EX on {time}", time=f"{run.time:%Y-%m-%d %H:%M}"), "bold")
    names = min(width // 3, max((cell_len(str(run.model_label(model))) for model in run.scores), default=0))
    lines = [head, plain(joined(" · ", run.facts), colour("faint", dark)), Text()]
    for model, share in _ranked(run):
        bar = progress_bar(share.passes, share.of, max(5, min(40, width - names - 38)))
        bar.style = colour("lenient", dark)
        figures = [Text(f"{share.as_whole_percent:>4}", "bold"), Text(f"{share.passes}/{share.of}".rjust(9), "dim")]
        trend = _trend(model, [one for one in runs if one.is_whole], dark) if run.is_whole else Text()
        lines.append(Text(" ").join([fitted(plain(run.model_label(model)), names), bar, *figures, Text(), trend]))
    return lines


def _ranked(run: Summary) -> list[tuple[str, Share]]:
    return sorted(run.scores.items(), key=lambda pair: -(pair[1].percent or 0))


def _trend(model: str, runs: Sequence[Summary], dark: bool) -> Text:
    """The model's scores from 0 to 100%, and the last change if both runs were of one version of the suite."""
    own = [run for run in runs if model in run.scores][:_RUNS_IN_A_TREND]
    percents = [run.scores[model].percent or 0 for run in own]
    if len(own) < 2:
        return Text()
    line = Text("".join(_HEIGHTS[round(one * (len(_HEIGHTS) - 1) / 100)] for one in reversed(percents)), "")
    line.stylize(colour("lenient", dark))
    if own[0].version == own[1].version and (change := round(percents[0]) - round(percents[1])):
        line.append(f" {change:+}", colour("good" if change > 0 else "bad", dark))
    return line
