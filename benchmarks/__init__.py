"""Measurements of accuracy and speed. Each runs as `python -m benchmarks.<name>`."""
