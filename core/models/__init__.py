"""Calling the models under test, and reading their replies."""
