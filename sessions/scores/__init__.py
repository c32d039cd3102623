"""A session's scores as pages of figures, which the screen, the summary and the reports each draw."""
