"""Machine help for raters. None of it counts as a human rater."""
