"""Finds what is wrong with a suite and its golds. `examine.py` lists the checks of a gold."""
