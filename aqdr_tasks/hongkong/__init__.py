"""Hong Kong's stations, clock and feeds, and the readings that they give."""
