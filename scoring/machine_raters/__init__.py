"""A language model as an extra rater. It never gives a score."""
