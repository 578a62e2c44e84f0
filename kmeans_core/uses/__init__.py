"""Transactions, documents and pixels, each turned into features for the same pipeline."""
