"""How well the raters agree."""
