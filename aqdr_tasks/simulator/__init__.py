"""Simulated feeds in their real formats on loopback, for the demo and the tests."""
