"""Estimates to what people read: tables, the AQHI, exports and the report."""
