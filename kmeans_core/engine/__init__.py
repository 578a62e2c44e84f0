"""k-means on arrays: a matrix goes in, a Fit or a Trace comes out."""
