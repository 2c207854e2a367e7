"""Tables, figures, comparisons and exports, live or frozen."""
