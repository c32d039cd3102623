"""Child processes that run SQL and parse it, and are killed and replaced when that runs away."""
