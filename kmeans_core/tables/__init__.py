"""Bytes in, a typed Table out; and the built-in samples."""
