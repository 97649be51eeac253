"""Sortal inside other software: an HTTP server, spaCy and Ray."""
