"""Finds a small database on which a passing answer fails."""
