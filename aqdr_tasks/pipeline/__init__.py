"""The steps, which the DAGs and the command both call."""
