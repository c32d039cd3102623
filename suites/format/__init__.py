"""Suite files as people write them, and how they are loaded."""
