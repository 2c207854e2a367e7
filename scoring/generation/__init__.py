"""Stories that models write, and their rating."""
