"""Frozen records that every layer shares. No I/O.

Sessions store these by field name: add fields with a default, and never rename one.
"""
