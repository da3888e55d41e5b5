"""Bytes and frames to columns of cells, and those to numbers and times in a given spelling."""
