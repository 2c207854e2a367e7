"""Plumbing that knows no study and no request."""
