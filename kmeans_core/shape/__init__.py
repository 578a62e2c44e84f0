"""Table to Table: filters, one row per…, and new columns."""
