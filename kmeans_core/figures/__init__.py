"""Results in, Plotly figures out: one chart for one question, for pages and reports alike."""
