"""`annotate`."""
