"""Runs and sessions from Python."""
