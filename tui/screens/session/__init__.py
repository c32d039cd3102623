"""The screens of an open session."""
