"""Rounds, cards and the rater's desk."""
