"""What can be wrong with a suite and its golds. Each kind of finding has a file."""
