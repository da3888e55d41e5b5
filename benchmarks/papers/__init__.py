"""The two papers' experiments, and their algorithms as printed."""
