"""The Python functions. They read the environment, and call the library or the pipeline."""
