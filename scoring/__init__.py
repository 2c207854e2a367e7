"""From responses to results."""
