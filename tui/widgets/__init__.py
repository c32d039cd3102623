"""Widgets that draw only their visible lines."""
