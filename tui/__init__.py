"""The terminal: commands, screens and how things are drawn."""

import os

# Textual reads this as it is imported. At its 60, a key that takes two frames to show waits 33 ms for nothing.
os.environ.setdefault("TEXTUAL_FPS", "250")
