"""What a query says and does, read from its text."""
