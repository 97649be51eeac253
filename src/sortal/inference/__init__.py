"""Prediction without PyTorch, and the pieces that training shares with it."""
