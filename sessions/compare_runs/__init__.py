"""Two runs side by side: what was changed between them, and what that did to the answers."""
