"""The residual correction of `auto`: a small neural network, trained once on other data."""
