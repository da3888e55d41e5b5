"""A table and its `Description` to records and a `Panel`. Nothing here guesses."""
