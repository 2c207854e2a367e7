"""A response’s final score, and the totals that follow from it."""
