"""One file for each command. Each holds a click command named `command`, and imports lazily."""
