"""Reading and writing users' files: text, YAML, and sqljury's own folders."""
