"""Prepares, starts, resumes and edits a run. The command line, the screens and the Python API all call this."""

from sqljury.core.messages import msg

DEMOS = {
    "sql": msg("four scripted models answer 60 questions on a synthetic shop"),
    "smoke": msg("the three-task gate, on scripted servers with the usual faults"),
    "agent": msg("scripted agents choose among tools"),
}
SECONDS_FOR_A_REPLY = 0.8  # on the screen, so that the grid can be watched as it fills
