"""Choosing k: fits go in, a Sweep with scores and a verdict comes out."""
