"""Prepares, starts, resumes and edits a run. The command line, the screens and the Python API all call this."""
