"""Results, back in the shape of the table that they were made for."""
