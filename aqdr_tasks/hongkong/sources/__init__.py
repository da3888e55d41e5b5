"""Bytes to readings: one module per format, fetching apart from parsing."""
