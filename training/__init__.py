"""Makes the weights of `auto`'s residual correction."""
