"""Encoders, heads and objectives in PyTorch. Nothing here writes files or prints."""
