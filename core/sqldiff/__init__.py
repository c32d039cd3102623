"""Finds how two queries differ, and whether they differ only in spelling."""
