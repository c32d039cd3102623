"""The pane that explains one answer, for each kind of suite but SQL. Each module has a function `detail`."""
