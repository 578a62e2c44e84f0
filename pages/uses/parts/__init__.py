"""The two halves of the Images page."""
