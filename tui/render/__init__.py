"""How things are drawn, as Rich text. The commands and the widgets share it."""
