"""Backups, and whole studies moved, archived or deleted."""
