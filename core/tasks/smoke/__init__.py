"""Smoke tasks: quick signs that an endpoint is worth a longer run."""
