"""The screens of scores, for one run and for two."""
