"""The state-space model that `statespace` and `auto` share."""
