"""Tests and schemes: validation, import, the editor and the built-in library."""
