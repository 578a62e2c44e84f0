"""The k-means player: a canvas in the browser (web/), and its wiring to Python."""
