"""Analyses SQL: its words, its tree, what its names refer to, how its columns are made and which rows tie."""
