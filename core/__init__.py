"""The headless core: everything from a prompt to a verdict."""
