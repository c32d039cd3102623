"""The SQL editor for golds, drafts and scratch queries. It is slow to import, so import it when it opens."""
