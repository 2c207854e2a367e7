"""Commands that run tomlab, or compute statistics from a file."""
