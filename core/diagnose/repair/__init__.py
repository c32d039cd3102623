"""The fewest edits that make a wrong answer pass."""
