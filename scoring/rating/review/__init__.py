"""A rater looks back: at their own ratings, at decisions, and at changes to the manual."""
