"""Stories that models write, from asking for them to their counts."""
