"""A classifier that points out likely slips."""
