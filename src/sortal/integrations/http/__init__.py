"""A model behind HTTP, and the server stack that `annotate` shares."""
