"""The classroom: what the player shows, and what the lessons find."""
