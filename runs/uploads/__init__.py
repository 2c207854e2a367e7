"""Responses from files."""
