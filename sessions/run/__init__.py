"""Prepares, starts, resumes and edits a run. The command line, the screens and the Python API all call this."""

DEMOS = {
    "sql": "four scripted models answer 60 questions on a synthetic shop",
    "smoke": "the three-task gate, on scripted servers with the usual faults",
    "agent": "scripted agents choose among tools",
}
SECONDS_FOR_A_REPLY = 0.8  # on the screen, so that the grid can be watched as it fills
