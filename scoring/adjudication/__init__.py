"""Settling the differences between raters."""
