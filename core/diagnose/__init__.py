"""What running more SQL can show about an answer."""
