"""What only a running server needs."""
