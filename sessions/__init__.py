"""Sessions: the stored events of a run, and all that is derived from them."""
