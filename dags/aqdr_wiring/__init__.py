"""What the DAGs share. Nothing here imports the pipeline until a task runs."""
