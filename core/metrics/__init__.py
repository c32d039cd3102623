"""The published metrics, one to a module."""
