"""Arrays to arrays: one module per method."""
