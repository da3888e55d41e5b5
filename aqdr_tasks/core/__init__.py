"""What every other package shares: panels, variables, the result of a fill, and errors."""
