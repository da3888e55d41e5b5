"""Observations to a panel: quality checks, hourly weather, station alignment."""
