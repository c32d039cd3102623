"""Matching the rows of two results."""
