"""A session written out for others. Each format is a module with `write(session, out, rows)`."""
