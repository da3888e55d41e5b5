"""Daily and yearly statistics, and exposure, with the uncertainty that the gaps leave."""
