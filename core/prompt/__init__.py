"""What is sent to a model for a case."""
