"""What a column is: one file for each kind, and one vocabulary."""
