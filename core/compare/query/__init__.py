"""What a query does to its columns and rows, read from its text."""
