from made_runs import library_run, run  # noqa: F401 - fixtures
