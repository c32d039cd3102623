"""The terminal: commands, screens and how things are drawn."""
