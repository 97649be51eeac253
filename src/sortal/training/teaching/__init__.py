"""A cloze teacher resolves distant labels, so that a one-pass model can learn its answers."""
