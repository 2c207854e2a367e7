"""Keeping style from giving a source away, and checking whether that worked."""
