"""What the clusters are, in numbers and in words."""
