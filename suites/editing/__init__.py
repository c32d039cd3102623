"""Changes a suite's file, and keeps its comments and layout."""
