"""How two queries differ."""
