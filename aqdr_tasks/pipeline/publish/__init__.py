"""Turn the stored observations into the published tables."""
