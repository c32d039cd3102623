"""Other people's formats as suites, a file for each."""
