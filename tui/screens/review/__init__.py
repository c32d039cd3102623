"""The screen on which drafts become golds."""
