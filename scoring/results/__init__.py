"""Final scores, totals and exports."""
