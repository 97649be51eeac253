"""Learning from distant labels: a cloze teacher resolves them, and a one-pass model learns that."""
