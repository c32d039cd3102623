"""Text to SQL: one request, one query, one verdict."""
