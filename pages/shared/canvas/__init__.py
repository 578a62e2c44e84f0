"""Drawing and pointing at many rows, in the browser, for the player and the map alike."""
