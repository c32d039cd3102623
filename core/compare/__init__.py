"""EX and custom EX: whether two results agree, and why or why not. Start at judge.py."""
