"""What a visitor has decided, how it is undone, and how it outlives a refresh."""
