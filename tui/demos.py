"""The demos, as the command and the home screen both offer them."""

DEMOS = {
    "sql": "four scripted models answer 60 questions on a synthetic shop",
    "smoke": "the three-task gate, on scripted servers with the usual faults",
    "agent": "scripted agents choose among tools",
}
SECONDS_FOR_A_REPLY = 0.8  # on the screen, so that the grid can be watched as it fills
