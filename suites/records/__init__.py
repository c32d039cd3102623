"""Questions and answers in other people's files: sheets, JSON and JSON Lines."""
