"""The way from a database to a run: set-up, questions, models and cost."""
