"""The pane that explains one answer, for each kind of suite but SQL. A kind's module has a function `detail`."""
