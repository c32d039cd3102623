"""Builds a database from a script or from a folder of data files."""
