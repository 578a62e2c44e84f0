"""A Table in, a matrix out. Features are learned once and applied to any rows."""
