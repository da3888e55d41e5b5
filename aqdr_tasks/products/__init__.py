"""Hong Kong's published tables: their schemas, their rows, and selections of them."""
