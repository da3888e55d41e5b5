"""The files that agencies publish, each as a short description for the one general reader."""
