"""Figures about predictions and about data."""
