"""Time what users call, as whole processes, on simulated data."""
