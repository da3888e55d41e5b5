"""Bring documents into the store, and merge their readings."""
